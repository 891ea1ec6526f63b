// SPDX-License-Identifier: GPL-2.0
/*
 * From a batch of PEBS records to samples in the stream. This loop is most of what a sample costs,
 * so whatever holds for a whole batch, or for all records of a kind, is worked out once.
 */
#include <linux/math64.h>

#include "compat.h"
#include "pmu/intel/unit.h"
#include "pmu/pagewalk.h"

/* Reading the clock takes far less than this. */
#define MAX_CLOCK_CYCLES 8192

/* What the records in the buffer have in common. */
struct batch {
	struct pebs_layout layout;
	struct mm_struct *mm;
	u64 now;
	u64 now_tsc;
	u64 max_age; /* keeps a record from being dated before the one ahead of it */
};

static __always_inline unsigned int find_counter_set(const struct pebs_unit *unit,
						     const struct pebs_layout *layout,
						     const u64 *record)
{
	return unit->counter_sets[record[layout->counters] % ARRAY_SIZE(unit->counter_sets)];
}

/*
 * Whatever time passes between reading the two clocks shifts every record of the batch, and a heap
 * block may live for less than one cache miss. So the clock is read again, now that its code and
 * data are in the cache, between two readings of the TSC. If the CPU was taken away meanwhile, the
 * middle of those means nothing, and the later one keeps a record from being dated after its time.
 */
static __always_inline void read_both_clocks(struct stream *stream, struct batch *batch)
{
	u64 before = rdtsc_ordered(), after;

	batch->now = at_stream_now(stream);
	after = rdtsc_ordered();
	batch->now_tsc = after - min_t(u64, after - before, MAX_CLOCK_CYCLES) / 2;
}

/* Where records have no TSC, max_age is zero. */
static __always_inline u64 record_time(const struct pebs_unit *unit, struct batch *batch,
				       const u64 *record)
{
	u64 cycles = batch->now_tsc - record[batch->layout.tsc];

	batch->max_age = min(batch->max_age, mul_u64_u64_shr(cycles, unit->ns_per_cycle, 32));
	return batch->now - batch->max_age;
}

static __always_inline void look_up(struct mm_struct *mm, struct addrtrace_sample *sample)
{
	struct translation translation = at_pagewalk(mm, sample->vaddr);

	if (!translation.found)
		return;
	sample->paddr = translation.paddr;
	sample->page_shift = translation.page_shift;
	sample->flags |= ADDRTRACE_SAMPLE_HAS_PADDR | ADDRTRACE_SAMPLE_PADDR_LOOKUP;
}

/* A raw event gets every word, for its user to interpret. Others get zero for undefined words. */
static noinline void write_raw(struct sampler *sampler, const u64 *record)
{
	const struct pebs_unit *unit = at_pebs_unit(sampler);
	const struct pebs_layout *layout = &unit->program.layout;
	const struct pebs_encoding *encoding =
		&unit->program.decoders[find_counter_set(unit, layout, record)].encoding;
	bool is_raw = sampler->common->config.event == ADDRTRACE_EVENT_RAW;
	const u64 *memory = record + layout->memory;
	u64 source = is_raw || encoding->code_mask ? memory[MEMORY_SOURCE] : 0;
	u64 latency = is_raw || encoding->latency_mask ? memory[MEMORY_LATENCY] : 0;

	/* The high bits are reserved, and must not pass for a kernel address. */
	at_stream_write_raw(sampler->stream, lower_32_bits(record[layout->counters]),
			    lower_32_bits(source), latency & GENMASK_ULL(47, 0),
			    layout->tsc ? record[layout->tsc] : 0);
}

/*
 * Returns the first word of the record's sample, from its type to its latency, or zero if the
 * session does not keep such an access. For a plain event that word depends on nothing but the
 * lowest bit of the source, so it is left in @known for the next record.
 */
static noinline u64 decode_access(struct sampler *sampler, unsigned int set, const u64 *record,
				  u64 *known)
{
	const struct pebs_program *program = &at_pebs_unit(sampler)->program;
	const struct pebs_decoder *decoder = &program->decoders[set];
	struct addrtrace_sample sample = at_pebs_decode(&program->layout, decoder, record);
	u64 access;

	if (!at_filter_keeps_access(&sampler->stream->filter, &sample))
		return 0;
	memcpy(&access, &sample, sizeof(access));
	if (decoder->encoding.code_mask <= 1 &&
	    !(sample.flags & (ADDRTRACE_SAMPLE_HAS_LATENCY | ADDRTRACE_SAMPLE_HAS_LOCKED)))
		*known = access;
	return access;
}

static __always_inline void take_record(struct sampler *sampler, struct stream *stream,
					struct batch *batch, const u64 *record, u32 flags)
{
	struct pebs_unit *unit = at_pebs_unit(sampler);
	const u64 *memory = record + batch->layout.memory;
	unsigned int set = find_counter_set(unit, &batch->layout, record);
	u64 *known = &unit->accesses[set][memory[MEMORY_SOURCE] & 1];
	u64 access = likely(*known) ? *known : decode_access(sampler, set, record, known);
	struct addrtrace_sample *slot,
		sample = { .ip = record[batch->layout.ip], .vaddr = memory[MEMORY_ADDRESS] };

	unit->records[set]++;
	/* The core writes zero if the event has no data address. */
	if (unlikely(!sample.vaddr)) {
		stream->books.invalid++;
		return;
	}
	if (unlikely(!access || !at_filter_keeps_addresses(&stream->filter, &sample))) {
		stream->books.filtered++;
		return;
	}
	sample.time = record_time(unit, batch, record);
	if (!at_stream_admit(stream, sample.time))
		return;
	slot = at_stream_slot(stream);
	memcpy(slot, &access, sizeof(access));
	slot->time = sample.time;
	slot->ip = sample.ip;
	slot->vaddr = sample.vaddr;
	slot->paddr = 0;
	at_sampler_fill_ids(sampler, slot);
	if (flags & ADDRTRACE_FLAG_PHYS)
		look_up(batch->mm, slot);
	if (flags & ADDRTRACE_FLAG_RAW)
		write_raw(sampler, record);
}

static __always_inline void take_batch(struct sampler *sampler, const u64 *record, size_t count,
				       struct pebs_layout layout, u32 flags)
{
	const u64 *end = record + count * layout.words;
	struct stream *stream = sampler->stream;
	u64 last_time = stream->clock;
	struct batch batch = {
		.layout = layout,
		.mm = current == sampler->owner.task ? current->mm : NULL,
		.now = at_stream_now(stream),
	};

	if (layout.tsc)
		read_both_clocks(stream, &batch);
	batch.max_age = layout.tsc ? batch.now - last_time : 0;
	for (; record < end; record += layout.words)
		take_record(sampler, stream, &batch, record, flags);
	/* If the buffer was full, the gap began with its last record, and not now. */
	stream->clock = record_time(at_pebs_unit(sampler), &batch, end - layout.words);
	at_stream_publish(stream);
}

static u32 count_records_of(const struct pebs_unit *unit, unsigned int counter, const u64 *record,
			    size_t count)
{
	const struct pebs_layout *layout = &unit->program.layout;
	u64 bit = unit->counters[counter].bit;
	u32 records = 0;

	for (record += layout->counters; count--; record += layout->words)
		records += !!(*record & bit);
	return records;
}

/* Weights are given as for the plan's period, so a longer one is taken out of the count. */
static void weigh_tracked_loads(struct sampler *sampler, const u64 *records, size_t count)
{
	struct pebs_unit *unit = at_pebs_unit(sampler);
	const struct pebs_program *program = &unit->program;
	u32 tracked = count_records_of(unit, program->latency_counter, records, count);
	u64 loads = (u64)count_records_of(unit, program->load_counter, records, count) *
		    unit->counters[program->load_counter].intervals.length;
	u64 weight = at_pebs_tracking_weigh(&unit->tracking, loads >> sampler->period_shift,
					    tracked, sampler->plan.period);

	if (tracked)
		at_sampler_set_weights(sampler,
				       program->weighing == WEIGH_SAMPLES ? weight :
									    sampler->weight,
				       weight);
}

/* @count is not zero. The usual case has a copy of the loop with its layout and flags built in. */
void at_pebs_take_records(struct sampler *sampler, const u64 *records, size_t count)
{
	struct pebs_unit *unit = at_pebs_unit(sampler);

	if (unit->program.weighing != WEIGH_NOTHING)
		weigh_tracked_loads(sampler, records, count);
	if (unit->program.layout.adaptive &&
	    !(sampler->flags & (ADDRTRACE_FLAG_PHYS | ADDRTRACE_FLAG_RAW)))
		take_batch(sampler, records, count, (struct pebs_layout)PEBS_ADAPTIVE_LAYOUT, 0);
	else
		take_batch(sampler, records, count, unit->program.layout, sampler->flags);
	at_pebs_advance_counters(unit);
}
