/* SPDX-License-Identifier: GPL-2.0 */
/* The one session: permission, validation and state. ioctl and netlink only translate to this. */
#ifndef ADDRTRACE_SESSION_H
#define ADDRTRACE_SESSION_H

#include <linux/fs.h>

#include "control/refusal.h"

int session_permit(struct refusal *refusal);
int session_start(const struct addrtrace_config *config, const struct file *owner,
		  struct refusal *refusal);
int session_pause(struct refusal *refusal);
int session_resume(struct refusal *refusal);
int session_stop(struct refusal *refusal);
int session_status(struct addrtrace_status *status, struct refusal *refusal);
int session_cpu_status(struct addrtrace_cpu_status *status, struct refusal *refusal);
int session_watch_remaps(u32 *event_id, struct refusal *refusal);

void session_owner_gone(const struct file *owner);
void session_suspend(void);
void session_wake(void);
void session_shut_down(void);

#endif
