/* SPDX-License-Identifier: GPL-2.0 */
/* The one session: permission, validation and state. ioctl and netlink only translate to this. */
#ifndef ADDRTRACE_SESSION_H
#define ADDRTRACE_SESSION_H

#include <linux/fs.h>

#include "control/refusal.h"

int at_session_permit(struct refusal *refusal);
int at_session_start(const struct addrtrace_config *config, const struct file *owner,
		     struct refusal *refusal);
int at_session_pause(struct refusal *refusal);
int at_session_resume(struct refusal *refusal);
int at_session_stop(struct refusal *refusal);
int at_session_status(struct addrtrace_status *status, struct refusal *refusal);
int at_session_cpu_status(struct addrtrace_cpu_status *status, struct refusal *refusal);

void at_session_owner_gone(const struct file *owner);
void at_session_suspend(void);
void at_session_wake(void);
void at_session_shut_down(void);

#endif
