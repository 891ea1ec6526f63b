/* SPDX-License-Identifier: GPL-2.0 */
/* What the commands that read traces share: their options, the progress line and the warnings. */
#ifndef ADDRTRACE_TRACES_H
#define ADDRTRACE_TRACES_H

#include "analysis/input.h"
#include "cli/cli.h"

struct driver;
struct view;

/* --pid, --tid, --cpu, --time, --range, --op, --level, --latency; of the letters, -p, -t and -C. */
extern const struct cli_option filter_options[];
/* --root */
extern const struct cli_option root_options[];
/* --threads */
extern const struct cli_option thread_options[];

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

/* Sets up a driver for @input, with --root and --threads. See struct driver_options. */
void open_driver(struct driver *driver, struct input *input, bool as_recorded);
/* Like driver_run(), but dies. */
void run_views(struct driver *driver, struct view *const *views, size_t nr_views);
/* Says on stderr which binaries gave no names, and why. Free the views first. */
void close_driver(struct driver *driver);

#endif
