/* SPDX-License-Identifier: GPL-2.0 */
/* Why a trace may hide sharing, so that --by sharing gives no all-clear that it cannot back. */
#ifndef ADDRTRACE_CAVEATS_H
#define ADDRTRACE_CAVEATS_H

#include "analysis/sharing/shared-memory.h"

/* How the samples are spread over CPUs and tasks, as far as that limits what they can show. */
struct spread {
	bool several_threads;
	bool several_cpus;
	bool several_processes; /* certain only if the trace may lack mappings */
	bool enough; /* samples, beside those of the busiest thread and of the busiest CPU */
};

/* Makes a pass, which ends early unless something is lacking. */
struct spread spread_measure(struct report *report);

/* Adds a note for each caveat, and the all-clear if there is neither a caveat nor a finding. */
void caveats_print(struct report *report, const struct spread *spread,
		   const struct shared_memory *memory, bool any_contended);

#endif
