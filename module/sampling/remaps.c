// SPDX-License-Identifier: GPL-2.0
/*
 * Reports the target's calls of munmap() and mremap(), for which perf has no record, as a trace
 * event. The recorder reads it through perf, in order with the records of new mappings.
 *
 * The syscall tracepoints would slow every call of every task. perf's own kprobes are one for each
 * CPU, all of which run at every call, whoever makes it. These are one for each system call, and
 * are in place only while a recorder asks for them.
 */
#include <linux/fs.h>
#include <linux/kprobes.h>
#include <linux/mman.h>
#include <asm/syscall.h>

#include "sampling/remaps.h"

#define CREATE_TRACE_POINTS
#include "sampling/remap_event.h"

/* How many of the target's threads can be in mremap() at once, waiting for the mmap lock. */
#define MAX_CALLS 1024

static const struct {
	const char *munmap;
	const char *mremap;
} entry_points[] = {
	{ "__x64_sys_munmap", "__x64_sys_mremap" },
#ifdef CONFIG_IA32_EMULATION
	{ "__ia32_sys_munmap", "__ia32_sys_mremap" },
#endif
};

#define NR_ABIS ARRAY_SIZE(entry_points)

static DEFINE_MUTEX(probes_lock);
static unsigned int watchers;
static struct kprobe munmap_probes[NR_ABIS], *munmap_list[NR_ABIS];
static struct kretprobe mremap_probes[NR_ABIS], *mremap_list[NR_ABIS];

static struct target __rcu *followed;

void at_remaps_follow(struct target *target)
{
	rcu_assign_pointer(followed, target);
}

static bool is_followed(void)
{
	struct target *target;
	bool included;

	rcu_read_lock();
	target = rcu_dereference(followed);
	included = target && at_target_includes(target, current);
	rcu_read_unlock();
	return included;
}

/* Reads an argument of the current system call. A 32-bit caller has them in other registers. */
static unsigned long argument(unsigned int index)
{
	unsigned long arguments[6];

	syscall_get_arguments(current, current_pt_regs(), arguments);
	return in_ia32_syscall() ? (u32)arguments[index] : arguments[index];
}

/*
 * A range is reported before the call frees it. By the time of the return, another thread may have
 * mapped something else there.
 */
static void report_old_range(enum remap_action action)
{
	trace_addrtrace_remap(action, argument(0), PAGE_ALIGN(argument(1)));
}

static int on_munmap(struct kprobe *probe, struct pt_regs *regs)
{
	if (is_followed() && PAGE_ALIGNED(argument(0)))
		report_old_range(REMAP_UNMAP);
	return 0;
}

/* A result other than 0 tells kretprobes not to probe this call's return. */
static int on_mremap(struct kretprobe_instance *call, struct pt_regs *regs)
{
	if (!is_followed())
		return 1;
	report_old_range(argument(3) & MREMAP_DONTUNMAP ? REMAP_COPY : REMAP_MOVE);
	return 0;
}

/* A call is missed only while MAX_CALLS others are under way, and their returns report it. */
static void report_missed_calls(void)
{
	struct kretprobe *probe;

	for (probe = mremap_probes; probe < mremap_probes + NR_ABIS; probe++)
		if (READ_ONCE(probe->nmissed))
			trace_addrtrace_remap(REMAP_MISSED, 0, xchg(&probe->nmissed, 0));
}

static int on_mremap_return(struct kretprobe_instance *call, struct pt_regs *regs)
{
	unsigned long start = regs_return_value(regs);

	if (IS_ERR_VALUE(start))
		trace_addrtrace_remap(REMAP_DONE, 0, 0);
	else
		trace_addrtrace_remap(REMAP_DONE, start, PAGE_ALIGN(argument(2)));
	report_missed_calls();
	return 0;
}

/* Registering changes a probe's fields, so each session fills them in afresh. */
static int register_probes(void)
{
	unsigned int i;
	int error;

	for (i = 0; i < NR_ABIS; i++) {
		munmap_probes[i] = (struct kprobe){
			.symbol_name = entry_points[i].munmap,
			.pre_handler = on_munmap,
		};
		mremap_probes[i] = (struct kretprobe){
			.kp.symbol_name = entry_points[i].mremap,
			.entry_handler = on_mremap,
			.handler = on_mremap_return,
			.maxactive = MAX_CALLS,
		};
		munmap_list[i] = &munmap_probes[i];
		mremap_list[i] = &mremap_probes[i];
	}
	error = register_kprobes(munmap_list, NR_ABIS);
	if (error)
		return error;
	error = register_kretprobes(mremap_list, NR_ABIS);
	if (error)
		unregister_kprobes(munmap_list, NR_ABIS);
	return error;
}

/*
 * The event's own registration function cannot do this. It runs under the tracepoints' mutex, and a
 * probe takes ftrace's lock, which the kernel takes first.
 */
int at_remaps_watch(struct file *file, u32 *event_id)
{
	int error = 0;

	*event_id = event_addrtrace_remap.event.type;
	mutex_lock(&probes_lock);
	if (!watchers)
		error = register_probes();
	if (!error && !file->private_data) {
		file->private_data = &watchers;
		watchers++;
	}
	mutex_unlock(&probes_lock);
	return !error || error == -ENOMEM ? error : -EOPNOTSUPP;
}

void at_remaps_unwatch(struct file *file)
{
	if (!file->private_data)
		return;
	mutex_lock(&probes_lock);
	if (!--watchers) {
		unregister_kretprobes(mremap_list, NR_ABIS);
		unregister_kprobes(munmap_list, NR_ABIS);
	}
	mutex_unlock(&probes_lock);
}
