// SPDX-License-Identifier: GPL-2.0
#include "base/coverage.h"

#include "base/books.h"
#include "base/words.h"

/* A CPU that is offline, or has ended, runs nothing that could be missed. */
static enum gap gap_of_state(const struct addrtrace_state *state)
{
	if (state->halted & (ADDRTRACE_HALTED_OFFLINE | ADDRTRACE_HALTED_ENDED))
		return GAP_NONE;
	if (state->halted & ADDRTRACE_HALTED_UNAVAILABLE)
		return GAP_LOST;
	if (state->halted & (ADDRTRACE_HALTED_PAUSED | ADDRTRACE_HALTED_SUSPENDED))
		return GAP_PAUSED;
	return state->halted & ADDRTRACE_HALTED_THROTTLED ? GAP_THROTTLED : GAP_NONE;
}

static bool ring_thins(const struct stream_notes *notes)
{
	return notes->thinning_causes & ADDRTRACE_WEIGHT_RING;
}

static bool is_stall(const struct addrtrace_lost *lost)
{
	return lost->causes & ~ADDRTRACE_LOST_RING_FULL;
}

/*
 * While a ring is full, losses of several causes share one record. A full hardware buffer adds
 * nothing to its count. perf does, by an unknown part, so the ring is blamed for none of it.
 */
static bool ring_is_to_blame(const struct addrtrace_lost *lost)
{
	return lost->causes & ADDRTRACE_LOST_RING_FULL && !(lost->causes & ADDRTRACE_LOST_TO_PERF);
}

void stream_notes_count_loss(struct stream_notes *notes, const struct addrtrace_lost *lost)
{
	if (!ring_is_to_blame(lost))
		notes->lost_before_ring += lost->count;
}

static void add_loss(struct stream_notes *notes, const struct addrtrace_lost *lost)
{
	notes->loss_causes |= lost->causes;
	notes->stalls += is_stall(lost);
	stream_notes_count_loss(notes, lost);
}

static void add_state(struct stream_notes *notes, const struct addrtrace_state *state)
{
	if (gap_of_state(&notes->state) == GAP_THROTTLED && state->time > notes->state.time)
		notes->halted_ns += state->time - notes->state.time;
	notes->unavailable |= state->halted & ADDRTRACE_HALTED_UNAVAILABLE;
	notes->state = *state;
}

void stream_notes_add(struct stream_notes *notes, const union addrtrace_record *record)
{
	if (record->type == ADDRTRACE_RECORD_WEIGHT)
		notes->thinning_causes |= record->weight.causes;
	else if (record->type == ADDRTRACE_RECORD_LOST)
		add_loss(notes, &record->lost);
	else if (record->type == ADDRTRACE_RECORD_STATE)
		add_state(notes, &record->state);
}

enum gap stream_notes_gap(const struct stream_notes *notes, const union addrtrace_record *record)
{
	switch (record->type) {
	case ADDRTRACE_RECORD_LOST:
		if (ring_thins(notes) && ring_is_to_blame(&record->lost) &&
		    !is_stall(&record->lost))
			return GAP_THINNED;
		return GAP_LOST;
	case ADDRTRACE_RECORD_STATE:
		return gap_of_state(&record->state);
	case ADDRTRACE_RECORD_WEIGHT:
		return record->weight.causes ? GAP_THINNED : GAP_NONE;
	default:
		return GAP_NONE;
	}
}

static void cover_losses(struct coverage *coverage, const struct stream_notes *notes, __u64 lost)
{
	__u64 lost_to_ring = lost - MIN(notes->lost_before_ring, lost);

	coverage->loss_causes |= notes->loss_causes;
	coverage->stalls += notes->stalls;
	if (ring_thins(notes))
		coverage->thinned_samples += lost_to_ring;
	else if (notes->loss_causes & ADDRTRACE_LOST_RING_FULL)
		coverage->overflowed_samples += lost_to_ring;
}

/*
 * The running total in STATE stays right when a full ring swallows some records, but it counts
 * halts and thinning together. So the halts are timed by the records only if there was thinning.
 */
static void cover_throttling(struct coverage *coverage, const struct stream_notes *notes)
{
	__u64 throttled_ns = notes->state.throttled_ns, halted_ns = throttled_ns;

	if (notes->thinning_causes & ADDRTRACE_WEIGHT_BUDGET)
		halted_ns = MIN(notes->halted_ns, throttled_ns);
	coverage->throttled_ns = MAX(coverage->throttled_ns, throttled_ns);
	coverage->halted_ns = MAX(coverage->halted_ns, halted_ns);
	coverage->thinned_ns = MAX(coverage->thinned_ns, throttled_ns - halted_ns);
}

/* stopped_ns also counts time without a unit, so only a CPU that always had one shows pauses. */
static void cover_stops(struct coverage *coverage, unsigned int cpu,
			const struct stream_notes *notes)
{
	if (notes->unavailable) {
		cpus_add(&coverage->unavailable, cpu);
		return;
	}
	if (!coverage->nr_available++)
		coverage->paused_ns = coverage->duration;
	coverage->paused_ns = MIN(coverage->paused_ns, notes->state.stopped_ns);
}

void coverage_add(struct coverage *coverage, unsigned int cpu, const struct stream_notes *notes,
		  const struct addrtrace_books *books)
{
	books_add(&coverage->books, books);
	cover_losses(coverage, notes, books->lost);
	cover_throttling(coverage, notes);
	cover_stops(coverage, cpu, notes);
	if (notes->state.halted & ADDRTRACE_HALTED_ENDED &&
	    coverage->end != ADDRTRACE_END_UNIT_LOST)
		coverage->end = notes->state.end;
}

double coverage_percent(const struct coverage *coverage, __u64 samples)
{
	return percent(samples, coverage->books.lost + coverage->books.written);
}

bool coverage_misses_accesses(const struct coverage *coverage)
{
	return coverage->books.lost > coverage->thinned_samples || coverage->halted_ns ||
	       coverage->stalls || cpus_count(&coverage->unavailable);
}
