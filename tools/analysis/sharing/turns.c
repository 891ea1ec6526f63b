// SPDX-License-Identifier: GPL-2.0
/*
 * Thousands of accesses lie between two samples, so a change of CPU from one sample to the next
 * stands either for thousands of transfers or, where one phase ends and the next begins, for one.
 * Two things tell them apart, and a sample that shows either is a conflict:
 *
 * - The next sample is of another CPU again. That is so for at least a quarter of the samples of
 *   two CPUs that use a line at once, and for none if each turn is a few samples long.
 * - The sample itself had to fetch the line. Only the first access of a turn does, and it is
 *   hardly ever the one that is sampled.
 *
 * Either way, it or the sample before it must write: any number of caches can keep a line to read.
 */
#include "analysis/sharing/turns.h"

/*
 * Hits never clear a line altogether. A store often hits because a load, whose level may be
 * unknown, has just fetched the line.
 */
#define MIN_CREDIBILITY (1.0 / 16)

struct evidence evidence_of(const struct driver *driver)
{
	return (struct evidence){
		.exact_times = input_fields(driver->input) & ADDRTRACE_FIELD_EXACT_TIME,
		.hitm_is_write = driver_settings(driver)->backend == ADDRTRACE_BACKEND_PEBS,
	};
}

static void sum_add(struct sum *sum, struct sum part)
{
	sum->samples += part.samples;
	sum->weight += part.weight;
}

/*
 * Threads on one CPU use the same cache. Data that is set up before a thread starts or read after
 * it ends is handed over, not shared; so is a stack that the next thread inherits.
 */
static bool is_rival(const struct holder *holder, const struct access *access)
{
	return holder->thread && holder->thread != access->thread && holder->cpu != access->cpu &&
	       holder->time >= access->thread->born && access->sample->time <= holder->thread->died;
}

static void count_level(struct turns *turns, const struct access *access)
{
	struct sum sample = { 1, access->detail_weight };

	if (sample_fetches(access->sample))
		sum_add(&turns->fetched, sample);
	if (sample_fetches(access->sample) || access->sample->level != ADDRTRACE_LEVEL_ABSENT)
		sum_add(&turns->located, sample);
}

static void count_conflicts(struct turns *turns, const struct access *access, bool taken)
{
	struct sum sample = { 1, access->weight };

	if (taken)
		sum_add(&turns->conflicts, turns->pending);
	turns->pending = (struct sum){};
	if (taken && (sample_writes(access->sample) || turns->holder.wrote))
		sum_add(sample_fetches(access->sample) ? &turns->conflicts : &turns->pending,
			sample);
}

static void count_contested(struct turns *turns, const struct access *access, bool taken)
{
	if (taken || (is_rival(&turns->previous, access) &&
		      access->sample->time <= turns->previous.time + SLACK_NS))
		sum_add(&turns->contested, (struct sum){ 1, access->weight });
}

/* Detail samples are a second draw from the loads. Among the others, they would lengthen turns. */
void turns_add(struct turns *turns, const struct access *access, struct evidence evidence)
{
	struct holder holder = { access->thread, access->sample->time, access->cpu,
				 access->weight && sample_writes(access->sample) };
	bool taken = is_rival(&turns->holder, access);

	turns->moved |= taken;
	count_level(turns, access);
	if (!access->weight) {
		if (!turns->holder.thread)
			turns->holder = holder;
		return;
	}
	if (evidence.exact_times)
		count_conflicts(turns, access, taken);
	else
		count_contested(turns, access, taken);
	if (taken) {
		turns->handovers += turns->dirty || holder.wrote;
		turns->dirty = false;
		turns->previous = turns->holder;
	}
	turns->dirty |= holder.wrote;
	turns->holder = holder;
}

/* The share of fetches, with one more assumed, so that a few hits count for little. */
double turns_credibility(const struct turns *turns)
{
	double samples = (double)turns->located.samples, share;

	if (!turns->located.weight)
		return 1;
	share = (double)turns->fetched.weight / (double)turns->located.weight;
	return CLAMP((share * samples + 1) / (samples + 1), MIN_CREDIBILITY, 1);
}
