/* SPDX-License-Identifier: GPL-2.0 */
/* The filters that dump, report, heatmap and export share. input_next() applies them. */
#ifndef ADDRTRACE_FILTER_H
#define ADDRTRACE_FILTER_H

#include "cli/cli.h"
#include "base/cpus.h"
#include <addrtrace/trace.h>
#include <addrtrace/weights.h>

/* --pid, --tid, --cpu, --time, --range, --op, --level, --latency; of the letters, -p, -t and -C. */
extern const struct cli_option filter_options[];

#define LEVEL_FIELDS (ADDRTRACE_FIELD_LOAD_LEVEL | ADDRTRACE_FIELD_STORE_LEVEL)

bool filter_active(void);
bool filter_has_range(void);
/* Do the filters look at what, in a stream with detail samples, no other load has? */
bool filter_needs_detail(void);
/* ADDRTRACE_FIELD_*: what the filters that were given look at. */
__u32 filter_fields(bool trace_of_stores);
/* Samples dropped since the last call only because their op or level is absent or too vague. */
__u64 filter_take_undecided(void);
bool filter_keeps_cpu(__u32 cpu);
/* As if --cpu had not named these. */
void filter_leave_out(const struct cpus *cpus);
bool filter_keeps_pid(__u32 pid);
/* The part of the trace that --time leaves, from <= time <= to, on the records' clock. */
void filter_window(const struct addrtrace_summary *summary, __u64 *from, __u64 *to);

/*
 * Replaces @batch with what passes, which may be nothing. A RAW record goes with its sample, LOST
 * must overlap the time window, and the other notes need only be of a chosen CPU. @weighers, which
 * are by CPU, tell which streams have detail samples.
 */
void filter_batch(const struct addrtrace_summary *summary, const struct addrtrace_weigher *weighers,
		  struct addrtrace_batch *batch);

#endif
