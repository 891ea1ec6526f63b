/* SPDX-License-Identifier: GPL-2.0 */
/* Compares samples with what the patterns really did. */
#ifndef ADDRTRACE_JUDGE_H
#define ADDRTRACE_JUDGE_H

#include "names.h"
#include "pattern.h"

enum check {
	CHECK_COVERAGE,
	CHECK_ADDRESS,
	CHECK_INSTRUCTION,
	CHECK_OP,
	CHECK_TASK,
	CHECK_PHYSICAL,
	CHECK_MISSES,
	CHECK_HITS,
	CHECK_BOOKS,
	CHECK_COUNT
};

struct score {
	__u64 tried;
	__u64 wrong;
	char *example; /* the first that was wrong */
};

/* One event on one type of core. */
struct trial {
	struct addrtrace_description event;
	__u32 period;
	bool phys;
	struct addrtrace_books books;
	struct score scores[CHECK_COUNT];
};

namer check_name;
bool check_failed(const struct trial *trial, enum check check);

void G_GNUC_PRINTF(4, 5)
	judge(struct trial *trial, enum check check, bool right, const char *format, ...);
/* Call it after crew_stop(), on samples that may be the patterns' or anything else. */
void judge_sample(struct trial *trial, const struct crew *crew, int cpu,
		  const struct addrtrace_sample *sample);
/* Does the trial's event select this pattern's accesses? */
bool trial_wants(const struct trial *trial, enum pattern pattern);

#endif
