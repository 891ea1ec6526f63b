/* SPDX-License-Identifier: GPL-2.0 */
/* An NMI's way from the local APIC to the core, and what the kernel made of it. */
#ifndef EMULATOR_NMI_H
#define EMULATOR_NMI_H

#include "cpu.h"

/* Signals the LVT entry that holds @lvt. Returns false if that delivers no NMI. */
bool nmi_signal(struct cpu *cpu, uint32_t lvt);
/* In the mode "lost", decides whether this signal goes astray. */
bool nmi_goes_astray(struct cpu *cpu);
/* Software has stopped sampling: from now on an NMI in flight is late by microseconds at most. */
void nmi_sampling_stopped(struct cpu *cpu);
/* Software has read a status that gives it a right to claim the present NMI. */
void nmi_justify(struct cpu *cpu);
/* From any thread. */
void nmi_request_foreign(struct cpu *cpu);
bool nmi_in_handler(const struct cpu *cpu);

void nmi_reset(struct cpu *cpu);
void nmi_block(struct cpu *cpu);
void nmi_halt(struct cpu *cpu);
void nmi_wake(struct cpu *cpu);
void nmi_enter(struct cpu *cpu);
void nmi_port_read(struct cpu *cpu, unsigned int port);
void nmi_return(struct cpu *cpu);

#endif
