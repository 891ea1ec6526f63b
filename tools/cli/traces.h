/* SPDX-License-Identifier: GPL-2.0 */
/* What the commands that read traces share: their options, the progress line and the warnings. */
#ifndef ADDRTRACE_TRACES_H
#define ADDRTRACE_TRACES_H

#include "analysis/input.h"
#include "cli/cli.h"

/* --pid, --tid, --cpu, --time, --range, --op, --level, --latency; of the letters, -p, -t and -C. */
extern const struct cli_option filter_options[];

/* Opens the files, or DEFAULT_TRACE if there are none, with those filters. Dies on failure. */
void open_input(struct input *input, int argc, char **argv);
/* Like input_require(), but dies. */
void require_fields(const struct input *input, __u32 fields, const char *purpose);
/* Says that results go to stdout during the pass, so that no progress is shown among them. */
void stream_to_stdout(struct input *input);
/*
 * Says on stderr what is wrong with the trace, and why the last pass gave no sample, if so.
 * Returns EXIT_SUCCESS or EXIT_DAMAGED.
 */
int close_input(struct input *input);

#endif
