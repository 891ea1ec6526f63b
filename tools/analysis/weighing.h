/* SPDX-License-Identifier: GPL-2.0 */
/* A view of what each CPU's samples weighed. It needs no names and no addresses. */
#ifndef ADDRTRACE_WEIGHING_H
#define ADDRTRACE_WEIGHING_H

#include "analysis/driver.h"

/* Only the last two are of the detail samples. */
struct weighing {
	__u64 records; /* of type WEIGHT */
	__u64 least; /* of the weights that are known, or 0 */
	__u64 most;
	__u64 sum;
	__u64 detail_samples;
	__u64 detail_sum;
};

extern const struct view_type weighing_view;

/* By CPU. */
const struct weighing *weighings_of(const struct view *view);

#endif
