/* SPDX-License-Identifier: GPL-2.0 */
/* Sets of CPUs, laid out as addrtrace_config.cpus, and their text form "0-3,8". */
#ifndef ADDRTRACE_CPUS_H
#define ADDRTRACE_CPUS_H

#include <linux/addrtrace.h>
#include <stdbool.h>

struct cpus {
	__u64 bits[ADDRTRACE_MAX_CPUS / 64];
};

/* For the bitmaps in public structs. */
static inline const struct cpus *cpus_of(const __u64 *bits)
{
	return (const struct cpus *)bits;
}

static inline bool cpus_has(const struct cpus *cpus, unsigned int cpu)
{
	return cpu < ADDRTRACE_MAX_CPUS && (cpus->bits[cpu / 64] >> (cpu % 64) & 1);
}

static inline void cpus_add(struct cpus *cpus, unsigned int cpu)
{
	cpus->bits[cpu / 64] |= 1ULL << (cpu % 64);
}

/* The first member that is at least @from, or -1. */
int cpus_next(const struct cpus *cpus, int from);
unsigned int cpus_count(const struct cpus *cpus);

#define for_each_cpu(cpu, cpus) \
	for (int cpu = cpus_next(cpus, 0); (cpu) >= 0; (cpu) = cpus_next(cpus, (cpu) + 1))

/* Adds a list to @cpus. Returns 0, -EINVAL, or -ERANGE for a number past ADDRTRACE_MAX_CPUS. */
int cpus_parse(struct cpus *cpus, const char *list);
/* The list in a sysfs file; empty if there is no such file. */
void cpus_read(struct cpus *cpus, const char *path);
void cpus_online(struct cpus *cpus);
void cpus_present(struct cpus *cpus);
/* Where the calling thread may run. */
void cpus_allowed(struct cpus *cpus);
/* Free the result with g_free(). */
char *cpus_format(const struct cpus *cpus);
/* Moves the calling thread. Returns 0 or a negative errno. */
int cpus_run_on(const struct cpus *cpus);
int cpus_run_on_one(unsigned int cpu);

#endif
