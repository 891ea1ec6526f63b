/* SPDX-License-Identifier: GPL-2.0 */
/* What record tells its user, while it runs and at the end. */
#ifndef ADDRTRACE_FEEDBACK_H
#define ADDRTRACE_FEEDBACK_H

#include "record/drain.h"
#include <addrtrace/session.h>

struct tally {
	struct coverage coverage;
	const char *output;
	__u64 bytes;
	__u64 elapsed_ns;
	__u64 sideband_lost;
	bool we_stopped; /* and not someone else */
};

/* These two do nothing unless this is the foreground job of a terminal. */
void progress_show(struct addrtrace_session *session, __u64 elapsed_ns, __u64 bytes);
void progress_erase(void);

void tally_print(const struct tally *tally);
/* Says what is missing from the trace, and the remedy. Returns false if it ended too early. */
bool tally_warn(const struct tally *tally, const struct addrtrace_config *config);

#endif
