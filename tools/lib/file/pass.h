/* SPDX-License-Identifier: GPL-2.0 */
/* For the tool alone: cheaper passes over a trace than addrtrace_trace_rewind() gives. */
#ifndef ADDRTRACE_PASS_H
#define ADDRTRACE_PASS_H

#include <addrtrace/trace.h>

/* Addresses that a pass does not look at, and that may therefore be zero in its samples. */
enum omission {
	OMIT_NOTHING,
	OMIT_PADDR,
	OMIT_PADDR_AND_VADDR,
};

struct trace_pass {
	enum addrtrace_order order;
	enum omission omit;
	/*
	 * Relaxes ADDRTRACE_ORDER_TIME to what it takes to name a sample: between one sideband
	 * entry and the next, the CPUs take turns in any order. It loads all of the sideband.
	 */
	bool loose;
};

/* Goes back to the first record and the first sideband entry. */
void trace_start_pass(struct addrtrace_trace *trace, struct trace_pass pass);

#endif
