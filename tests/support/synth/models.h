/* SPDX-License-Identifier: GPL-2.0 */
/* The programs and the hardware that synth pretends to have traced. */
#ifndef SYNTH_MODELS_H
#define SYNTH_MODELS_H

#include <linux/addrtrace.h>

/* The address space; TEXT is where synth's own file is mapped. */
#define TEXT	   0x555555554000ULL
#define TEXT_SIZE  (1ULL << 20)
#define HEAP	   0x7f3a12345000ULL
#define HEAP_SIZE  (1ULL << 30)
#define STACK	   0x7ffc89ab0000ULL
#define STACK_SIZE (128ULL << 10)
/* Each of two nodes has so much memory. */
#define NODE_SIZE (4ULL << 30)

struct cpu {
	__u64 time;
	__u64 random;
	__u64 throttled_ns;
	struct addrtrace_books books;
};

struct model {
	const char *name;
	/* Fills in a sample, and returns the time since the last. */
	__u64 (*sample)(struct cpu *cpu, struct addrtrace_sample *sample);
	const struct addrtrace_start *start;
};

/* NULL if there is none. */
const struct model *model_named(const char *name);

#endif
