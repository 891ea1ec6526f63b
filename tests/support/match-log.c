// SPDX-License-Identifier: GPL-2.0
/*
 * Compares a trace with the emulator's log, record for record and in both directions. It runs in
 * the guest that made both. tests/accuracy.sh is the usual way to call it.
 *
 *	match-log --now
 *	match-log --since NOW [--tasks NAME,...] [--remapping] LOG TRACE...
 *
 * The first form prints the clocks, for the second to be given after the trace. That prints a
 * "name number" line for each member of struct tally, or else the first fault.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include "match-log/clock.h"
#include "match-log/walk.h"

/* Shares, as one in so many, and what chance may add to them in a short trace. */
#define SWITCHING_ODDS 5
#define REMAPPED_ODDS  20
#define CHANCE	       10

static gboolean now, remapping;
static char *since, *tasks;

static const GOptionEntry options[] = {
	{ "now", 0, 0, G_OPTION_ARG_NONE, &now, "Print the clocks" },
	{ "since", 0, 0, G_OPTION_ARG_STRING, &since, "What --now printed before the trace" },
	{ "tasks", 0, 0, G_OPTION_ARG_STRING, &tasks, "The only names that may be sampled" },
	{ "remapping", 0, 0, G_OPTION_ARG_NONE, &remapping,
	  "Threads change each other's mappings, so a few lookups may come too late" },
	{},
};

/* Takes the CPU's lines out of @log. */
static struct walk begin_walk(const struct addrtrace_stream *stream, GPtrArray *log,
			      struct tally *tally)
{
	struct walk walk = { .stream = stream, .tally = tally, .remapping = remapping };
	GArray *lines;

	if (stream->start.cpu >= log->len)
		return walk;
	lines = g_steal_pointer(&log->pdata[stream->start.cpu]);
	walk.next = (const struct truth *)lines->data;
	walk.end = walk.next + lines->len;
	return walk;
}

static void walk_trace(struct addrtrace_trace *trace, GPtrArray *log, struct tally *tally)
{
	const struct addrtrace_summary *summary = addrtrace_trace_summary(trace);
	static struct walk walks[ADDRTRACE_MAX_CPUS];
	struct addrtrace_batch batch;

	for (size_t i = 0; i < summary->nr_streams; i++)
		walks[summary->streams[i].start.cpu] = begin_walk(&summary->streams[i], log, tally);
	for (guint cpu = 0; cpu < log->len; cpu++)
		if (log->pdata[cpu] && ((GArray *)log->pdata[cpu])->len)
			errx(EXIT_FAILURE, "CPU %u took samples, and has no stream", cpu);

	addrtrace_trace_rewind(trace, ADDRTRACE_ORDER_CPU);
	while (addrtrace_trace_next(trace, &batch))
		for (size_t i = 0; i < batch.count; i++)
			walk_record(&walks[batch.cpus[i]], &batch.records[i]);
	if (addrtrace_trace_problem(trace, 0))
		errx(EXIT_FAILURE, "%s", addrtrace_trace_problem(trace, 0));
	for (size_t i = 0; i < summary->nr_streams; i++)
		walk_finish(&walks[summary->streams[i].start.cpu]);
}

static void judge(const struct tally *tally)
{
	printf("matched %llu\n", tally->matched);
	printf("kernel %llu\n", tally->kernel);
	printf("hitm %llu\n", tally->hitm);
	printf("remote %llu\n", tally->remote);
	printf("punctual %llu\n", tally->punctual);
	printf("switching %llu\n", tally->switching);
	printf("paddr_absent %llu\n", tally->paddr_absent);
	printf("paddr_stale %llu\n", tally->paddr_stale);
	printf("lost %llu\n", tally->lost);
	printf("invalid %llu\n", tally->invalid);
	printf("gaps %llu\n", tally->gaps);
	printf("halts %llu\n", tally->halts);

	if (tally->punctual < tally->matched / 2)
		errx(EXIT_FAILURE, "most samples are dated far from the truth");
	if (tally->switching > tally->kernel / SWITCHING_ODDS + CHANCE)
		errx(EXIT_FAILURE, "more kernel samples have the wrong task than switches explain");
	if (tally->paddr_absent + tally->paddr_stale > tally->matched / REMAPPED_ODDS + CHANCE)
		errx(EXIT_FAILURE, "more lookups failed than remapping explains");
}

int main(int argc, char **argv)
{
	g_autoptr(GOptionContext) context = g_option_context_new("LOG TRACE...");
	g_auto(GStrv) names = NULL;
	struct addrtrace_trace *trace;
	struct addrtrace_error error;
	struct tally tally = {};
	const char *const *paths;
	struct instant instant;
	GPtrArray *log;

	g_option_context_add_main_entries(context, options, NULL);
	if (!g_option_context_parse(context, &argc, &argv, NULL))
		errx(EXIT_FAILURE, "unknown option; try --help");
	if (now) {
		instant = instant_now();
		printf("%llu:%llu\n", instant.tsc, instant.ns);
		return EXIT_SUCCESS;
	}
	if (argc < 3 || !since || sscanf(since, "%llu:%llu", &instant.tsc, &instant.ns) != 2)
		errx(EXIT_FAILURE, "give --since, a log and a trace");

	paths = (const char *const *)&argv[2];
	clock_calibrate(instant);
	names = tasks ? g_strsplit(tasks, ",", 0) : NULL;
	if (addrtrace_trace_open(&trace, paths, argc - 2, &error))
		errx(EXIT_FAILURE, "%s", error.message);
	log = log_read(argv[1], (const char *const *)names);
	walk_trace(trace, log, &tally);
	addrtrace_trace_close(trace);
	judge(&tally);
	return EXIT_SUCCESS;
}
