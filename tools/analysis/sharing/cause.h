/* SPDX-License-Identifier: GPL-2.0 */
/* Why two things share a cache line, which decides how to part them. */
#ifndef ADDRTRACE_CAUSE_H
#define ADDRTRACE_CAUSE_H

#include "analysis/sharing/contention.h"

/* For false sharing. Adds cause and advice to the row; both are null if the names do not tell. */
void describe_cause(json_t *row, const struct touch *leader, const GPtrArray *touches);

#endif
