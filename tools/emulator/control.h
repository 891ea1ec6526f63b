/* SPDX-License-Identifier: GPL-2.0 */
#ifndef EMULATOR_CONTROL_H
#define EMULATOR_CONTROL_H

#include "cpu.h"

/* Carries out the guest's command (see channel.h), and returns the value for EAX. */
uint32_t control_serve(struct cpu *cpu);

#endif
