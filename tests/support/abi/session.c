// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <poll.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "abi.h"

#define WORK_ROUNDS 4000

static const struct transport *const by_ioctl = &transports[BY_IOCTL];

void run_on(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	must(sched_setaffinity(0, sizeof(set), &set), "sched_setaffinity");
}

struct addrtrace_description describe(void)
{
	struct addrtrace_description description = {};
	int control = by_ioctl->open();

	must(ioctl(control, ADDRTRACE_IOC_DESCRIBE, &description), "describe");
	close(control);
	return description;
}

struct addrtrace_config small_config(void)
{
	run_on(0);
	return (struct addrtrace_config){
		.period = 2 * describe().min_period,
		.target = ADDRTRACE_TARGET_PROCESS,
		.target_id = getpid(),
		.max_overhead = ADDRTRACE_MAX_OVERHEAD,
		.buffer_size = ADDRTRACE_MIN_BUFFER,
		.cpus = { 1 },
	};
}

int begin(const struct addrtrace_config *config)
{
	int control = by_ioctl->open();
	struct answer answer;

	if (by_ioctl->start(control, config, &answer))
		errx(EXIT_FAILURE, "cannot start: %s", answer.refusal.message);
	return control;
}

void command(int control, enum addrtrace_cmd what)
{
	struct answer answer;

	if (by_ioctl->command(control, what, &answer))
		errx(EXIT_FAILURE, "request %u: %s", what, answer.refusal.message);
}

struct addrtrace_books books_now(int control)
{
	struct addrtrace_books books;

	must(-by_ioctl->books(control, &books), "CPU status");
	return books;
}

void work(unsigned int rounds)
{
	static __thread volatile unsigned int cells[64];

	while (rounds--)
		cells[rounds % ARRAY_SIZE(cells)] = cells[rounds / 2 % ARRAY_SIZE(cells)];
}

static __u64 wanted_so_far(int control)
{
	struct addrtrace_books books = books_now(control);

	return books.written + books.lost;
}

void work_for_samples(int control, unsigned int samples)
{
	__u64 goal = wanted_so_far(control) + samples;
	time_t deadline = time(NULL) + PATIENCE_MS / 1000;

	while (wanted_so_far(control) < goal) {
		if (time(NULL) > deadline)
			errx(EXIT_FAILURE, "the session takes no samples");
		work(WORK_ROUNDS);
	}
}

int open_stream(int cpu, int flags)
{
	char path[32];

	snprintf(path, sizeof(path), "/dev/addrtrace/cpu%d", cpu);
	return open(path, flags);
}

short poll_stream(int stream, int timeout_ms)
{
	struct pollfd entry = { stream, POLLIN };

	must(poll(&entry, 1, timeout_ms), "poll");
	return entry.revents;
}

int read_stream(int stream, struct audit *audit)
{
	union addrtrace_record records[256];
	ssize_t bytes;

	while ((bytes = read(stream, records, sizeof(records))) > 0) {
		if (bytes % RECORD)
			audit->fault = "a read gave part of a record";
		for (ssize_t i = 0; i < bytes / RECORD; i++)
			audit_record(audit, &records[i]);
	}
	return error_of(bytes);
}
