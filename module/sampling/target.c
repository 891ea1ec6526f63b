// SPDX-License-Identifier: GPL-2.0
#include <linux/cgroup.h>
#include <linux/pid_namespace.h>
#include <linux/sched/signal.h>
#include <linux/vmalloc.h>

#include "sampling/target.h"

/* A thread's id stands for its process. */
static struct pid *get_process(pid_t id)
{
	struct task_struct *task;
	struct pid *process;

	rcu_read_lock();
	task = pid_task(find_vpid(id), PIDTYPE_PID);
	process = task && !(task->exit_state && thread_group_empty(task)) ?
			  get_task_pid(task, PIDTYPE_TGID) :
			  NULL;
	rcu_read_unlock();
	return process;
}

static int init_process(struct target *target, pid_t id, struct refusal *refusal)
{
	target->root = get_process(id);
	if (!target->root)
		return at_refuse_setting(refusal, -ESRCH, ADDRTRACE_ATTR_TARGET_ID,
					 "no process with that id is running; look it up with ps");
	target->processes = vzalloc(BITS_TO_BYTES(PID_MAX_LIMIT));
	return target->processes ? 0 : at_refuse_no_memory(refusal);
}

static int init_cgroup(struct target *target, int fd, struct refusal *refusal)
{
	struct cgroup *cgroup = cgroup_get_from_fd(fd);

	if (IS_ERR(cgroup))
		return at_refuse_setting(
			refusal, PTR_ERR(cgroup), ADDRTRACE_ATTR_TARGET_ID,
			"that is no cgroup v2 directory; choose one under /sys/fs/cgroup");
	target->cgroup = cgroup;
	return 0;
}

/* Ids and descriptors are the caller's. Call at_target_destroy() even after a failure. */
int at_target_init(struct target *target, const struct addrtrace_config *config,
		   struct refusal *refusal)
{
	*target = (struct target){
		.kind = config->target,
		.kernel_threads = config->flags & ADDRTRACE_FLAG_KERNEL,
		.namespace = get_pid_ns(task_active_pid_ns(current)),
	};
	raw_spin_lock_init(&target->inherit_lock);
	if (target->kind == ADDRTRACE_TARGET_ALL)
		return 0;
	if (target->kind == ADDRTRACE_TARGET_CGROUP)
		return init_cgroup(target, config->target_id, refusal);
	return init_process(target, config->target_id, refusal);
}

void at_target_destroy(struct target *target)
{
	vfree(target->processes);
	put_pid(target->root);
	if (target->cgroup)
		cgroup_put(target->cgroup);
	put_pid_ns(target->namespace);
}

/*
 * Marks a running process and its descendants. at_target_forked() must already be hooked up, so
 * that each new process is either on the list that we walk or yet to pass the hook. The lock keeps
 * that hook from clearing a child on the strength of a parent that we have marked since.
 */
void at_target_mark_existing(struct target *target)
{
	struct task_struct *task;

	if (target->kind != ADDRTRACE_TARGET_PROCESS)
		return;
	rcu_read_lock();
	/* The list is in order of birth, so a parent comes before its children. */
	for_each_process(task) {
		raw_spin_lock(&target->inherit_lock);
		if (task_tgid(task) == target->root ||
		    test_bit(rcu_dereference(task->real_parent)->tgid, target->processes))
			set_bit(task->tgid, target->processes);
		raw_spin_unlock(&target->inherit_lock);
	}
	rcu_read_unlock();
}

/* Before @child first runs. A new thread shares its process's bit. */
void at_target_forked(struct target *target, struct task_struct *parent, struct task_struct *child)
{
	if (!target->processes || child->tgid == parent->tgid)
		return;
	raw_spin_lock(&target->inherit_lock);
	assign_bit(child->tgid, target->processes,
		   test_bit(parent->tgid, target->processes) ||
			   (target->kind == ADDRTRACE_TARGET_PROCESS &&
			    task_tgid(child) == target->root));
	raw_spin_unlock(&target->inherit_lock);
}

void at_target_execed(struct target *target, struct task_struct *task)
{
	if (target->kind == ADDRTRACE_TARGET_COMMAND && task_tgid(task) == target->root)
		set_bit(task->tgid, target->processes);
}

static bool is_in_cgroup(struct task_struct *task, struct cgroup *cgroup)
{
	bool inside;

	rcu_read_lock();
	inside = task_under_cgroup_hierarchy(task, cgroup);
	rcu_read_unlock();
	return inside;
}

/* A container sees its own tasks only. */
static bool is_visible(struct task_struct *task, struct pid_namespace *namespace)
{
	return !namespace->level || task_pid_nr_ns(task, namespace);
}

/* Runs at every context switch of a session, under the run-queue lock. */
bool at_target_includes(const struct target *target, struct task_struct *task)
{
	if (target->processes)
		return test_bit(task->tgid, target->processes);
	if (!target->kernel_threads && ((task->flags & PF_KTHREAD) || is_idle_task(task)))
		return false;
	if (target->cgroup && !is_in_cgroup(task, target->cgroup))
		return false;
	return is_visible(task, target->namespace);
}
