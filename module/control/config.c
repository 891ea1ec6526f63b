// SPDX-License-Identifier: GPL-2.0
#include <linux/string.h>

#include "control/config.h"
#include "sampling/filter.h"

static_assert(sizeof(struct cpumask) <= sizeof_field(struct addrtrace_config, cpus));

#define KNOWN_FLAGS \
	(ADDRTRACE_FLAG_KERNEL | ADDRTRACE_FLAG_PHYS | ADDRTRACE_FLAG_RAW | ADDRTRACE_FLAG_PAUSED)

#define RAW_EVENT_CODE GENMASK(7, 0)

#define invalid(refusal, attribute, message) \
	at_refuse_setting(refusal, -EINVAL, ADDRTRACE_ATTR_##attribute, message)

int at_config_check_event(u32 event, struct refusal *refusal)
{
	if (event >= ADDRTRACE_EVENT_COUNT)
		return invalid(refusal, EVENT, "this module knows no such event; update it");
	return 0;
}

static int check_selection(const struct addrtrace_config *config, struct refusal *refusal)
{
	bool raw = config->event == ADDRTRACE_EVENT_RAW;

	if (!raw && config->raw_event)
		return invalid(refusal, RAW_EVENT, "a raw code goes only with the raw event");
	if (raw && (!(config->raw_event & RAW_EVENT_CODE) || config->raw_event > U16_MAX))
		return invalid(
			refusal, RAW_EVENT,
			"a raw code is a umask byte and a non-zero event byte, such as 0x81d0");
	if (config->min_latency > ADDRTRACE_MAX_LATENCY)
		return invalid(refusal, MIN_LATENCY, "latencies go up to 65535 cycles");
	if (config->min_latency && (raw || config->event == ADDRTRACE_EVENT_STORES))
		return invalid(refusal, MIN_LATENCY,
			       "stores and raw events have no latency; choose an event with loads");
	return at_config_check_event(config->event, refusal);
}

static int check_target(const struct addrtrace_config *config, struct refusal *refusal)
{
	if (config->target < ADDRTRACE_TARGET_ALL || config->target > ADDRTRACE_TARGET_CGROUP)
		return invalid(refusal, TARGET,
			       "name a target: everything, a process, a command or a cgroup");
	if (config->target == ADDRTRACE_TARGET_ALL && config->target_id)
		return invalid(refusal, TARGET_ID, "a trace of everything takes no target id");
	if (config->target_id > INT_MAX)
		return invalid(refusal, TARGET_ID, "a pid or descriptor cannot be negative");
	return 0;
}

static int check_range(const struct addrtrace_config *config, struct refusal *refusal)
{
	if (config->range_to && config->range_to <= config->range_from)
		return invalid(refusal, RANGE_TO,
			       "the range is empty; it must end after it starts");
	if ((config->range_from & KERNEL_ADDRESS_BIT) && !(config->flags & ADDRTRACE_FLAG_KERNEL))
		return invalid(refusal, RANGE_FROM,
			       "the range lies in the kernel; ask for kernel accesses too");
	return 0;
}

static int check_cpus(struct addrtrace_config *config, const struct cpumask *present,
		      struct refusal *refusal)
{
	unsigned long *cpus = at_config_cpus(config);
	unsigned int cpu;

	for_each_set_bit(cpu, cpus, ADDRTRACE_MAX_CPUS)
		if (cpu >= nr_cpu_ids || !cpumask_test_cpu(cpu, present))
			return invalid(
				refusal, CPUS,
				"a chosen CPU does not exist; choose among those that lscpu lists");
	if (bitmap_empty(cpus, ADDRTRACE_MAX_CPUS))
		for_each_cpu(cpu, present)
			__set_bit(cpu, cpus);
	return 0;
}

static int check_costs(struct addrtrace_config *config, u64 memory, struct refusal *refusal)
{
	config->max_overhead = config->max_overhead ?: ADDRTRACE_DEFAULT_OVERHEAD;
	config->buffer_size = config->buffer_size ?: ADDRTRACE_DEFAULT_BUFFER;
	if (config->max_overhead > ADDRTRACE_MAX_OVERHEAD)
		return invalid(refusal, MAX_OVERHEAD,
			       "the overhead budget goes from 1 to 90 percent");
	if (config->buffer_size < ADDRTRACE_MIN_BUFFER ||
	    config->buffer_size > ADDRTRACE_MAX_BUFFER)
		return invalid(refusal, BUFFER_SIZE, "a CPU's buffer holds from 48 KiB to 1 GiB");
	if (config->buffer_size * bitmap_weight(at_config_cpus(config), ADDRTRACE_MAX_CPUS) >
	    memory / 2)
		return invalid(
			refusal, BUFFER_SIZE,
			"the buffers would take over half of the free memory; choose smaller ones or fewer CPUs");
	return 0;
}

/* Also fills in the defaults, but for the period. */
int at_config_check(struct addrtrace_config *config, const struct machine *machine,
		    struct refusal *refusal)
{
	if (memchr_inv(config->reserved, 0, sizeof(config->reserved)))
		return invalid(refusal, UNSPEC,
			       "a reserved field is set; zero it or update the module");
	if (config->flags & ~KNOWN_FLAGS)
		return invalid(refusal, FLAGS,
			       "an unknown flag is set; clear it or update the module");
	return check_selection(config, refusal)			  ?:
		       check_target(config, refusal)		  ?:
		       check_range(config, refusal)		  ?:
		       check_cpus(config, machine->cpus, refusal) ?:
		       check_costs(config, machine->memory, refusal);
}
