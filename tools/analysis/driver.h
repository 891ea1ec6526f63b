/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads an input, filters, weighs and names its samples, and feeds them to views:
 *
 *	driver_init(&driver, &input, (struct driver_options){});
 *	view = view_new(&type, &driver, options);
 *	driver_run(&driver, &view, 1, &error);
 *	...
 *	view_free(view);
 *	driver_clear(&driver);
 */
#ifndef ADDRTRACE_DRIVER_H
#define ADDRTRACE_DRIVER_H

#include "analysis/input.h"
#include "analysis/view.h"

/* Each costs a few megabytes. */
#define DRIVER_MAX_THREADS 64

struct driver_options {
	const char *root; /* where to look for the traced files, or NULL */
	__u32 threads; /* 0 for as many as the process may use and the input is worth */
	/*
	 * For checking a trace: no CPU is left out, a weight that is not known is 0 and not 1, and
	 * no sum of weights is refused.
	 */
	bool as_recorded;
};

/* Of the samples that passed the filter. */
struct totals {
	__u64 samples;
	__u64 detail_samples; /* those of them that have no weight */
	__u64 weight;
	__uint128_t excess; /* see excess_of() */
};

struct driver {
	struct input *input;
	struct driver_options options;
	enum estimate estimate;
	struct cpus left_out; /* their weights add up to something else */
	__u64 usual_weight;
	struct names *names; /* once a view has needed them */
	struct objects *objects; /* likewise */
	struct totals totals; /* of a file's latest pass, or of all that a session has given */
};

/* Adds the CPUs that are left out to the input's filter. */
void driver_init(struct driver *driver, struct input *input, struct driver_options options);
void driver_clear(struct driver *driver);
/*
 * Makes one pass for all the views, and more for those that ask. Run again, it reads a file again
 * from its start, but of a live session what has come since.
 */
int driver_run(struct driver *driver, struct view *const *views, size_t nr_views,
	       struct addrtrace_error *error);
/* Makes the names and the objects, for one who reads the input by other means. */
int driver_learn(struct driver *driver, struct addrtrace_error *error);

/* How many threads a pass has, unless it is in time order. */
unsigned int driver_threads(const struct driver *driver);

/* The settings of a stream that has them. */
const struct addrtrace_start *driver_settings(const struct driver *driver);
/* Which CPUs are left out and why, to follow "left out", or NULL. Free it with g_free(). */
char *driver_left_out(const struct driver *driver);
/* Why samples may lack a mapping or a name, or NULL. Free it with g_free(). */
char *driver_sideband_problem(const struct driver *driver);

#endif
