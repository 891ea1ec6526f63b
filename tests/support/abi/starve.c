// SPDX-License-Identifier: GPL-2.0
/*
 * abi starve failslab|fail_page_alloc ioctl|netlink|load: makes each allocation fail in turn.
 *
 * The module allocates in the caller, in a worker and in the hotplug thread, so one task's
 * fail-nth would miss most. Instead the kernel counts every allocation that has a module on its
 * stack, and fails the one that brings its count to "interval". That count cannot be read or
 * reset, so each run leaves it equal to the interval.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>

#include "abi.h"

#define MODULES_START 0xffffffffa0000000ULL
#define MODULES_END   0xffffffffff000000ULL
#define DEEPEST_STACK 32
#define ALWAYS	      100

static const char *injector;
static const struct transport *transport;
static struct addrtrace_config config;
static int fd;

static FILE *open_knob(const char *name, const char *mode)
{
	char path[128];
	FILE *file;

	snprintf(path, sizeof(path), "/sys/kernel/debug/%s/%s", injector, name);
	file = fopen(path, mode);
	if (!file)
		err(EXIT_FAILURE, "%s", path);
	return file;
}

static void set(const char *name, __u64 value)
{
	FILE *file = open_knob(name, "w");

	fprintf(file, "%llu", value);
	must(fclose(file), name);
}

static __u64 get(const char *name)
{
	FILE *file = open_knob(name, "r");
	char text[32] = "";

	must(fgets(text, sizeof(text), file) ? fclose(file) : -1, name);
	return strtoull(text, NULL, 0);
}

/* An error is the first that the module gave. Whatever it was, the round cleans up. */
static int use_stream(void)
{
	int stream = open_stream(0, O_NONBLOCK), error = error_of(stream);
	void *ring;

	if (error)
		return error;
	ring = mmap(NULL, PAGE, PROT_READ, MAP_SHARED, stream, 0);
	error = ring == MAP_FAILED ? errno : munmap(ring, PAGE);
	close(stream);
	return error;
}

static int run_session(void)
{
	struct addrtrace_status status;
	struct addrtrace_books books;
	struct answer answer;
	int error = transport->start(fd, &config, &answer);

	if (error) {
		if (error != ENOMEM)
			printf("# %s\n", answer.refusal.message);
		return error;
	}
	error = use_stream() ?: transport->status(fd, &status) ?: transport->books(fd, &books);
	while (transport->command(fd, ADDRTRACE_CMD_STOP, &answer) == ENOMEM)
		error = error ?: ENOMEM;
	return error;
}

static int load_and_unload(void)
{
	return error_of(syscall(SYS_finit_module, fd, "", 0)) ?:
		       error_of(syscall(SYS_delete_module, "addrtrace", 0));
}

static void aim(void)
{
	set("verbose", 0);
	set("ignore-gfp-wait", false);
	set("require-start", MODULES_START);
	set("require-end", MODULES_END);
	set("stacktrace-depth", DEEPEST_STACK);
	if (!strcmp(injector, "fail_page_alloc")) {
		set("min-order", 0);
		set("ignore-gfp-highmem", false);
	}
	set("times", 0);
	set("probability", ALWAYS);
}

/* Ends when a round has too few allocations to fail one. The next round then does. */
static void starve(int (*round)(void), const char *name)
{
	__u64 count = get("interval");
	unsigned int nth, refusals = 0, faults = 0;
	bool exhausted = false;

	aim();
	/* At boot the count is 0 and the interval 1, at which the kernel does not count. */
	count = count > 1 ? count : 0;
	for (nth = 1; !exhausted; nth++) {
		int error;

		count = count + nth > 1 ? count + nth : 0;
		set("interval", count ?: 1);
		set("times", 1);
		error = round();
		exhausted = get("times");
		refusals += error == ENOMEM;
		if (error && (error != ENOMEM || exhausted)) {
			printf("# allocation %u: %s\n", nth, strerrorname_np(error));
			faults++;
		}
	}
	while (get("times"))
		round();
	set("probability", 0);
	check(!faults && refusals, "%s, %s: each of %u allocations fails in turn; %u give ENOMEM",
	      name, injector, nth - 2, refusals);
	check_error(round(), 0, "%s, %s: it works again afterwards", name, injector);
}

void test_starve(char **arguments)
{
	injector = arguments[0];
	if (!strcmp(arguments[1], "load")) {
		fd = must(open(getenv("ADDRTRACE_KO") ?: "", O_RDONLY), "$ADDRTRACE_KO");
		starve(load_and_unload, "loading");
		return;
	}
	transport = &transports[strcmp(arguments[1], "ioctl") ? BY_NETLINK : BY_IOCTL];
	config = small_config();
	config.period = 0;
	config.flags = ADDRTRACE_FLAG_PHYS;
	fd = transport->open();
	starve(run_session, transport->name);
}
