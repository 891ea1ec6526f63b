// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <unistd.h>

#include "base/words.h"
#include "base/books.h"
#include "cli/cli.h"
#include "base/clocks.h"
#include "analysis/coverage.h"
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

void tally_print(const struct tally *tally)
{
	g_autofree char *text = describe(&tally->drained.books, tally->elapsed_ns, tally->bytes);

	cli_warn("%s written to %s", text, tally->output);
}

/* A unit that stood still took no samples, so a cause may come without a count. */
static void warn_of_losses(const struct drain_outcome *drained,
			   const struct addrtrace_config *config)
{
	const struct addrtrace_books *books = &drained->books;
	bool thinned = drained->causes.thinned & ADDRTRACE_WEIGHT_RING &&
		       !(drained->causes.lost & ADDRTRACE_LOST_TO_PERF);

	if (books->lost)
		cli_warn("%llu samples (%.1f%%) were %s", books->lost,
			 percent(books->lost, books->lost + books->written),
			 thinned ? "left out; " THINNING_IS_FAIR : "lost");
	if (drained->causes.lost & ADDRTRACE_LOST_RING_FULL)
		cli_warn("a ring was full: raise --buffer above %lluk, or the period with -c",
			 config->buffer_size >> 10);
	if (drained->causes.lost & ADDRTRACE_LOST_HARDWARE_FULL)
		cli_warn("the hardware's own buffer was full at times: raise the period with -c");
	if (drained->causes.lost & ADDRTRACE_LOST_TO_PERF)
		cli_warn("perf reprogrammed the sampling unit at times: do not run it alongside");
}

static void warn_of_throttling(const struct drain_outcome *drained,
			       const struct addrtrace_config *config)
{
	bool can_spend_more = config->max_overhead < ADDRTRACE_MAX_OVERHEAD;

	if (!drained->throttled_ns)
		return;
	if (drained->causes.halted & ADDRTRACE_HALTED_THROTTLED)
		cli_warn(
			"sampling was throttled for %.3f s on the busiest CPU, at times to a halt that nothing makes up for: raise the period with -c%s",
			seconds(drained->throttled_ns),
			can_spend_more ? ", or raise --max-overhead" : "");
	else
		cli_warn(
			"sampling was throttled for %.3f s on the busiest CPU, to keep to --max-overhead; %s",
			seconds(drained->throttled_ns), THINNING_IS_FAIR);
}

static void warn_of_gaps(const struct tally *tally, const struct addrtrace_config *config)
{
	const struct drain_outcome *drained = &tally->drained;
	const struct addrtrace_books *books = &drained->books;
	g_autofree char *unavailable = cpus_format(&drained->unavailable);

	warn_of_losses(drained, config);
	warn_of_throttling(drained, config);
	if (*unavailable && drained->end != ADDRTRACE_END_UNIT_LOST)
		cli_warn(
			"the sampling unit of CPU %s could not be had: stop perf or any other profiler",
			unavailable);
	if (tally->sideband_lost)
		cli_warn(
			"%llu notices of mappings and tasks were lost, so some addresses may have no name",
			tally->sideband_lost);
	if (books->written || books->lost)
		return;
	if (books->filtered)
		cli_warn("every sample was filtered out: lower the period with -c, or keep more");
	else
		cli_warn("nothing was sampled: run for longer, or lower the period with -c");
}

bool tally_warn(const struct tally *tally, const struct addrtrace_config *config)
{
	warn_of_gaps(tally, config);
	switch (tally->drained.end) {
	case ADDRTRACE_END_UNIT_LOST:
		cli_warn("the trace ended early: perf or another profiler took the sampling unit");
		return false;
	case ADDRTRACE_END_SHUTDOWN:
		cli_warn("the trace ended early: the machine is shutting down");
		return false;
	default:
		if (!tally->we_stopped)
			cli_warn("the session was ended from outside, as by 'addrtrace stop'");
		return true;
	}
}
