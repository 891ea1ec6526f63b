// SPDX-License-Identifier: GPL-2.0
/*
 * A line moves between cores when one thread writes it and another then uses it. So a thread causes
 * at most as many moves as it has writes, and as the others have accesses: the lesser of the two is
 * its conflicts. Counting the same again for each written byte alone shows how many conflicts would
 * remain if every byte had a line to itself. If most would, the sharing is true.
 *
 * This needs neither HitM nor exact times, which many processors do not give.
 */
#include "contention.h"

/* One thread's part in a line. */
struct party {
	const struct thread *thread;
	__u64 first_time;
	__u64 last_time;
	__u64 samples;
	__u64 writes;
	__u64 uses[CACHE_LINE_BYTES]; /* samples that cover each byte */
	/* The same of all the threads that it can contend with. */
	__u64 rival_samples;
	__u64 rival_uses[CACHE_LINE_BYTES];
	/* Its writes, and its HitM loads, on bytes that a rival uses; by offset. */
	__u64 overlapping_writes[CACHE_LINE_BYTES];
	__u64 overlapping_hitm[CACHE_LINE_BYTES];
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
	party->first_time = MIN(party->first_time, touch->first_time);
	party->last_time = MAX(party->last_time, touch->last_time);
	party->samples += touch->samples;
	party->writes += touch->writes;
	for (unsigned int byte = touch_offset(touch); byte < touch_end(touch); byte++)
		party->uses[byte] += touch->samples;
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

/*
 * Data that is set up before a thread starts or read after it ends is handed over, not shared; so
 * is a stack that the next thread inherits.
 */
static bool used_during_life(const struct party *user, const struct party *other)
{
	/* Some PEBS samples are timed when they are collected, which can be after an exit. */
	return user->last_time >= other->thread->born &&
	       user->first_time <= MAX(other->thread->died, other->last_time);
}

static void find_rivals(struct party *party, const GArray *parties)
{
	for (unsigned int i = 0; i < parties->len; i++) {
		const struct party *other = &g_array_index(parties, struct party, i);

		if (other == party || !used_during_life(party, other) ||
		    !used_during_life(other, party))
			continue;
		party->rival_samples += other->samples;
		for (unsigned int byte = 0; byte < CACHE_LINE_BYTES; byte++)
			party->rival_uses[byte] += other->uses[byte];
	}
}

/* How many of @count samples like @touch can still pair with a rival's use of the same bytes. */
static __u64 pair_up(const struct party *party, const struct touch *touch, __u64 count,
		     __u64 *paired)
{
	__u64 *so_far = &paired[touch_offset(touch)];
	__u64 uses = 0;

	for (unsigned int byte = touch_offset(touch); byte < touch_end(touch); byte++)
		uses = MAX(uses, party->rival_uses[byte]);
	count = MIN(count, uses - MIN(uses, *so_far));
	*so_far += count;
	return count;
}

struct verdict contention_judge(GPtrArray *touches)
{
	g_autoptr(GArray) parties = gather_parties(touches);
	__u64 true_writes = 0, true_hitm = 0;
	struct verdict verdict = {};
	unsigned int next = 0;

	for (unsigned int i = 0; i < parties->len; i++) {
		struct party *party = &g_array_index(parties, struct party, i);

		find_rivals(party, parties);
		verdict.threads++;
		verdict.samples += party->samples;
		verdict.conflicts += MIN(party->writes, party->rival_samples);
		for (; next < touches->len; next++) {
			const struct touch *touch = touches->pdata[next];

			if (touch->thread != party->thread)
				break;
			verdict.hitm += party->rival_samples ? touch->hitm : 0;
			true_writes += pair_up(party, touch, touch->writes,
					       party->overlapping_writes);
			true_hitm += pair_up(party, touch, touch->hitm, party->overlapping_hitm);
		}
	}
	verdict.contended = verdict.conflicts || verdict.hitm;
	/* HitM shows that the line was written but not where, so it is the last resort. */
	verdict.same_bytes = verdict.conflicts ? 2 * true_writes > verdict.conflicts :
						 2 * true_hitm > verdict.hitm;
	return verdict;
}
