// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: rival precise|counting cpu|task flexible|pinned [disabled]
 *
 * Holds one perf event on CPU 0, as perf would, but starts in a moment and does as it is told. It
 * prints a line when it is ready, and one for each that it reads:
 *
 *	work	touch memory, and say whether the event "runs", is "idle" or is in "error"
 *	enable	enable the event, which also takes it out of the error state
 *	quit
 */
#include <err.h>
#include <glib.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#define IBS_TYPE      "/sys/bus/event_source/devices/ibs_op/type"
#define IBS_COUNT_OPS (1 << 19)
#define ALL_LOADS     0x81d0
#define PERIOD	      100000
#define ROUNDS	      (10 * PERIOD)

static void ask_for_samples(struct perf_event_attr *attr)
{
	g_autofree char *ibs_type = NULL;

	attr->sample_period = PERIOD;
	attr->sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_ADDR | PERF_SAMPLE_TID;
	attr->wakeup_events = 1;
	if (g_file_get_contents(IBS_TYPE, &ibs_type, NULL, NULL)) {
		attr->type = atoi(ibs_type);
		attr->config = IBS_COUNT_OPS;
	} else {
		attr->precise_ip = 2;
	}
}

static int open_event(const char *const *words)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_RAW,
		.config = ALL_LOADS,
		.pinned = g_strv_contains(words, "pinned"),
		.disabled = g_strv_contains(words, "disabled"),
	};
	bool per_task = g_strv_contains(words, "task");
	int fd;

	if (g_strv_contains(words, "precise"))
		ask_for_samples(&attr);
	fd = syscall(SYS_perf_event_open, &attr, per_task ? 0 : -1, per_task ? -1 : 0, -1, 0);
	if (fd < 0)
		err(EXIT_FAILURE, "perf_event_open");
	return fd;
}

/* A sampling event runs if it writes samples, and a counting one if it counts. */
static const char *work(int fd, const volatile struct perf_event_mmap_page *ring, bool samples)
{
	__u64 head = ring->data_head, before = 0, after;
	volatile unsigned int cell = 0;

	if (read(fd, &before, sizeof(before)) < 0)
		err(EXIT_FAILURE, "read");
	while (cell < ROUNDS)
		cell++;
	if (read(fd, &after, sizeof(after)) <= 0)
		return "error";
	return (samples ? ring->data_head != head : after != before) ? "runs" : "idle";
}

int main(int argc, char **argv)
{
	const char *const *words = (const char *const *)argv;
	char order[16];
	cpu_set_t cpus;
	void *ring;
	int fd;

	CPU_ZERO(&cpus);
	CPU_SET(0, &cpus);
	if (argc < 4 || sched_setaffinity(0, sizeof(cpus), &cpus))
		errx(EXIT_FAILURE, "needs three words, and CPU 0");
	fd = open_event(words);
	/* Without the right to write, the ring is never full. */
	ring = mmap(NULL, 2 * getpagesize(), PROT_READ, MAP_SHARED, fd, 0);
	if (ring == MAP_FAILED)
		err(EXIT_FAILURE, "mmap");
	setlinebuf(stdout);
	puts("ready");
	while (fgets(order, sizeof(order), stdin) && strcmp(order, "quit\n")) {
		if (!strcmp(order, "work\n"))
			puts(work(fd, ring, g_strv_contains(words, "precise")));
		else
			puts(ioctl(fd, PERF_EVENT_IOC_ENABLE, 0) ? "refused" : "enabled");
	}
	return EXIT_SUCCESS;
}
