// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>

#include "base/books.h"
#include "clock.h"
#include "walk.h"

#define CALIBRATION_NS 50000
#define EXACT_NS       1000000
#define COLLECTED_NS   1000000000

static G_GNUC_NORETURN G_GNUC_PRINTF(4, 5) void fault(const struct walk *walk,
						      const struct truth *truth,
						      const struct addrtrace_sample *sample,
						      const char *format, ...)
{
	va_list arguments;

	fprintf(stderr, "CPU %u, after %llu samples: ", walk->stream->start.cpu, walk->written);
	va_start(arguments, format);
	vfprintf(stderr, format, arguments);
	va_end(arguments);
	fputc('\n', stderr);
	if (sample)
		fprintf(stderr,
			"trace: task %u/%u ip %#llx vaddr %#llx paddr %#llx size %u level %u "
			"latency %u page shift %u flags %#x time %llu\n",
			sample->pid, sample->tid, sample->ip, sample->vaddr, sample->paddr,
			sample->size, sample->level, sample->latency, sample->page_shift,
			sample->flags, sample->time);
	if (truth)
		fprintf(stderr, "log: line %u, time %lld\n", truth->line,
			clock_from_tsc(truth->tsc));
	exit(EXIT_FAILURE);
}

static void check_gap(const struct walk *walk, const struct truth *truth)
{
	if (!(walk->announced_causes & ADDRTRACE_LOST_HARDWARE_FULL))
		fault(walk, truth, NULL, "a full hardware buffer went unreported");
	if ((walk->stream->start.fields & ADDRTRACE_FIELD_EXACT_TIME) &&
	    clock_from_tsc(truth->tsc) < (__s64)walk->announced_since - CALIBRATION_NS)
		fault(walk, truth, NULL, "a gap began before its LOST record says");
}

/* Enters the next line in the books that the stream should close with. */
static enum duty take_line(struct walk *walk, const struct truth *truth)
{
	const struct addrtrace_start *start = &walk->stream->start;
	enum duty duty = expected_duty(walk->stream, truth);

	/* The lease is a perf event, and can take a sample of its own before it is parked. */
	if (!walk->taken && clock_from_tsc(truth->tsc) < (__s64)start->time - CALIBRATION_NS)
		return MUST_OMIT;
	if (truth->stranger)
		fault(walk, truth, NULL, "the unit ran for a task that is not a target");
	if (truth->fate == FATE_DROPPED) {
		check_gap(walk, truth);
		walk->tally->gaps++;
		return MUST_OMIT;
	}
	/* Stopping the unit can erase a sample of the very code that stops it. */
	if (truth->fate == FATE_ERASED) {
		if (truth->user)
			fault(walk, truth, NULL, "a sample was erased unread");
		return MUST_OMIT;
	}

	walk->taken++;
	walk->most_invalid += truth->op && !has_addresses(truth);
	walk->least_invalid += duty == MUST_CALL_INVALID;
	if (duty == MUST_OMIT && start->unit == ADDRTRACE_UNIT_EVENTS &&
	    !is_kernel_address(truth->ip | truth->vaddr) && !walk->stream->range.type)
		fault(walk, truth, NULL,
		      "the unit counts another event than the weight stands for");
	return duty == MUST_CALL_INVALID ? MUST_OMIT : duty;
}

/*
 * Passes over exactly as many lines as LOST records have announced, and returns the one that
 * @sample must be. Without a sample, passes over all that are left.
 */
static const struct truth *find_line(struct walk *walk, const struct addrtrace_sample *sample)
{
	__u64 required = 0, optional = 0;

	while (walk->next < walk->end) {
		const struct truth *truth = walk->next++;
		enum duty duty = take_line(walk, truth);

		if (duty == MUST_OMIT)
			continue;
		if (sample && required + optional >= walk->announced_lost &&
		    !wrong_field(&walk->stream->start, truth, sample))
			return truth;
		if (duty == MAY_KEEP) {
			optional++;
		} else if (required++ == walk->announced_lost) {
			if (!sample)
				fault(walk, truth, NULL,
				      "a sample is missing from the stream's end");
			fault(walk, truth, sample, "wrong %s",
			      wrong_field(&walk->stream->start, truth, sample));
		}
	}
	if (sample)
		fault(walk, NULL, sample, "the hardware took no such sample");
	if (required + optional < walk->announced_lost)
		fault(walk, NULL, NULL, "more samples are called lost than were taken");
	return NULL;
}

/* A switch belongs to the incoming task from its tracepoint on, a little before "current" moves. */
static void check_task(struct walk *walk, const struct truth *truth,
		       const struct addrtrace_sample *sample)
{
	if (sample->pid == truth->pid && sample->tid == truth->tid)
		return;
	if (truth->user)
		fault(walk, truth, sample, "wrong task");
	walk->tally->switching++;
}

static void check_lookup(struct walk *walk, const struct truth *truth,
			 const struct addrtrace_sample *sample)
{
	bool found = sample->flags & ADDRTRACE_SAMPLE_HAS_PADDR;
	bool in_kernel = is_kernel_address(truth->vaddr);

	/* Only the kernel's linear map is translated, and a leaked address was never accessed. */
	if (in_kernel && (!found || truth->user))
		return;
	if (found && sample->paddr == truth->paddr &&
	    (sample->page_shift == truth->page_shift || (in_kernel && !sample->page_shift)))
		return;
	if (!walk->remapping)
		fault(walk, truth, sample, "wrong looked-up paddr or page size");
	walk->tally->paddr_stale += found;
	walk->tally->paddr_absent += !found;
}

/*
 * The host may stall the guest anywhere, so only the order of events is checked for each sample.
 * IBS cannot take another before this one is dated, and PEBS dates by the record's own TSC.
 */
static void check_time(struct walk *walk, const struct truth *truth,
		       const struct addrtrace_sample *sample)
{
	const struct addrtrace_start *start = &walk->stream->start;
	__s64 delay = sample->time - clock_from_tsc(truth->tsc);
	bool is_exact = start->fields & ADDRTRACE_FIELD_EXACT_TIME;

	if (truth->told & TOLD_TSC ? delay > CALIBRATION_NS : delay < -CALIBRATION_NS)
		fault(walk, truth, sample, "wrong time");
	if (start->backend == ADDRTRACE_BACKEND_IBS && walk->next < walk->end &&
	    (__s64)sample->time > clock_from_tsc(walk->next->tsc) + CALIBRATION_NS)
		fault(walk, truth, sample, "dated after the next sample");
	walk->tally->punctual += llabs(delay) <= (is_exact ? EXACT_NS : COLLECTED_NS);
}

static void walk_sample(struct walk *walk, const struct addrtrace_sample *sample)
{
	const struct addrtrace_start *start = &walk->stream->start;
	const struct truth *truth = find_line(walk, sample);

	if (walk->halted)
		fault(walk, truth, sample, "a sample while the stream is halted");
	check_task(walk, truth, sample);
	check_time(walk, truth, sample);
	if (is_looked_up(start))
		check_lookup(walk, truth, sample);

	walk->awaiting_raw = start->flags & ADDRTRACE_FLAG_RAW ? truth : NULL;
	walk->announced_lost = 0;
	walk->announced_causes = 0;
	walk->written++;
	walk->tally->matched++;
	walk->tally->kernel += !truth->user;
	walk->tally->hitm += !!(sample->flags & ADDRTRACE_SAMPLE_HITM);
	walk->tally->remote += !!(sample->flags & ADDRTRACE_SAMPLE_REMOTE);
}

static void walk_raw(struct walk *walk, const struct addrtrace_raw *raw)
{
	const char *wrong = wrong_raw_word(&walk->stream->start, walk->awaiting_raw, raw);

	if (wrong || raw->time != walk->time)
		fault(walk, walk->awaiting_raw, NULL, "wrong %s in the RAW record",
		      wrong ?: "time");
	walk->awaiting_raw = NULL;
}

void walk_record(struct walk *walk, const union addrtrace_record *record)
{
	bool is_raw = record->type == ADDRTRACE_RECORD_RAW;

	if (is_raw != !!walk->awaiting_raw)
		fault(walk, walk->awaiting_raw, NULL, "a RAW record is missing or out of place");
	if (record->type == ADDRTRACE_RECORD_TOTALS)
		return;
	if (record->sample.time < walk->time)
		fault(walk, NULL, NULL, "a record of type %u goes back %llu ns", record->type,
		      walk->time - record->sample.time);

	switch (record->type) {
	case ADDRTRACE_RECORD_SAMPLE:
		walk_sample(walk, &record->sample);
		break;
	case ADDRTRACE_RECORD_RAW:
		walk_raw(walk, &record->raw);
		break;
	case ADDRTRACE_RECORD_LOST:
		if (!record->lost.causes || record->lost.until < record->lost.time)
			fault(walk, NULL, NULL, "a LOST record makes no sense");
		if (!walk->announced_causes)
			walk->announced_since = record->lost.time;
		walk->announced_lost += record->lost.count;
		walk->announced_causes |= record->lost.causes;
		walk->lost += record->lost.count;
		break;
	case ADDRTRACE_RECORD_STATE:
		walk->halted = record->state.halted;
		walk->tally->halts += walk->halted && !(walk->halted & ADDRTRACE_HALTED_ENDED);
		break;
	case ADDRTRACE_RECORD_WEIGHT:
		if (MIN(record->weight.weight, record->weight.detail_weight) <
		    walk->stream->start.weight)
			fault(walk, NULL, NULL, "a sample weighs less than the period");
		break;
	case ADDRTRACE_RECORD_START:
	case ADDRTRACE_RECORD_RANGE:
		break;
	default:
		fault(walk, NULL, NULL, "a record of unknown type %u", record->type);
	}
	walk->time = record->sample.time;
}

static void check_total(const struct walk *walk, const char *name, __u64 total, __u64 least,
			__u64 most)
{
	if (total < least || total > most)
		fault(walk, NULL, NULL, "the books say %llu %s; the truth is %llu to %llu", total,
		      name, least, most);
}

void walk_finish(struct walk *walk)
{
	const struct addrtrace_books *books = &walk->stream->books;

	find_line(walk, NULL);
	if (!walk->stream->has_totals || !books_balance(books))
		fault(walk, NULL, NULL, "the books are missing or do not balance");
	check_total(walk, "taken", books->taken, walk->taken, walk->taken);
	check_total(walk, "written", books->written, walk->written, walk->written);
	check_total(walk, "invalid", books->invalid, walk->least_invalid, walk->most_invalid);
	check_total(walk, "lost", books->lost, walk->lost, walk->lost);
	walk->tally->lost += books->lost;
	walk->tally->invalid += books->invalid;
}
