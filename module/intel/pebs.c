// SPDX-License-Identifier: GPL-2.0
/*
 * Sampling with PEBS. The core appends a record to a buffer at each sample, and raises an NMI only
 * when a batch is complete. A record names no task, so the buffer is also emptied whenever
 * the owner changes. Whatever holds for a whole batch is worked out once.
 */
#include <linux/math64.h>
#include <asm/apic.h>

#include "compat.h"
#include "intel/unit.h"
#include "pagewalk.h"

/* A measured weight is renewed once it is off by one part in so many. */
#define WEIGHT_PRECISION 64

/* What the records in the buffer have in common. */
struct batch {
	struct mm_struct *mm;
	u64 now;
	u64 now_tsc;
	u64 max_age; /* keeps a record from being dated before the one ahead of it */
};

/* @counters is a record's bitmap of the counters that it serves. */
static __always_inline unsigned int naming(const struct pebs_unit *unit, u64 counters)
{
	return unit->namings[counters % ARRAY_SIZE(unit->namings)];
}

static __always_inline const struct pebs_decoder *find_decoder(const struct pebs_unit *unit,
							       const u64 *record)
{
	return &unit->program.decoders[naming(unit, record[unit->program.layout.counters])];
}

/* Where records have no TSC, max_age is zero. */
static __always_inline u64 record_time(const struct pebs_unit *unit, struct batch *batch,
				       const u64 *record)
{
	u64 cycles = batch->now_tsc - record[unit->program.layout.tsc];

	batch->max_age = min(batch->max_age, mul_u64_u64_shr(cycles, unit->ns_per_cycle, 32));
	return batch->now - batch->max_age;
}

static __always_inline void look_up(struct mm_struct *mm, struct addrtrace_sample *sample)
{
	struct translation translation = pagewalk(mm, sample->vaddr);

	if (!translation.found)
		return;
	sample->paddr = translation.paddr;
	sample->page_shift = translation.page_shift;
	sample->flags |= ADDRTRACE_SAMPLE_HAS_PADDR | ADDRTRACE_SAMPLE_PADDR_LOOKUP;
}

/* A raw event's words mean what its user knows them to; a known event's undefined ones are junk. */
static noinline void write_raw(struct sampler *sampler, const u64 *record)
{
	const struct pebs_unit *unit = pebs_unit(sampler);
	const struct pebs_layout *layout = &unit->program.layout;
	const struct pebs_encoding *encoding = &find_decoder(unit, record)->encoding;
	bool is_raw = sampler->assignment->config.event == ADDRTRACE_EVENT_RAW;
	const u64 *memory = record + layout->memory;
	u64 source = is_raw || encoding->code_mask ? memory[MEMORY_SOURCE] : 0;
	u64 latency = is_raw || encoding->latency_mask ? memory[MEMORY_LATENCY] : 0;

	/* The high bits are reserved, and must not pass for a kernel address. */
	stream_write_raw(sampler->stream, lower_32_bits(record[layout->counters]),
			 lower_32_bits(source), latency & GENMASK_ULL(47, 0),
			 layout->tsc ? record[layout->tsc] : 0);
}

static __always_inline void take_record(struct sampler *sampler, struct stream *stream,
					struct batch *batch, const u64 *record)
{
	const struct pebs_unit *unit = pebs_unit(sampler);
	struct addrtrace_sample sample = pebs_decode(&unit->program.layout,
						     find_decoder(unit, record), record);

	/* What an event that has no address leaves in its place. */
	if (unlikely(!sample.vaddr)) {
		stream->books.invalid++;
		return;
	}
	if (unlikely(!filter_keeps_access(&stream->filter, &sample) ||
		     !filter_keeps_addresses(&stream->filter, &sample))) {
		stream->books.filtered++;
		return;
	}
	if (sampler->flags & ADDRTRACE_FLAG_PHYS)
		look_up(batch->mm, &sample);
	sample.time = record_time(unit, batch, record);
	if (sampler_write(sampler, stream, &sample))
		write_raw(sampler, record);
}

static struct batch begin_batch(struct sampler *sampler)
{
	u64 last_time = sampler->stream->clock;
	struct batch batch = {
		.mm = current == sampler->owner.task ? current->mm : NULL,
		.now = stream_now(sampler->stream),
		.now_tsc = rdtsc_ordered(),
	};

	if (pebs_unit(sampler)->program.layout.tsc)
		batch.max_age = batch.now - last_time;
	return batch;
}

static noinline void take_records(struct sampler *sampler, const u64 *record, size_t count)
{
	unsigned int words = pebs_unit(sampler)->program.layout.words;
	const u64 *end = record + count * words;
	struct stream *stream = sampler->stream;
	struct batch batch = begin_batch(sampler);

	for (; record < end; record += words)
		take_record(sampler, stream, &batch, record);
	/* If the buffer was full, the gap began with its last record, and not now. */
	stream->clock = record_time(pebs_unit(sampler), &batch, end - words);
	stream_publish(stream);
}

/* Another precise event, even one that has come and gone, changes the size of adaptive records. */
static bool holds_our_records(const struct pebs_unit *unit, const u64 *records, u64 bytes)
{
	const struct pebs_layout *layout = &unit->program.layout;
	const struct debug_store *store = unit->store;
	u64 size = pebs_record_size(unit);

	if (bytes > store->pebs_absolute_maximum - store->pebs_buffer_base || bytes % size)
		return false;
	return !layout->adaptive || !bytes ||
	       (records[0] >> ADAPTIVE_SIZE_SHIFT == size &&
		records[(bytes - size) / sizeof(u64)] >> ADAPTIVE_SIZE_SHIFT == size);
}

/* Load latency follows a share of the loads that depends on the core and on the code. */
static void weigh_tracked_loads(struct sampler *sampler, const u32 *records)
{
	struct pebs_unit *unit = pebs_unit(sampler);
	unsigned int all = unit->program.load_counter, some = unit->program.latency_counter;
	u64 weight;

	pebs_tracking_add(&unit->tracking, (u64)records[all] * unit->counters[all].intervals.length,
			  (u64)records[some] * unit->counters[some].intervals.length,
			  unit->counters[some].intervals.mean);
	if (!records[some])
		return;
	weight = pebs_tracking_weight(&unit->tracking, sampler->plan.period);
	if (max(weight, sampler->detail_weight) - min(weight, sampler->detail_weight) >
	    weight / WEIGHT_PRECISION)
		sampler_set_weights(sampler,
				    unit->program.weighing == WEIGH_SAMPLES ? weight :
									      sampler->weight,
				    weight);
}

/* Before the records are written, since they decide on their own weight. */
static void count_records(struct sampler *sampler, const u64 *record, size_t count)
{
	struct pebs_unit *unit = pebs_unit(sampler);
	const struct pebs_layout *layout = &unit->program.layout;
	u32 by_naming[NAMINGS] = {}, records[PEBS_MAX_COUNTERS] = {};
	const u64 *word = record + layout->counters, *end = word + count * layout->words;
	unsigned int i, j;

	for (; word < end; word += layout->words)
		by_naming[naming(unit, *word)]++;
	for (i = 0; i < unit->program.counters; i++)
		for (j = BIT(i); j < BIT(unit->program.counters); j = (j + 1) | BIT(i))
			records[i] += by_naming[j];
	if (unit->program.weighing != WEIGH_NOTHING)
		weigh_tracked_loads(sampler, records);
	for (i = 0; i < unit->program.counters; i++)
		pebs_advance_counter(unit, &unit->counters[i], records[i]);
}

/* A counter that overflows into a full buffer is not reloaded. */
static void restart_after_overflow(struct sampler *sampler)
{
	struct pebs_unit *unit = pebs_unit(sampler);

	sampler_note_gap(sampler, ADDRTRACE_LOST_HARDWARE_FULL);
	pebs_stop_counters(unit);
	pebs_restart_counters(unit);
	if (unit->running)
		pebs_start_counters(unit);
}

/* No record may be written meanwhile. Returns false if the buffer is no longer ours alone. */
static bool drain(struct sampler *sampler)
{
	struct pebs_unit *unit = pebs_unit(sampler);
	struct debug_store *store = unit->store;
	const u64 *records = (const u64 *)store->pebs_buffer_base;
	u64 size = pebs_record_size(unit);
	u64 index = READ_ONCE(store->pebs_index);
	u64 bytes = index - store->pebs_buffer_base;

	if (unlikely(!pebs_is_ours(unit) || !holds_our_records(unit, records, bytes))) {
		sampler_unit_lost(sampler);
		return false;
	}
	sampler->stream->books.taken += bytes / size;
	if (unlikely(!sampler->enabled)) {
		sampler->stream->books.filtered += bytes / size;
	} else if (bytes) {
		count_records(sampler, records, bytes / size);
		take_records(sampler, records, bytes / size);
	}
	WRITE_ONCE(store->pebs_index, store->pebs_buffer_base);
	/* perf lowers the threshold to one record whenever it reschedules a lease. */
	WRITE_ONCE(store->pebs_interrupt_threshold, unit->threshold);
	if (unlikely(index + size > store->pebs_absolute_maximum))
		restart_after_overflow(sampler);
	return true;
}

/* While a KVM guest has the PMU to itself, the interrupt is no NMI and perf's handler is idle. */
static bool guest_owns_pmu(void)
{
	return IS_ENABLED(CONFIG_PERF_GUEST_MEDIATED_PMU) &&
	       (apic->read(APIC_LVTPC) & APIC_MODE_MASK) != APIC_DM_NMI;
}

/*
 * perf's handler runs right after this one, on every NMI, and would throw our records away if it
 * found the threshold bit. So stop the counters before reading the status, and clear that one bit.
 * perf then serves the watchdog, starts the counters again and unmasks the interrupt.
 */
static bool pebs_interrupt(struct sampler *sampler, bool may_collect)
{
	if (unlikely(sampler->halted & ADDRTRACE_HALTED_UNAVAILABLE) || guest_owns_pmu())
		return false;
	native_wrmsrq(MSR_CORE_PERF_GLOBAL_CTRL, 0);
	if (!(native_rdmsrq(MSR_CORE_PERF_GLOBAL_STATUS) & GLOBAL_STATUS_BUFFER_OVF))
		return false;
	if (may_collect && !drain(sampler))
		return false;
	native_wrmsrq(MSR_CORE_PERF_GLOBAL_OVF_CTRL, GLOBAL_STATUS_BUFFER_OVF);
	return true;
}

static void start(struct pebs_unit *unit)
{
	unit->running = true;
	pebs_start_counters(unit);
}

/* Whatever came into the buffer while our counters stood still is not the new owner's. */
static void pebs_enable(struct sampler *sampler)
{
	if (drain(sampler))
		start(pebs_unit(sampler));
}

/* Outside the NMI the threshold bit stays set, so that an interrupt under way is still claimed. */
static void pebs_disable(struct sampler *sampler)
{
	struct pebs_unit *unit = pebs_unit(sampler);

	unit->running = false;
	pebs_stop_counters(unit);
	drain(sampler);
}

/* Counters that see user space only are as good as stopped while we run. */
static void pebs_collect(struct sampler *sampler)
{
	struct pebs_unit *unit = pebs_unit(sampler);

	if (!unit->running || !(sampler->flags & ADDRTRACE_FLAG_KERNEL)) {
		drain(sampler);
		return;
	}
	pebs_disable(sampler);
	start(unit);
}

static void pebs_set_period(struct sampler *sampler, u32 period)
{
	struct pebs_unit *unit = pebs_unit(sampler);

	/* The counters may be somebody else's by now. The next drain will end the session. */
	if (!pebs_is_ours(unit))
		return;
	pebs_stop_counters(unit);
	pebs_rescale_counters(unit, period);
	if (unit->running)
		pebs_start_counters(unit);
}

const struct backend pebs_backend = {
	.unit_size = sizeof(struct pebs_unit),
	.read_facts = pebs_read_facts,
	.plan = pebs_plan,
	.kernel_is_ready = pebs_kernel_is_ready,
	.acquire = pebs_acquire,
	.release = pebs_release,
	.enable = pebs_enable,
	.disable = pebs_disable,
	.collect = pebs_collect,
	.interrupt = pebs_interrupt,
	.set_period = pebs_set_period,
};
