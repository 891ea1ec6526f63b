// SPDX-License-Identifier: GPL-2.0
#include "expect.h"
#include "base/enums.h"

#define SAMPLE(name) ADDRTRACE_SAMPLE_##name
#define LEVEL(name)  (1U << ADDRTRACE_LEVEL_##name)

#define PAST_L2	    (LEVEL(L1_MISS) | LEVEL(L2_MISS))
#define PAST_L3	    (PAST_L2 | LEVEL(L3_MISS))
#define KNOWN_FLAGS (SAMPLE(DETAIL) * 2 - 1)

#define TOLD_DETAILS (TOLD_LEVEL | TOLD_LATENCY | TOLD_TLB | TOLD_HITM | TOLD_LOCKED)

#define IBS_CTL_VALID	 (1ULL << 18)
#define IBS_LATENCY_FROM 32

/* The levels that name a true level, and those that only say how far the access got. */
static const struct {
	__u32 exact;
	__u32 vague;
} levels[] = {
	[TRUE_L1] = { LEVEL(L1), 0 },
	[TRUE_L2] = { LEVEL(L2), LEVEL(L1_MISS) | LEVEL(LFB) },
	[TRUE_L3] = { LEVEL(L3), PAST_L2 | LEVEL(LFB) | LEVEL(NODE) },
	[TRUE_DRAM] = { LEVEL(DRAM), PAST_L3 | LEVEL(LFB) },
	[TRUE_CXL] = { LEVEL(CXL), PAST_L3 | LEVEL(LFB) },
	[TRUE_IO] = { LEVEL(IO) | LEVEL(UNCACHED), LEVEL(L1_MISS) },
};

static bool is_load_from(const struct truth *truth, enum true_level first, enum true_level last)
{
	return (truth->op & SAMPLE(LOAD)) && truth->level >= first && truth->level <= last;
}

static bool is_in_peer(const struct truth *truth)
{
	return truth->level == TRUE_L3 && truth->remote;
}

/* Sets @needs to what the hardware must tell for software to see that. */
static bool is_event(enum addrtrace_event event, const struct truth *truth, unsigned int *needs)
{
	*needs = 0;
	switch (event) {
	case ADDRTRACE_EVENT_LOADS:
		return truth->op & SAMPLE(LOAD);
	case ADDRTRACE_EVENT_STORES:
		return truth->op & SAMPLE(STORE);
	case ADDRTRACE_EVENT_L1_MISS:
		return is_load_from(truth, TRUE_L2, TRUE_CXL);
	case ADDRTRACE_EVENT_L2_HIT:
		*needs = TOLD_LEVEL;
		return is_load_from(truth, TRUE_L2, TRUE_L2);
	case ADDRTRACE_EVENT_L2_MISS:
		*needs = TOLD_LEVEL;
		return is_load_from(truth, TRUE_L3, TRUE_CXL);
	case ADDRTRACE_EVENT_L3_MISS:
		*needs = TOLD_LEVEL;
		return is_load_from(truth, is_in_peer(truth) ? TRUE_L3 : TRUE_DRAM, TRUE_CXL);
	case ADDRTRACE_EVENT_TLB_MISS:
		*needs = TOLD_TLB;
		return truth->op && truth->tlb_miss;
	default:
		return truth->op;
	}
}

static bool is_slow_enough(const struct addrtrace_start *start, const struct truth *truth)
{
	return !start->min_latency || ((truth->op & SAMPLE(LOAD)) && (truth->told & TOLD_LATENCY) &&
				       truth->latency >= start->min_latency);
}

static bool is_in_bounds(const struct addrtrace_stream *stream, const struct truth *truth)
{
	if (is_kernel_address(truth->ip | truth->vaddr) &&
	    !(stream->start.flags & ADDRTRACE_FLAG_KERNEL))
		return false;
	return truth->vaddr >= stream->range.from &&
	       (!stream->range.to || truth->vaddr < stream->range.to);
}

enum duty expected_duty(const struct addrtrace_stream *stream, const struct truth *truth)
{
	const struct addrtrace_start *start = &stream->start;
	unsigned int needs;
	bool is_plain;

	if (!is_event(start->event, truth, &needs) || !is_slow_enough(start, truth) ||
	    !is_in_bounds(stream, truth))
		return MUST_OMIT;
	if (start->unit == ADDRTRACE_UNIT_WEIGHED_LOADS && !truth->tracked)
		return MUST_OMIT;

	is_plain = start->unit == ADDRTRACE_UNIT_EVENTS || (truth->told & needs) == needs;
	is_plain &= !may_be_after_stop(truth);
	if (!has_addresses(truth))
		return is_plain ? MUST_CALL_INVALID : MUST_OMIT;
	return is_plain ? MUST_KEEP : MAY_KEEP;
}

static bool level_is_right(const struct truth *truth, unsigned int level, bool is_owed)
{
	__u32 exact = is_in_peer(truth) ? LEVEL(PEER) : levels[truth->level].exact;
	__u32 vague = levels[truth->level].vague | (is_in_peer(truth) ? LEVEL(L3_MISS) : 0);

	return level < ADDRTRACE_LEVEL_COUNT &&
	       ((is_owed ? exact : exact | vague | LEVEL(ABSENT)) >> level & 1);
}

static bool op_is_right(const struct addrtrace_start *start, const struct truth *truth, __u16 flags)
{
	if (flags & OP_MASK)
		return (flags & OP_MASK) == truth->op;
	return start->event == ADDRTRACE_EVENT_RAW ||
	       (truth->note == NOTE_AMBIGUOUS && !(truth->told & TOLD_TSC));
}

static bool ip_is_right(const struct truth *truth, const struct addrtrace_sample *sample)
{
	if (truth->told & TOLD_IP)
		return !(sample->flags & SAMPLE(IP_NEXT)) && sample->ip == truth->ip;
	return (sample->flags & SAMPLE(IP_NEXT)) && sample->ip == truth->next_ip;
}

static bool has_details(const struct addrtrace_start *start)
{
	return start->fields & ADDRTRACE_FIELD_DETAIL;
}

/* A record that serves both kinds of event belongs in the totals. */
static bool detail_is_right(const struct addrtrace_start *start, const struct truth *truth,
			    __u16 flags)
{
	return !!(flags & SAMPLE(DETAIL)) ==
	       (has_details(start) && truth->tracked && !truth->counted && (flags & OP_MASK));
}

/* What the sample has to hold. Nothing can be made of a record whose event is not known. */
static unsigned int owed_fields(const struct addrtrace_start *start, const struct truth *truth,
				const struct addrtrace_sample *sample)
{
	unsigned int owed = truth->told;

	if (!(sample->flags & OP_MASK))
		return 0;
	if (has_details(start) && truth->tracked && truth->counted)
		owed &= ~TOLD_DETAILS;
	return start->flags & ADDRTRACE_FLAG_PHYS ? owed : owed & ~TOLD_PADDR;
}

static const char *wrong_optional_field(const struct addrtrace_start *start,
					const struct truth *truth,
					const struct addrtrace_sample *sample)
{
	unsigned int owed = owed_fields(start, truth, sample), flags = sample->flags;
	bool has_source = (owed & TOLD_LEVEL) && (truth->op & SAMPLE(LOAD)) &&
			  truth->level != TRUE_IO && (start->fields & ADDRTRACE_FIELD_REMOTE);
	const struct {
		const char *name;
		bool is_owed, is_present;
		__u64 value, truth;
	} fields[] = {
		{ "size", owed & TOLD_SIZE, sample->size, sample->size, truth->size },
		{ "latency", owed & TOLD_LATENCY, flags & SAMPLE(HAS_LATENCY), sample->latency,
		  truth->latency },
		{ "tlb", owed & TOLD_TLB, flags & SAMPLE(HAS_TLB), !!(flags & SAMPLE(TLB_MISS)),
		  truth->tlb_miss },
		{ "remote", has_source, flags & SAMPLE(HAS_REMOTE), !!(flags & SAMPLE(REMOTE)),
		  truth->remote },
		{ "hitm", owed & TOLD_HITM, flags & SAMPLE(HAS_HITM), !!(flags & SAMPLE(HITM)),
		  truth->hitm },
		{ "locked", owed & TOLD_LOCKED, flags & SAMPLE(HAS_LOCKED),
		  !!(flags & SAMPLE(LOCKED)), truth->locked },
		{ "paddr", owed & TOLD_PADDR, flags & SAMPLE(HAS_PADDR), sample->paddr,
		  is_looked_up(start) ? sample->paddr : truth->paddr },
		{ "page size", owed & TOLD_PAGE, sample->page_shift, sample->page_shift,
		  is_looked_up(start) ? sample->page_shift : truth->page_shift },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
		if (fields[i].is_present ? fields[i].value != fields[i].truth :
					   fields[i].is_owed || fields[i].value)
			return fields[i].name;
	return level_is_right(truth, sample->level, owed & TOLD_LEVEL) ? NULL : "level";
}

const char *wrong_field(const struct addrtrace_start *start, const struct truth *truth,
			const struct addrtrace_sample *sample)
{
	bool has_paddr = sample->flags & SAMPLE(HAS_PADDR);

	if (sample->vaddr != truth->vaddr)
		return "vaddr";
	if (!ip_is_right(truth, sample))
		return "ip";
	if (!op_is_right(start, truth, sample->flags))
		return "op";
	if ((sample->flags & ~KNOWN_FLAGS) || !detail_is_right(start, truth, sample->flags) ||
	    (has_paddr && !(start->flags & ADDRTRACE_FLAG_PHYS)) ||
	    !!(sample->flags & SAMPLE(PADDR_LOOKUP)) != (has_paddr && is_looked_up(start)))
		return "flags";
	return wrong_optional_field(start, truth, sample);
}

const char *wrong_raw_word(const struct addrtrace_start *start, const struct truth *truth,
			   const struct addrtrace_raw *raw)
{
	const __u64 *words = raw->words;
	bool has_latency = truth->told & TOLD_LATENCY;

	if (start->backend == ADDRTRACE_BACKEND_IBS) {
		if (!(words[0] & IBS_CTL_VALID))
			return "OP_CTL";
		if ((words[3] & OP_MASK) != truth->op ||
		    (has_latency && (__u16)(words[3] >> IBS_LATENCY_FROM) != truth->latency))
			return "OP_DATA3";
		return NULL;
	}
	has_latency &= !(has_details(start) && truth->counted);
	/* Cores differ in which half of the word holds the latency. */
	if (has_latency && (__u16)words[2] != truth->latency && words[2] >> 32 != truth->latency)
		return "latency word";
	return words[3] == (truth->told & TOLD_TSC ? truth->tsc : 0) ? NULL : "TSC";
}
