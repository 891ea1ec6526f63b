// SPDX-License-Identifier: GPL-2.0
/*
 * A program that traces one phase of itself. It reads three arrays in turn, samples only while it
 * reads the second, and prints where the samples fell.
 *
 *	cc one-phase.c -o one-phase $(pkg-config --cflags --libs addrtrace)
 *	sudo ./one-phase [PERIOD]
 */
#include <addrtrace/addrtrace.h>
#include <err.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define PHASES 3
#define WORDS  (1 << 16)
#define PASSES 100

static const char *const names[PHASES] = { "before", "during", "after" };
static long arrays[PHASES][WORDS];

static void work(const long *array)
{
	for (long i = 0; i < (long)PASSES * WORDS; i++)
		(void)__atomic_load_n(&array[i % WORDS], __ATOMIC_RELAXED);
}

static int consume(void *counts, unsigned int cpu, const union addrtrace_record *records, size_t n)
{
	(void)cpu;
	for (size_t i = 0; i < n; i++) {
		__u64 phase = (records[i].sample.vaddr - (uintptr_t)arrays) / sizeof(arrays[0]);

		if (records[i].type == ADDRTRACE_RECORD_SAMPLE && phase < PHASES)
			((long *)counts)[phase]++;
	}
	return 0;
}

int main(int argc, char **argv)
{
	struct addrtrace_config config = {
		.event = ADDRTRACE_EVENT_LOADS,
		.period = argc > 1 ? strtoul(argv[1], NULL, 10) : 0,
		.target = ADDRTRACE_TARGET_PROCESS,
		.target_id = getpid(),
		.flags = ADDRTRACE_FLAG_PAUSED,
	};
	struct addrtrace_session *session;
	struct addrtrace_streams *streams;
	struct addrtrace_error error;
	long counts[PHASES] = {};
	int more;

	if (addrtrace_session_open(&session, 0, &error) ||
	    addrtrace_session_start(session, &config, &error) ||
	    addrtrace_streams_open(&streams, NULL, &error))
		errx(1, "%s", error.message);

	work(arrays[0]);
	if (addrtrace_session_resume(session, &error))
		errx(1, "%s", error.message);
	work(arrays[1]);
	if (addrtrace_session_pause(session, &error))
		errx(1, "%s", error.message);
	work(arrays[2]);

	/* A phase this short fits in the rings. A longer one needs a reading thread. */
	if (addrtrace_session_stop(session, &error))
		errx(1, "%s", error.message);
	do {
		more = addrtrace_streams_read(streams, -1, consume, counts, &error);
	} while (more > 0);
	if (more < 0)
		errx(1, "%s", error.message);
	for (int phase = 0; phase < PHASES; phase++)
		printf("%-6s %ld samples\n", names[phase], counts[phase]);
	addrtrace_streams_close(streams);
	addrtrace_session_close(session);
	return 0;
}
