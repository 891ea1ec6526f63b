// SPDX-License-Identifier: GPL-2.0
/* Each cause of a gap in words, with its remedy. */
#include "base/clocks.h"
#include "base/coverage.h"
#include "base/words.h"

#define THINNING_IS_FAIR "the other samples weigh more, so shares and estimates allow for it"

const char *gap_name(enum gap gap)
{
	static const char *const names[GAP_KINDS] = {
		[GAP_THINNED] = "thinned, and allowed for",
		[GAP_PAUSED] = "paused",
		[GAP_THROTTLED] = "throttled",
		[GAP_LOST] = "samples lost",
	};

	return names[gap];
}

#define add_phrase(phrases, ...) g_ptr_array_add(phrases, g_strdup_printf(__VA_ARGS__))

static void add_lost(GPtrArray *gaps, const struct coverage *coverage, __u64 lost,
		     const char *remedy)
{
	if (lost)
		add_phrase(gaps, "%s %ssample%s lost (%.1f%%)%s", count_words(lost).text,
			   gaps->len ? "other " : "", plural(lost),
			   coverage_percent(coverage, lost), remedy);
}

GPtrArray *coverage_gaps(const struct coverage *coverage)
{
	__u64 lost_to_ring = coverage->thinned_samples + coverage->overflowed_samples;
	g_autofree char *unavailable = cpus_format(&coverage->unavailable);
	GPtrArray *gaps = g_ptr_array_new_with_free_func(g_free);

	add_lost(gaps, coverage, coverage->overflowed_samples, "; raise --buffer");
	add_lost(gaps, coverage, coverage->books.lost - lost_to_ring, "");
	if (coverage->stalls)
		add_phrase(gaps, "the hardware stood still %s time%s",
			   count_words(coverage->stalls).text, plural(coverage->stalls));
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
	if (coverage->end == ADDRTRACE_END_UNIT_LOST)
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

/* A unit that stood still took no samples, so a cause may come without a count. */
static void advise_on_losses(GPtrArray *advice, const struct coverage *coverage,
			     const struct addrtrace_config *config)
{
	__u64 thinned = coverage->thinned_samples, lost = coverage->books.lost - thinned;

	if (thinned)
		add_phrase(advice, "%llu samples (%.1f%%) were left out; " THINNING_IS_FAIR,
			   thinned, coverage_percent(coverage, thinned));
	if (lost)
		add_phrase(advice, "%llu samples (%.1f%%) were lost", lost,
			   coverage_percent(coverage, lost));
	if (thinned || coverage->overflowed_samples)
		add_phrase(advice,
			   "a ring was full: raise --buffer above %lluk, or the period with -c",
			   config->buffer_size >> 10);
	if (coverage->loss_causes & ADDRTRACE_LOST_HARDWARE_FULL)
		add_phrase(advice,
			   "the hardware's own buffer was full at times: raise the period with -c");
	if (coverage->loss_causes & ADDRTRACE_LOST_TO_PERF)
		add_phrase(advice,
			   "perf reprogrammed the sampling unit at times: do not run it alongside");
}

static void advise_on_throttling(GPtrArray *advice, const struct coverage *coverage,
				 const struct addrtrace_config *config)
{
	bool can_spend_more = config->max_overhead < ADDRTRACE_MAX_OVERHEAD;
	double seconds = (double)coverage->throttled_ns / NS_PER_SECOND;

	if (coverage->halted_ns)
		add_phrase(
			advice,
			"sampling was throttled for %.3f s on the busiest CPU, at times to a halt that nothing makes up for: raise the period with -c%s",
			seconds, can_spend_more ? ", or raise --max-overhead" : "");
	else if (coverage->thinned_ns)
		add_phrase(
			advice,
			"sampling was throttled for %.3f s on the busiest CPU, to keep to --max-overhead; %s",
			seconds, THINNING_IS_FAIR);
}

GPtrArray *coverage_advice(const struct coverage *coverage, const struct addrtrace_config *config)
{
	g_autofree char *unavailable = cpus_format(&coverage->unavailable);
	GPtrArray *advice = g_ptr_array_new_with_free_func(g_free);

	advise_on_losses(advice, coverage, config);
	advise_on_throttling(advice, coverage, config);
	if (*unavailable && coverage->end != ADDRTRACE_END_UNIT_LOST)
		add_phrase(
			advice,
			"the sampling unit of CPU %s could not be had: stop perf or any other profiler",
			unavailable);
	return advice;
}
