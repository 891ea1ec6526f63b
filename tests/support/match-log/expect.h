/* SPDX-License-Identifier: GPL-2.0 */
/* What the uapi header promises for one line of the log. Shares no code with the module. */
#ifndef MATCH_LOG_EXPECT_H
#define MATCH_LOG_EXPECT_H

#include "log.h"
#include <addrtrace/trace.h>

enum duty {
	MUST_OMIT,
	MAY_KEEP, /* it was asked for, but the hardware did not show that */
	MUST_KEEP,
	MUST_CALL_INVALID,
};

enum duty expected_duty(const struct addrtrace_stream *stream, const struct truth *truth);

/* These return the name of the first thing that is wrong, or NULL. */
const char *wrong_field(const struct addrtrace_start *start, const struct truth *truth,
			const struct addrtrace_sample *sample);
const char *wrong_raw_word(const struct addrtrace_start *start, const struct truth *truth,
			   const struct addrtrace_raw *raw);

/* wrong_field() leaves out the physical address and page size where this is true. */
static inline bool is_looked_up(const struct addrtrace_start *start)
{
	return start->backend == ADDRTRACE_BACKEND_PEBS && (start->flags & ADDRTRACE_FLAG_PHYS);
}

#endif
