/* SPDX-License-Identifier: GPL-2.0 */
/* What the kernel itself says of NMIs, without debugfs or tracing. */
#ifndef ADDRTRACE_NMIS_H
#define ADDRTRACE_NMIS_H

#include <linux/addrtrace.h>

#include "selftest/score.h"

/* Fills in how many each online CPU has taken. Returns false if the kernel does not tell. */
bool nmis_count(__u32 counts[ADDRTRACE_MAX_CPUS]);

/* Returns the kernel's log, positioned at its end, or -1 if this user may not read it. */
int nmis_watch_log(void);
/* Has the kernel met an NMI that no handler claimed since then? Closes @log. */
void nmis_judge_log(struct score *scores, int log);

#endif
