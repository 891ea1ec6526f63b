/* SPDX-License-Identifier: GPL-2.0 */
/* What record tells its user, while it runs and at the end. */
#ifndef ADDRTRACE_FEEDBACK_H
#define ADDRTRACE_FEEDBACK_H

#include "record/recording.h"

/* Nothing is shown unless this is the foreground job of a terminal. */
void progress_show(struct addrtrace_session *session, __u64 elapsed_ns, __u64 bytes);
void progress_erase(void);

void outcome_print(const struct recording_outcome *outcome);
/* Says what is missing from the trace, and the remedy. Returns false if it ended too early. */
bool outcome_warn(const struct recording_outcome *outcome, const struct addrtrace_config *config);

#endif
