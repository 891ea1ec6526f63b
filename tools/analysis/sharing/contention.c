// SPDX-License-Identifier: GPL-2.0
/*
 * A line moves between cores when one thread writes it and another then uses it. So a thread causes
 * at most as many moves as it has writes, and as its rivals have accesses: the lesser of the two is
 * its pairs. Counting the same again for each written byte alone shows how many pairs would remain
 * if every byte had a line to itself. If most would, the sharing is true. Rivals are the threads
 * that use the line over the same stretch of time, and all is counted by weight.
 *
 * How many of the pairs really move the line, turns.c tells from the order of the samples.
 */
#include "analysis/sharing/contention.h"

#include <stdlib.h>

/* A line that is fetched in so many samples is fetched all the time, and not once in each phase. */
#define STEADY_FETCHES 3

/* A short turn passes for a conflict now and then. So few, among hits, are put down to chance. */
#define MIN_CREDIBLE_CONFLICTS 0.25

struct usage {
	__u64 weight;
	__u64 bytes[CACHE_LINE_BYTES]; /* the weight that covers each */
};

/* The weight of writes, or of HitM loads, that a rival's access can pair with. */
struct pairs {
	__u64 on_line;
	__u64 on_bytes;
};

/* One thread's part in a line. */
struct party {
	const struct thread *thread;
	__u64 arrival; /* the earliest that it may have come to the line */
	__u64 first_time;
	__u64 last_time;
	__u64 departure; /* when the thread ended */
	__u64 write_weight;
	struct usage own;
	struct usage rivals; /* of all the threads that it can contend with */
};

/* A party under one of its times, to be sorted by that. */
struct moment {
	__u64 time;
	struct party *party;
};

static int compare_by_thread(const void *left, const void *right)
{
	const struct touch *a = *(struct touch **)left, *b = *(struct touch **)right;

	return (a->thread->id > b->thread->id) - (a->thread->id < b->thread->id);
}

/* Without a size, only the first byte is certain. */
static unsigned int touch_end(const struct touch *touch)
{
	return MIN(touch_offset(touch) + MAX(touch->size, 1), CACHE_LINE_BYTES);
}

static void party_add(struct party *party, const struct touch *touch)
{
	/* Both estimate the same accesses, and sparse samples may leave either at zero. */
	__u64 weight = MAX(touch->weight, touch->detail_weight);

	party->first_time = MIN(party->first_time, touch->first_time);
	party->last_time = MAX(party->last_time, touch->last_time);
	/* Some PEBS samples are timed when they are collected, which can be after an exit. */
	party->departure = MAX(touch->thread->died, party->last_time);
	party->own.weight += weight;
	party->write_weight += touch->write_weight;
	for (unsigned int byte = touch_offset(touch); byte < touch_end(touch); byte++)
		party->own.bytes[byte] += weight;
}

static GArray *gather_parties(GPtrArray *touches)
{
	GArray *parties = g_array_new(FALSE, TRUE, sizeof(struct party));
	struct party *party = NULL;

	g_ptr_array_sort(touches, compare_by_thread);
	for (unsigned int i = 0; i < touches->len; i++) {
		const struct touch *touch = touches->pdata[i];

		if (!party || party->thread != touch->thread) {
			g_array_set_size(parties, parties->len + 1);
			party = &g_array_index(parties, struct party, parties->len - 1);
			party->thread = touch->thread;
			party->first_time = G_MAXUINT64;
		}
		party_add(party, touch);
	}
	return parties;
}

static int compare_moments(const void *left, const void *right)
{
	const struct moment *a = left, *b = right;

	return (a->time > b->time) - (a->time < b->time);
}

/* A moment for each party, in order of the time at @offset in it. Free them with g_free(). */
static struct moment *order_by(GArray *parties, size_t offset)
{
	struct moment *moments = g_new(struct moment, parties->len);

	for (unsigned int i = 0; i < parties->len; i++) {
		struct party *party = &g_array_index(parties, struct party, i);

		moments[i] = (struct moment){ G_STRUCT_MEMBER(__u64, party, offset), party };
	}
	qsort(moments, parties->len, sizeof(*moments), compare_moments);
	return moments;
}

/* The slack before a party's first sample stops at its birth, and at another party's departure. */
static void find_arrivals(GArray *parties, __u64 slack)
{
	g_autofree struct moment *firsts = order_by(parties, offsetof(struct party, first_time));
	g_autofree struct moment *departures = order_by(parties, offsetof(struct party, departure));
	unsigned int departed = 0;
	__u64 vacated = 0;

	for (unsigned int i = 0; i < parties->len; i++) {
		struct party *party = firsts[i].party;
		__u64 first = party->first_time;

		while (departed < parties->len && departures[departed].time < first)
			vacated = departures[departed++].time + 1;
		party->arrival = CLAMP(party->thread->born, first - MIN(first, slack), first);
		party->arrival = MAX(party->arrival, vacated);
	}
}

static void usage_add(struct usage *sum, const struct usage *part, int sign)
{
	sum->weight += sign * part->weight;
	for (unsigned int byte = 0; byte < CACHE_LINE_BYTES; byte++)
		sum->bytes[byte] += sign * part->bytes[byte];
}

/* A party's rivals are those that arrive by its last sample, less those done before it came. */
static void find_rivals(GArray *parties)
{
	g_autofree struct moment *arrivals = order_by(parties, offsetof(struct party, arrival));
	g_autofree struct moment *lasts = order_by(parties, offsetof(struct party, last_time));
	struct usage arrived = {}, done = {};

	for (unsigned int i = 0, next = 0; i < parties->len; i++) {
		while (next < parties->len && arrivals[next].time <= lasts[i].time)
			usage_add(&arrived, &arrivals[next++].party->own, 1);
		lasts[i].party->rivals = arrived;
		usage_add(&lasts[i].party->rivals, &lasts[i].party->own, -1);
	}
	for (unsigned int i = 0, next = 0; i < parties->len; i++) {
		while (next < parties->len && lasts[next].time < arrivals[i].time)
			usage_add(&done, &lasts[next++].party->own, 1);
		usage_add(&arrivals[i].party->rivals, &done, -1);
	}
}

/* How much of this @weight of @touch can still pair with a rival's use of the same bytes. */
static __u64 pair_up(const struct party *party, const struct touch *touch, __u64 weight,
		     __u64 *paired)
{
	__u64 *so_far = &paired[touch_offset(touch)];
	__u64 uses = 0;

	for (unsigned int byte = touch_offset(touch); byte < touch_end(touch); byte++)
		uses = MAX(uses, party->rivals.bytes[byte]);
	weight = MIN(weight, uses - MIN(uses, *so_far));
	*so_far += weight;
	return weight;
}

/* Adds to @writes, @hitm and the verdict's counts. The touches are in the parties' order. */
static void count_pairs(const GArray *parties, const GPtrArray *touches, struct verdict *verdict,
			struct pairs *writes, struct pairs *hitm)
{
	unsigned int next = 0;

	for (unsigned int i = 0; i < parties->len; i++) {
		const struct party *party = &g_array_index(parties, struct party, i);
		/* Its writes, and its HitM loads, on bytes that a rival uses; by offset. */
		__u64 paired_writes[CACHE_LINE_BYTES] = {}, paired_hitm[CACHE_LINE_BYTES] = {};

		writes->on_line += MIN(party->write_weight, party->rivals.weight);
		for (; next < touches->len; next++) {
			const struct touch *touch = touches->pdata[next];

			if (touch->thread != party->thread)
				break;
			verdict->samples += touch->samples;
			if (!party->rivals.weight)
				continue;
			verdict->hitm += touch->hitm;
			hitm->on_line += touch->hitm_weight;
			hitm->on_bytes += pair_up(party, touch, touch->hitm_weight, paired_hitm);
			writes->on_bytes += pair_up(party, touch, touch->write_weight,
						    paired_writes);
		}
	}
}

/* How long before its first sample a thread may have been using the line. */
static __u64 slack_of(const struct turns *turns, struct evidence evidence)
{
	if (!evidence.exact_times)
		return SLACK_NS;
	return turns->fetched.samples >= STEADY_FETCHES ? G_MAXUINT64 : 0;
}

/*
 * Where order says nothing, every pair counts that the samples around the changes of holder can
 * account for. Each of those can pair both as a write and with the write before it.
 */
static struct sum conflicts_of(const struct turns *turns, struct evidence evidence, __u64 pairs)
{
	__u64 weight = MIN(pairs, 2 * turns->contested.weight), mean;

	if (evidence.exact_times)
		return pairs ? turns->conflicts : (struct sum){};
	if (!weight)
		return (struct sum){};
	mean = MAX(turns->contested.weight / turns->contested.samples, 1);
	return (struct sum){ MAX(weight / mean, 1), weight };
}

static bool mostly_same_bytes(struct pairs pairs)
{
	return pairs.on_bytes > pairs.on_line / 2;
}

struct verdict contention_judge(GPtrArray *touches, const struct turns *turns,
				struct evidence evidence)
{
	g_autoptr(GArray) parties = gather_parties(touches);
	struct verdict verdict = { .threads = parties->len };
	struct pairs writes = {}, hitm = {};
	struct sum conflicts, proven = {};
	double credibility = turns_credibility(turns), transfers;

	if (!turns->moved)
		return verdict;
	find_arrivals(parties, slack_of(turns, evidence));
	find_rivals(parties);
	count_pairs(parties, touches, &verdict, &writes, &hitm);
	conflicts = conflicts_of(turns, evidence, writes.on_line);
	if ((double)conflicts.samples * credibility < MIN_CREDIBLE_CONFLICTS)
		conflicts = (struct sum){};
	if (evidence.hitm_is_write)
		proven = (struct sum){ verdict.hitm, hitm.on_line };

	/* HitM shows that the line was written but not where, so it is the last resort. */
	verdict.same_bytes = mostly_same_bytes(writes.on_line ? writes : hitm);
	verdict.conflicts = conflicts.samples;
	verdict.proofs = MAX(conflicts.samples, proven.samples);
	/* Conflicts and HitM estimate the same transfers, each from a part of them. */
	transfers = MAX((double)conflicts.weight * credibility, (double)proven.weight);
	verdict.score = (__u64)MIN(transfers, MAX_SCORE) + verdict.proofs;
	if (writes.on_line)
		verdict.score += turns->handovers;
	return verdict;
}
