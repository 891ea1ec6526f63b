/* SPDX-License-Identifier: GPL-2.0 */
/* What turns.c follows, cut down to a candidate's one word, to choose the lines worth judging. */
#ifndef ADDRTRACE_SHARING_ESTIMATE_H
#define ADDRTRACE_SHARING_ESTIMATE_H

#include "analysis/sharing/turns.h"

/* Adds each access to the struct candidate at the same index. */
void estimates_add(void *const *candidates, const struct access *const *accesses, size_t count,
		   struct evidence evidence);
/* 0 unless the line was written and has changed CPUs. */
entry_scorer estimate_score;

#endif
