/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ADDRTRACE_TRIAL_H
#define ADDRTRACE_TRIAL_H

#include "judge.h"
#include "session.h"

/* Samples the patterns on @cpus with the trial's event, and scores it. Dies if that is refused. */
void trial_run(struct trial *trial, struct addrtrace_session *session, const struct cpus *cpus);

#endif
