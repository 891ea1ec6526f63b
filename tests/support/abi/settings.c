// SPDX-License-Identifier: GPL-2.0
/* Every setting of a session, at and past its limits, through both transports. */
#include <limits.h>
#include <stdio.h>

#include "abi.h"

#define ALL	     .target = ADDRTRACE_TARGET_ALL
#define SMALL	     .buffer_size = ADDRTRACE_MIN_BUFFER
#define TARGET(kind) .target = ADDRTRACE_TARGET_##kind
#define EVENT(name)  .event = ADDRTRACE_EVENT_##name
#define BLAME(name)  ADDRTRACE_ATTR_##name
#define KNOWN_FLAGS \
	(ADDRTRACE_FLAG_KERNEL | ADDRTRACE_FLAG_PHYS | ADDRTRACE_FLAG_RAW | ADDRTRACE_FLAG_PAUSED)

struct trial {
	const char *name;
	struct addrtrace_config config;
	int error;
	enum addrtrace_attr attribute;
};

static const struct trial fixed_trials[] = {
	{ "defaults", { ALL } },
	{ "nothing set", {}, EINVAL, BLAME(TARGET) },
	{ "event past the last", { ALL, EVENT(COUNT) }, EINVAL, BLAME(EVENT) },
	{ "event of all ones", { ALL, .event = UINT_MAX }, EINVAL, BLAME(EVENT) },
	{ "code without the raw event", { ALL, .raw_event = 0x81d0 }, EINVAL, BLAME(RAW_EVENT) },
	{ "raw event without a code", { ALL, EVENT(RAW) }, EINVAL, BLAME(RAW_EVENT) },
	{ "umask alone", { ALL, EVENT(RAW), .raw_event = 0x8100 }, EINVAL, BLAME(RAW_EVENT) },
	{ "wide code", { ALL, EVENT(RAW), .raw_event = 0x181d0 }, EINVAL, BLAME(RAW_EVENT) },
	{ "period of one", { ALL, .period = 1 }, ERANGE, BLAME(PERIOD) },
	{ "period of all ones", { ALL, .period = UINT_MAX }, ERANGE, BLAME(PERIOD) },
	{ "top latency", { ALL, SMALL, EVENT(LOADS), .min_latency = ADDRTRACE_MAX_LATENCY } },
	{ "latency past the top",
	  { ALL, EVENT(LOADS), .min_latency = ADDRTRACE_MAX_LATENCY + 1 },
	  EINVAL,
	  BLAME(MIN_LATENCY) },
	{ "store latency", { ALL, EVENT(STORES), .min_latency = 9 }, EINVAL, BLAME(MIN_LATENCY) },
	{ "target past the last", { TARGET(CGROUP + 1) }, EINVAL, BLAME(TARGET) },
	{ "id for everything", { ALL, .target_id = 1 }, EINVAL, BLAME(TARGET_ID) },
	{ "process 1", { SMALL, TARGET(PROCESS), .target_id = 1 } },
	{ "process 0", { TARGET(PROCESS) }, ESRCH, BLAME(TARGET_ID) },
	{ "absent process", { TARGET(PROCESS), .target_id = INT_MAX }, ESRCH, BLAME(TARGET_ID) },
	{ "absent command", { TARGET(COMMAND), .target_id = INT_MAX }, ESRCH, BLAME(TARGET_ID) },
	{ "negative pid", { TARGET(PROCESS), .target_id = -1 }, EINVAL, BLAME(TARGET_ID) },
	{ "closed cgroup", { TARGET(CGROUP), .target_id = INT_MAX }, EBADF, BLAME(TARGET_ID) },
	{ "pipe for a cgroup", { TARGET(CGROUP), .target_id = 1 }, EBADF, BLAME(TARGET_ID) },
	{ "every flag", { ALL, SMALL, .flags = KNOWN_FLAGS } },
	{ "next flag", { ALL, .flags = KNOWN_FLAGS + 1 }, EINVAL, BLAME(FLAGS) },
	{ "top flag", { ALL, .flags = 1U << 31 }, EINVAL, BLAME(FLAGS) },
	{ "least budget", { ALL, SMALL, .max_overhead = 1 } },
	{ "most budget", { ALL, SMALL, .max_overhead = ADDRTRACE_MAX_OVERHEAD } },
	{ "budget past the most",
	  { ALL, .max_overhead = ADDRTRACE_MAX_OVERHEAD + 1 },
	  EINVAL,
	  BLAME(MAX_OVERHEAD) },
	{ "budget of 261", { ALL, .max_overhead = 0x105 }, EINVAL, BLAME(MAX_OVERHEAD) },
	{ "odd buffer", { ALL, SMALL + 1 } },
	{ "small buffer", { ALL, SMALL - 1 }, EINVAL, BLAME(BUFFER_SIZE) },
	{ "large buffer",
	  { ALL, .buffer_size = ADDRTRACE_MAX_BUFFER + 1 },
	  EINVAL,
	  BLAME(BUFFER_SIZE) },
	{ "buffer past 32 bits", { ALL, SMALL + (1ULL << 32) }, EINVAL, BLAME(BUFFER_SIZE) },
	{ "buffers that add up to 2^64",
	  { ALL, SMALL + (1ULL << 63) },
	  EINVAL,
	  BLAME(BUFFER_SIZE) },
	{ "range of a byte",
	  { ALL, SMALL, .range_from = 1ULL << 32, .range_to = (1ULL << 32) + 1 } },
	{ "range without an end", { ALL, SMALL, .range_from = PAGE } },
	{ "empty range", { ALL, .range_from = PAGE, .range_to = PAGE }, EINVAL, BLAME(RANGE_TO) },
	{ "range backwards",
	  { ALL, .range_from = 1ULL << 32, .range_to = PAGE },
	  EINVAL,
	  BLAME(RANGE_TO) },
	{ "kernel range unasked", { ALL, .range_from = KERNEL_HALF }, EINVAL, BLAME(RANGE_FROM) },
	{ "second CPU", { ALL, SMALL, .cpus = { 2 } } },
	{ "CPU 63", { ALL, .cpus = { 1 | 1ULL << 63 } }, EINVAL, BLAME(CPUS) },
	{ "last CPU of the bitmap",
	  { ALL, .cpus[ADDRTRACE_MAX_CPUS / 64 - 1] = 1ULL << 63 },
	  EINVAL,
	  BLAME(CPUS) },
};

/* Status gives back what was asked for, with the defaults filled in. */
static bool is_in_force(const struct addrtrace_config *asked, const struct addrtrace_status *status)
{
	bool paused = asked->flags & ADDRTRACE_FLAG_PAUSED;
	struct addrtrace_config config = *asked;

	config.max_overhead = config.max_overhead ?: ADDRTRACE_DEFAULT_OVERHEAD;
	config.buffer_size = config.buffer_size ?: ADDRTRACE_DEFAULT_BUFFER;
	config.cpus[0] = config.cpus[0] ?: (1ULL << sysconf(_SC_NPROCESSORS_CONF)) - 1;
	return status->state == (paused ? ADDRTRACE_SESSION_PAUSED : ADDRTRACE_SESSION_RUNNING) &&
	       !memcmp(&status->config, &config, sizeof(config));
}

static bool goes_as_foreseen(const struct transport *transport, const struct trial *trial)
{
	struct addrtrace_status before, after;
	int fd = transport->open(), error;
	struct answer answer;
	bool right;

	transport->status(fd, &before);
	error = transport->start(fd, &trial->config, &answer);
	right = !transport->status(fd, &after) && error == trial->error &&
		answer.refusal.attribute == trial->attribute &&
		!*answer.refusal.message == !error &&
		(error ? !memcmp(&before, &after, sizeof(after)) :
			 is_in_force(&trial->config, &after));
	if (!right)
		printf("# %s: %s, attribute %u, state %u, '%s'\n", transport->name,
		       strerrorname_np(error), answer.refusal.attribute, after.state,
		       answer.refusal.message);
	if (!error)
		transport->command(fd, ADDRTRACE_CMD_STOP, &answer);
	close(fd);
	return right;
}

static void run_trials(const struct trial *trials, size_t count)
{
	for (const struct trial *trial = trials; trial < trials + count; trial++) {
		bool right = true;

		for (int i = 0; i < TRANSPORTS; i++)
			right &= goes_as_foreseen(&transports[i], trial);
		check(right, "%s: %s", trial->name,
		      trial->error ? "refused, with its cause, and nothing changes" : "accepted");
	}
}

static void run_local_trials(void)
{
	struct addrtrace_description event = describe();
	int cgroup = must(open("/sys/fs/cgroup", O_RDONLY), "/sys/fs/cgroup");
	bool is_ibs = event.unit == ADDRTRACE_UNIT_OPS;
	__u64 memory = (__u64)sysconf(_SC_PHYS_PAGES) * PAGE;
	const struct trial trials[] = {
		{ "shortest period", { ALL, SMALL, .period = event.min_period } },
		{ "longest period", { ALL, SMALL, .period = event.max_period } },
		{ "period too short",
		  { ALL, .period = event.min_period - 1 },
		  ERANGE,
		  BLAME(PERIOD) },
		{ "period too long",
		  { ALL, .period = event.max_period + 1 },
		  ERANGE,
		  BLAME(PERIOD) },
		{ "root cgroup", { SMALL, TARGET(CGROUP), .target_id = cgroup } },
		{ "buffers past half of RAM",
		  { ALL, .buffer_size = memory / 4 + PAGE },
		  EINVAL,
		  BLAME(BUFFER_SIZE) },
		{ "raw event",
		  { ALL, SMALL, EVENT(RAW), .raw_event = 0x81d0 },
		  is_ibs ? EOPNOTSUPP : 0,
		  is_ibs ? BLAME(EVENT) : 0 },
	};

	run_trials(trials, ARRAY_SIZE(trials));
	close(cgroup);
}

void test_settings(char **arguments)
{
	(void)arguments;
	run_trials(fixed_trials, ARRAY_SIZE(fixed_trials));
	run_local_trials();
}
