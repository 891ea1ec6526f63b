// SPDX-License-Identifier: GPL-2.0
#include "analysis/coverage.h"

#include "base/words.h"

__u64 coverage_halted_ns(const struct input *input, const struct addrtrace_stream *stream)
{
	const struct history *history = &input->histories[stream->start.cpu];

	/* The running total is the better figure, but it does not tell halts from thinning. */
	if (!(history->thinned & ADDRTRACE_WEIGHT_BUDGET))
		return stream->seen.throttled_ns;
	return MIN(history->halted_ns, stream->seen.throttled_ns);
}

__u64 coverage_thinned_samples(const struct input *input, const struct addrtrace_stream *stream)
{
	const struct history *history = &input->histories[stream->start.cpu];
	__u64 lost = stream_books(stream).lost;

	return history->thinned & ADDRTRACE_WEIGHT_RING ? lost - MIN(history->lost_to_unit, lost) :
							  0;
}

static void cover_stream(struct coverage *coverage, const struct input *input,
			 const struct addrtrace_stream *stream)
{
	const struct history *history = &input->histories[stream->start.cpu];
	__u64 halted_ns = coverage_halted_ns(input, stream);

	coverage->throttled_ns = MAX(coverage->throttled_ns, stream->seen.throttled_ns);
	coverage->halted_ns = MAX(coverage->halted_ns, halted_ns);
	coverage->thinned_ns = MAX(coverage->thinned_ns, stream->seen.throttled_ns - halted_ns);
	coverage->thinned_samples += coverage_thinned_samples(input, stream);
	coverage->ring_overflowed |= history->lost & ADDRTRACE_LOST_RING_FULL &&
				     !(history->thinned & ADDRTRACE_WEIGHT_RING);
	coverage->cut_short |= stream->end.end == ADDRTRACE_END_UNIT_LOST;
}

struct coverage coverage_of(const struct input *input)
{
	const struct addrtrace_summary *summary = input->summary;
	struct coverage coverage = {
		.books = input_books(input),
		.interruptions = input->interruptions,
		.duration = summary->end_time - MIN(summary->start_time, summary->end_time),
	};
	__u64 paused_ns = coverage.duration;

	for (size_t i = 0; i < summary->nr_streams; i++) {
		const struct addrtrace_stream *stream = &summary->streams[i];

		if (!filter_keeps_cpu(&input->filter, stream->start.cpu))
			continue;
		cover_stream(&coverage, input, stream);
		/* Time without a unit is booked with the pauses, and is none. */
		if (cpus_has(&input->interruptions.unavailable, stream->start.cpu))
			continue;
		paused_ns = MIN(paused_ns, stream->seen.stopped_ns);
		coverage.paused_ns = paused_ns;
	}
	return coverage;
}

double coverage_percent(const struct coverage *coverage, __u64 samples)
{
	return percent(samples, coverage->books.lost + coverage->books.written);
}

bool coverage_misses_accesses(const struct coverage *coverage)
{
	return coverage->books.lost > coverage->thinned_samples || coverage->halted_ns ||
	       coverage->interruptions.stalls || cpus_count(&coverage->interruptions.unavailable);
}

static G_GNUC_PRINTF(2, 3) void add_phrase(GPtrArray *phrases, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_ptr_array_add(phrases, g_strdup_vprintf(format, arguments));
	va_end(arguments);
}

GPtrArray *coverage_gaps(const struct coverage *coverage)
{
	g_autofree char *unavailable = cpus_format(&coverage->interruptions.unavailable);
	__u64 lost = coverage->books.lost - coverage->thinned_samples;
	__u64 stalls = coverage->interruptions.stalls;
	GPtrArray *gaps = g_ptr_array_new_with_free_func(g_free);

	if (lost)
		add_phrase(gaps, "%s sample%s lost (%.1f%%)%s", count_words(lost).text,
			   plural(lost), coverage_percent(coverage, lost),
			   coverage->ring_overflowed ? "; raise --buffer" : "");
	if (stalls)
		add_phrase(gaps, "the hardware stood still %s time%s", count_words(stalls).text,
			   plural(stalls));
	if (coverage->halted_ns)
		add_phrase(
			gaps,
			"throttled to a halt for %.1f%% of the run (worst CPU); raise -c or --max-overhead",
			percent(coverage->halted_ns, coverage->duration));
	if (*unavailable)
		add_phrase(
			gaps,
			"CPU %s had no sampling unit for all or part of the run; stop other profilers",
			unavailable);
	if (coverage->paused_ns)
		add_phrase(gaps, "paused for %s", time_words(coverage->paused_ns).text);
	if (coverage->cut_short)
		add_phrase(gaps, "ended early: another user took the PMU");
	return gaps;
}

GPtrArray *coverage_thinning(const struct coverage *coverage)
{
	GPtrArray *phrases = g_ptr_array_new_with_free_func(g_free);
	__u64 samples = coverage->thinned_samples;

	if (coverage->thinned_ns)
		add_phrase(phrases, "for %.1f%% of the run (worst CPU), to keep to --max-overhead",
			   percent(coverage->thinned_ns, coverage->duration));
	if (samples)
		add_phrase(phrases, "by %s sample%s (%.1f%%), to fit the ring; --buffer keeps more",
			   count_words(samples).text, plural(samples),
			   coverage_percent(coverage, samples));
	if (phrases->len)
		add_phrase(phrases, THINNING_IS_FAIR);
	return phrases;
}
