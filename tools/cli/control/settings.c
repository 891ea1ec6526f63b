// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/pids.h"
#include "cli/control/events.h"
#include "cli/control/settings.h"

static struct addrtrace_config config = { .event = EVENT_NOT_CHOSEN };

static const char *choose_target(enum addrtrace_target target)
{
	if (config.target && (config.target != target || target != ADDRTRACE_TARGET_ALL))
		return "a session has one target: give one of -a, -p and -G, once";
	config.target = target;
	return NULL;
}

static const char *parse_all(const char *text G_GNUC_UNUSED, void *target G_GNUC_UNUSED)
{
	return choose_target(ADDRTRACE_TARGET_ALL);
}

/* A thread's id, as top -H shows it, stands for its process. */
static const char *parse_process(const char *text, void *target)
{
	const char *problem = choose_target(ADDRTRACE_TARGET_PROCESS) ?: parse_pid(text, target);
	__u32 *pid = target;

	*pid = pids_process_of(*pid);
	return problem;
}

/* Takes a directory, or a name as /proc/PID/cgroup and systemd give it. */
static const char *parse_cgroup(const char *text, void *descriptor)
{
	static const char *const roots[] = { "", "/sys/fs/cgroup/", "/sys/fs/cgroup/unified/" };
	const char *name = g_str_has_prefix(text, "0::") ? text + strlen("0::") : text;

	for (size_t i = 0; *name && i < G_N_ELEMENTS(roots); i++) {
		g_autofree char *path = g_strconcat(roots[i], name, NULL);
		struct statfs system;
		int fd;

		if (statfs(path, &system) || system.f_type != CGROUP2_SUPER_MAGIC)
			continue;
		fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
		if (fd < 0)
			return complaint("cannot open %s: %m", path);
		*(__u32 *)descriptor = fd;
		return choose_target(ADDRTRACE_TARGET_CGROUP);
	}
	return "no such cgroup v2: give its directory, or its path below /sys/fs/cgroup";
}

static const char *parse_kept_range(const char *text, void *target G_GNUC_UNUSED)
{
	struct address_range range = {};
	const char *problem = parse_range(text, &range);

	if (config.range_from || config.range_to)
		return "a session keeps one range: give one that spans both";
	config.range_from = range.from;
	config.range_to = range.to;
	return problem;
}

static bool phys, kernel, raw, paused;

const struct cli_option settings_options[] = {
	{ "event", 'e', "EVENT", parse_event, &config,
	  "What to sample (default full), by perf's or Intel's name, as raw:0xUUEE, or as one of",
	  portable_event_name },
	{ "period", 'c', "COUNT", parse_positive32, &config.period,
	  "Mean ops or accesses between samples; "
	  "'addrtrace list' gives the default and the floor" },
	{ "all", 'a', NULL, parse_all, NULL, "Sample every process" },
	{ "pid", 'p', "PID", parse_process, &config.target_id,
	  "Sample a running process, with its threads and descendants" },
	{ "cgroup", 'G', "CGROUP", parse_cgroup, &config.target_id,
	  "Sample a cgroup (v2) and those below it" },
	{ "cpu", 'C', "CPUS", parse_cpus, config.cpus, "Sample only on these CPUs, such as 0-3,8" },
	{ "range", 0, "FROM-TO", parse_kept_range, NULL,
	  "Keep only these virtual addresses; also FROM+SIZE" },
	{ "min-latency", 0, "CYCLES", parse_positive32, &config.min_latency,
	  "Keep only loads that took at least this long" },
	{ "phys", 0, NULL, parse_flag, &phys, "Add physical addresses" },
	{ "kernel", 0, NULL, parse_flag, &kernel, "Keep the kernel's accesses too" },
	{ "raw", 0, NULL, parse_flag, &raw, "Add the hardware's own words to each sample" },
	{ "buffer", 0, "SIZE", parse_size, &config.buffer_size, "Ring for each CPU (default 3M)" },
	{ "max-overhead", 0, "PERCENT", parse_percent, &config.max_overhead,
	  "Most of a CPU's time that sampling may take (default 5, at most 90)" },
	{ "paused", 0, NULL, parse_flag, &paused, "Take no samples until 'addrtrace resume'" },
	{},
};

/* The module knows settings, and the user knows options. */
static const struct {
	enum addrtrace_attr attribute;
	const char *option;
} culprits[] = {
	{ ADDRTRACE_ATTR_EVENT, "event" },
	{ ADDRTRACE_ATTR_RAW_EVENT, "event" },
	{ ADDRTRACE_ATTR_PERIOD, "period" },
	{ ADDRTRACE_ATTR_MIN_LATENCY, "min-latency" },
	{ ADDRTRACE_ATTR_TARGET, "pid" },
	{ ADDRTRACE_ATTR_TARGET, "cgroup" },
	{ ADDRTRACE_ATTR_TARGET_ID, "pid" },
	{ ADDRTRACE_ATTR_TARGET_ID, "cgroup" },
	{ ADDRTRACE_ATTR_FLAGS, "kernel" },
	{ ADDRTRACE_ATTR_FLAGS, "phys" },
	{ ADDRTRACE_ATTR_MAX_OVERHEAD, "max-overhead" },
	{ ADDRTRACE_ATTR_BUFFER_SIZE, "buffer" },
	{ ADDRTRACE_ATTR_RANGE_FROM, "range" },
	{ ADDRTRACE_ATTR_RANGE_TO, "range" },
	{ ADDRTRACE_ATTR_CPUS, "cpu" },
};

static G_GNUC_NORETURN void die_refused(const struct addrtrace_error *error)
{
	g_autoptr(GString) blamed = g_string_new(NULL);
	const char *by_default = NULL;

	for (size_t i = 0; i < G_N_ELEMENTS(culprits); i++) {
		const char *value = option_given(culprits[i].option);

		if (culprits[i].attribute != error->attribute)
			continue;
		if (!value)
			by_default = culprits[i].option;
		else
			g_string_append_printf(blamed, "%s--%s%s%s", blamed->len ? " " : "",
					       culprits[i].option, *value ? " " : "", value);
	}
	if (blamed->len)
		die("%s: %s", blamed->str, error->message);
	if (by_default && error->attribute != ADDRTRACE_ATTR_TARGET_ID)
		die("%s (see --%s)", error->message, by_default);
	die_error(error);
}

struct addrtrace_config *settings_config(void)
{
	config.flags |= (phys ? ADDRTRACE_FLAG_PHYS : 0) | (kernel ? ADDRTRACE_FLAG_KERNEL : 0) |
			(raw ? ADDRTRACE_FLAG_RAW : 0) | (paused ? ADDRTRACE_FLAG_PAUSED : 0);
	return &config;
}

/* The default is the first of these that the machine can give. */
static const struct {
	enum addrtrace_event event;
	const char *warning;
} defaults[] = {
	{ ADDRTRACE_EVENT_FULL },
	{ ADDRTRACE_EVENT_MEM,
	  "loads will have no level or latency: this processor cannot add them to loads and stores; "
	  "'addrtrace list' shows the events that can find misses" },
	{ ADDRTRACE_EVENT_LOADS,
	  "sampling loads only: this processor cannot take loads and stores together; "
	  "'-e stores' gives the stores" },
};

static int start_default_event(struct addrtrace_session *session, struct addrtrace_error *error)
{
	int err = 0;

	for (size_t i = 0; i < G_N_ELEMENTS(defaults); i++) {
		config.event = defaults[i].event;
		err = addrtrace_session_start(session, &config, error);
		if (!err && defaults[i].warning)
			cli_warn("%s", defaults[i].warning);
		if (err != -EOPNOTSUPP || error->attribute != ADDRTRACE_ATTR_EVENT)
			break;
	}
	return err;
}

void settings_start(struct addrtrace_session *session)
{
	struct addrtrace_error error;
	int err;

	if (config.event == EVENT_NOT_CHOSEN)
		err = start_default_event(session, &error);
	else
		err = addrtrace_session_start(session, &config, &error);
	if (err)
		die_refused(&error);
}
