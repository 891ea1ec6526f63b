/* SPDX-License-Identifier: GPL-2.0 */
/* What a trace says about the machine that recorded it. */
#ifndef ADDRTRACE_MACHINE_H
#define ADDRTRACE_MACHINE_H

#include "base/clocks.h"
#include <addrtrace/trace.h>

/* Gathers addresses only as far as @config asks for them. */
void machine_read(struct addrtrace_machine *machine, const struct addrtrace_config *config);
void machine_release(struct addrtrace_machine *machine);

#endif
