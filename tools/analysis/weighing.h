/* SPDX-License-Identifier: GPL-2.0 */
/* What the samples of each CPU weighed. */
#ifndef ADDRTRACE_WEIGHING_H
#define ADDRTRACE_WEIGHING_H

#include "analysis/input.h"

/* Only the last two are of the detail samples. */
struct weighing {
	__u64 records; /* of type WEIGHT */
	__u64 least; /* of the weights that are known, or 0 */
	__u64 most;
	__u64 sum;
	__u64 detail_samples;
	__u64 detail_sum;
};

/* Makes a pass. The result is by CPU; free it with g_free(). */
struct weighing *weighings_of(struct input *input);

#endif
