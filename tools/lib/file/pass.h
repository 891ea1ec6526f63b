/* SPDX-License-Identifier: GPL-2.0 */
/* The former names of addrtrace_trace_start_pass(), until every caller has the public ones. */
#ifndef ADDRTRACE_PASS_H
#define ADDRTRACE_PASS_H

#include <addrtrace/trace.h>

enum omission {
	OMIT_NOTHING,
	OMIT_PADDR,
	OMIT_PADDR_AND_VADDR,
};

struct trace_pass {
	enum addrtrace_order order;
	enum omission omit;
	bool loose;
};

static inline void trace_start_pass(struct addrtrace_trace *trace, struct trace_pass pass)
{
	addrtrace_trace_start_pass(trace, ADDRTRACE_PASS(.order = pass.order, .omit = pass.omit),
				   NULL);
}

#endif
