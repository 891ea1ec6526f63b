/* SPDX-License-Identifier: GPL-2.0 */
/* Which tasks a session follows. */
#ifndef ADDRTRACE_TARGET_H
#define ADDRTRACE_TARGET_H

#include <linux/sched.h>
#include <linux/spinlock.h>

#include "control/refusal.h"

struct target {
	enum addrtrace_target kind;
	bool kernel_threads;
	struct pid_namespace *namespace;
	struct cgroup *cgroup;
	struct pid *root;
	/*
	 * A bit for each global process id. Every fork assigns the child's bit, set or clear, so a
	 * reused id needs no exit hook and nothing is ever allocated.
	 */
	unsigned long *processes;
	raw_spinlock_t inherit_lock;
};

int at_target_init(struct target *target, const struct addrtrace_config *config,
		   struct refusal *refusal);
void at_target_destroy(struct target *target);
void at_target_mark_existing(struct target *target);
void at_target_forked(struct target *target, struct task_struct *parent, struct task_struct *child);
void at_target_execed(struct target *target, struct task_struct *task);
bool at_target_includes(const struct target *target, struct task_struct *task);

#endif
