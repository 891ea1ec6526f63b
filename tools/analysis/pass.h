/* SPDX-License-Identifier: GPL-2.0 */
/* The driver's own: one pass over the input, on one thread or several. */
#ifndef ADDRTRACE_ANALYSIS_PASS_H
#define ADDRTRACE_ANALYSIS_PASS_H

#include "analysis/driver.h"

/*
 * Feeds the views, and adds to the driver's totals. @needs are those of all the views. Returns
 * false if the weights add up to more than can be counted.
 */
bool pass_run(struct driver *driver, struct view *const *views, size_t nr_views,
	      unsigned int needs);

#endif
