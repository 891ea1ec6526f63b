/* SPDX-License-Identifier: GPL-2.0 */
/* One session on one type of core: what it is to sample, and what came of it. */
#ifndef ADDRTRACE_TRIAL_H
#define ADDRTRACE_TRIAL_H

#include <addrtrace/session.h>

#include "selftest/interval.h"
#include "selftest/plans.h"
#include "selftest/score.h"
#include "selftest/workload.h"

/* On Intel each is a counter. IBS has one unit for loads and stores, and no detail samples. */
enum counter {
	COUNTER_LOADS,
	COUNTER_STORES,
	COUNTER_DETAIL,
	COUNTER_COUNT
};

/* The samples of one pattern from one counter. */
struct estimate {
	__u64 samples;
	double accesses; /* the sum of their weights */
	double work; /* the accesses that were really made */
	double variance; /* at most, were the samples independent */
	double heaviest; /* weight */
};

struct trial {
	const struct trial_plan *plan;
	const struct addrtrace_probe *probe;
	struct addrtrace_description event;
	__u32 period;
	bool lacks_event; /* these cores do not have it */

	struct addrtrace_start start;
	struct addrtrace_books books;
	struct estimate estimates[COUNTER_COUNT][PATTERN_COUNT];
	__u64 split[SPLIT_LOADS];
	struct intervals intervals[COUNTER_COUNT];
	struct score scores[CHECK_COUNT];
};

/*
 * Set plan and probe. Samples the workload's patterns and scores the samples. A failure that sets
 * lacks_event is no fault of the machine. After any other, close the session.
 */
int trial_run(struct trial *trial, struct addrtrace_session *session, struct workload *workload,
	      struct addrtrace_error *error);

static inline bool trial_is_pebs(const struct trial *trial)
{
	return trial->probe->backend == ADDRTRACE_BACKEND_PEBS;
}

/* The patterns that @counter must sample. */
static inline unsigned int trial_wants(const struct trial *trial, enum counter counter)
{
	unsigned int kind = counter == COUNTER_STORES ? STORE_PATTERNS : LOAD_PATTERNS;

	if (counter == COUNTER_DETAIL && !(trial->start.fields & ADDRTRACE_FIELD_DETAIL))
		return 0;
	return trial->plan->selected & kind;
}

#endif
