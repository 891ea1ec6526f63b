// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <unistd.h>

#include "base/books.h"
#include "base/clocks.h"
#include "base/words.h"
#include "cli/cli.h"
#include "cli/control/feedback.h"

#define ERASE_REST "\033[K"

static bool progress_is_shown;

static double seconds(__u64 ns)
{
	return (double)ns / NS_PER_SECOND;
}

static char *describe(const struct addrtrace_books *books, __u64 elapsed_ns, __u64 bytes)
{
	return g_strdup_printf("%llu samples, %llu lost, in %.2f s; %s", books->written,
			       books->lost, seconds(elapsed_ns), size_words(bytes).text);
}

/* The cursor is left at the margin, so that the command's own lines start there. */
void progress_show(struct addrtrace_session *session, __u64 elapsed_ns, __u64 bytes)
{
	g_autofree struct addrtrace_cpu_status *cpus = NULL;
	struct addrtrace_books books = {};
	g_autofree char *text = NULL;
	size_t count;

	if (tcgetpgrp(STDERR_FILENO) != getpgrp() ||
	    addrtrace_session_cpus(session, &cpus, &count, NULL))
		return;
	for (size_t i = 0; i < count; i++)
		books_add(&books, &cpus[i].books);
	text = describe(&books, elapsed_ns, bytes);
	fprintf(stderr, "addrtrace: %s" ERASE_REST "\r", text);
	progress_is_shown = true;
}

void progress_erase(void)
{
	if (progress_is_shown)
		fputs(ERASE_REST, stderr);
	progress_is_shown = false;
}

void outcome_print(const struct recording_outcome *outcome)
{
	g_autofree char *text = describe(&outcome->coverage.books, outcome->elapsed_ns,
					 outcome->bytes);
	g_autofree char *heap = g_strdup_printf("; %llu allocations and frees, %llu lost",
						outcome->heap.logged, outcome->heap.lost);

	cli_warn("%s written to %s%s", text, outcome->output,
		 outcome->heap.logged || outcome->heap.lost ? heap : "");
}

static void warn_of_heap(const struct join_outcome *heap)
{
	if (heap->refusal)
		cli_warn("%s", heap->refusal);
	if (heap->lost)
		cli_warn(
			"%llu allocations and frees were lost, so some blocks have no site: leave the recorder a CPU, and an output that keeps up",
			heap->lost);
	if (heap->nr_abandoned)
		cli_warn(
			"the allocations of %llu processes were followed only in part: memory ran short, the machine slept, or they wrote over their logs",
			heap->nr_abandoned);
}

static void warn_of_gaps(const struct recording_outcome *outcome,
			 const struct addrtrace_config *config)
{
	g_autoptr(GPtrArray) advice = coverage_advice(&outcome->coverage, config);
	const struct addrtrace_books *books = &outcome->coverage.books;

	for (guint i = 0; i < advice->len; i++)
		cli_warn("%s", (const char *)advice->pdata[i]);
	if (outcome->sideband_lost)
		cli_warn(
			"%llu notices of mappings and tasks were lost, so some addresses may have no name",
			outcome->sideband_lost);
	if (books->written || books->lost)
		return;
	if (books->filtered)
		cli_warn("every sample was filtered out: lower the period with -c, or keep more");
	else
		cli_warn("nothing was sampled: run for longer, or lower the period with -c");
}

bool outcome_warn(const struct recording_outcome *outcome, const struct addrtrace_config *config)
{
	warn_of_gaps(outcome, config);
	warn_of_heap(&outcome->heap);
	switch (outcome->coverage.end) {
	case ADDRTRACE_END_UNIT_LOST:
		cli_warn("the trace ended early: perf or another profiler took the sampling unit");
		return false;
	case ADDRTRACE_END_SHUTDOWN:
		cli_warn("the trace ended early: the machine is shutting down");
		return false;
	default:
		if (!outcome->we_stopped)
			cli_warn("the session was ended from outside, as by 'addrtrace stop'");
		return true;
	}
}
