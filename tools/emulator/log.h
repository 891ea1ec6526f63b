/* SPDX-License-Identifier: GPL-2.0 */
/* The truth about every sample, and the list of what a driver should not have done. */
#ifndef EMULATOR_LOG_H
#define EMULATOR_LOG_H

#include "op.h"

/* What the hardware's report lets software know. */
enum valid_field {
	VALID_IP = 1 << 0,
	VALID_NEXT_IP = 1 << 1,
	VALID_VADDR = 1 << 2,
	VALID_PADDR = 1 << 3,
	VALID_SIZE = 1 << 4,
	VALID_LEVEL = 1 << 5,
	VALID_LATENCY = 1 << 6,
	VALID_TLB = 1 << 7,
	VALID_PAGE = 1 << 8,
	VALID_HITM = 1 << 9,
	VALID_LOCKED = 1 << 10,
	VALID_TSC = 1 << 11,
};

struct sample {
	struct op op;
	unsigned int valid;
	uint64_t tsc;
	char event[64];
	const char *note; /* what a hostile mode did to it, or NULL */
};

void log_set_directory(const char *path);
/* Starts a fresh file, named @name, in that directory. Sets errno on failure, as log_stop(). */
bool log_start(const char *name);
bool log_flush(void);
bool log_stop(void);

void log_count(struct cpu *cpu, const struct sample *sample);
void log_sample(struct cpu *cpu, const struct sample *sample, const char *fate);
__attribute__((format(printf, 2, 3))) void log_violation(struct cpu *cpu, const char *format, ...);

#endif
