// SPDX-License-Identifier: GPL-2.0
/*
 * Reads a trace on several threads, and prints how many accesses each level of memory served.
 *
 *	cc levels.c -o levels -pthread $(pkg-config --cflags --libs addrtrace)
 *	./levels FILE THREADS
 */
#include <addrtrace/addrtrace.h>
#include <err.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX_THREADS 256

static struct addrtrace_trace *trace;
static _Atomic __u64 totals[ADDRTRACE_LEVEL_COUNT];

static void add_run(const struct addrtrace_run *run, __u64 *sums)
{
	struct addrtrace_weigher weigher = run->weigher;

	for (size_t i = 0; i < run->count; i++) {
		const struct addrtrace_sample *sample = &run->records[i].sample;

		if (sample->type != ADDRTRACE_RECORD_SAMPLE)
			addrtrace_weigher_update(&weigher, &run->records[i]);
		else if (sample->level < ADDRTRACE_LEVEL_COUNT)
			sums[sample->level] += addrtrace_detail_weight_of(&weigher, sample);
	}
}

static void *read_runs(void *unused)
{
	struct addrtrace_reader *reader = addrtrace_reader_new(trace);
	__u64 sums[ADDRTRACE_LEVEL_COUNT] = { 0 };
	const struct addrtrace_run *run;

	while ((run = addrtrace_reader_next(reader)))
		add_run(run, sums);
	addrtrace_reader_free(reader);
	for (int level = 0; level < ADDRTRACE_LEVEL_COUNT; level++)
		totals[level] += sums[level];
	return unused;
}

int main(int argc, char **argv)
{
	const struct addrtrace_pass *pass = ADDRTRACE_PASS(.omit = ADDRTRACE_OMIT_ADDRESSES);
	long nr_threads = argc == 3 ? strtol(argv[2], NULL, 10) : 0;
	const struct addrtrace_problem *problem;
	pthread_t threads[MAX_THREADS];
	struct addrtrace_error error;
	size_t count;

	if (nr_threads < 1 || nr_threads > MAX_THREADS)
		errx(2, "usage: levels FILE THREADS, with 1 to %d threads", MAX_THREADS);
	if (addrtrace_trace_open(&trace, (const char *const *)argv + 1, 1, &error) ||
	    addrtrace_trace_start_pass(trace, pass, &error))
		errx(1, "%s", error.message);
	for (long i = 0; i < nr_threads; i++) {
		if (pthread_create(&threads[i], NULL, read_runs, NULL))
			errx(1, "cannot start so many threads");
	}
	for (long i = 0; i < nr_threads; i++)
		pthread_join(threads[i], NULL);
	for (int level = 0; level < ADDRTRACE_LEVEL_COUNT; level++) {
		if (totals[level])
			printf("%-8s %llu\n", addrtrace_level_name(level), totals[level]);
	}
	for (count = 0; (problem = addrtrace_trace_problem_at(trace, count)); count++)
		warnx("%s: %s", addrtrace_problem_name(problem->code), problem->message);
	addrtrace_trace_close(trace);
	return count ? 3 : 0;
}
