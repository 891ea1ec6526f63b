// SPDX-License-Identifier: GPL-2.0
#include "misses.h"
#include "selftest/judge.h"

/* The last three do not say where the line came from. */
#define MAY_BE_MEMORY (MISSED_L3 | LEVEL_SET(LFB) | LEVEL_SET(L1_MISS) | LEVEL_SET(L2_MISS))

static void judge_instruction(struct trial *trial, const struct workload *workload, int cpu,
			      const struct addrtrace_sample *sample, const struct access *access)
{
	bool right = sample->flags & ADDRTRACE_SAMPLE_IP_NEXT ?
			     loop_holds(workload->arena.loops[access->pattern], sample->ip) :
			     sample->ip == access->ip;

	judge(trial->scores, CHECK_INSTRUCTION, right,
	      "CPU %d gave ip %#llx for the access at %#llx", cpu, sample->ip, access->ip);
}

/*
 * If two PEBS counters overflow close together, one record may serve both. It is then marked as a
 * load and a store, and says nothing certain of either. Returns whether this is one.
 */
static bool judge_merging(struct trial *trial, int cpu, const struct addrtrace_sample *sample)
{
	bool merged = (sample->flags & OP_MASK) == OP_MASK;

	if (!trial_is_pebs(trial) || !trial_wants(trial, COUNTER_LOADS) ||
	    !trial_wants(trial, COUNTER_STORES))
		return false;
	judge(trial->scores, CHECK_MERGES, !merged,
	      "CPU %d gave one record for the load counter and the store counter", cpu);
	return merged;
}

/* The hardware may leave the op out, but an event must not select the other kind. */
static void judge_op(struct trial *trial, enum pattern pattern, int cpu,
		     const struct addrtrace_sample *sample)
{
	bool stores = pattern_stores(pattern);
	unsigned int op = stores ? ADDRTRACE_SAMPLE_STORE : ADDRTRACE_SAMPLE_LOAD;
	bool selected = trial_wants(trial, stores ? COUNTER_STORES : COUNTER_LOADS);
	unsigned int given = sample->flags & OP_MASK;

	if (given || !selected)
		judge(trial->scores, CHECK_OP, selected && given == op,
		      "CPU %d sampled a %s as '%s'", cpu, addrtrace_op_name(op),
		      addrtrace_op_name(given));
}

/* The levels that each pattern should not have. A set of levels has a bit for each. */
static const struct {
	unsigned int levels;
	enum check check;
} unlikely_levels[PATTERN_COUNT] = {
	[PATTERN_HOT] = { ~LEVEL_SET(L1), CHECK_HITS },
	[PATTERN_COLD] = { LEVEL_SET(L1), CHECK_MISSES },
	[PATTERN_FLUSHED] = { ~MAY_BE_MEMORY, CHECK_MEMORY },
	[PATTERN_HOT_STORE] = { ~LEVEL_SET(L1), CHECK_STORE_HITS },
	[PATTERN_COLD_STORE] = { LEVEL_SET(L1), CHECK_STORE_MISSES },
};

static void judge_level(struct trial *trial, enum pattern pattern, int cpu,
			const struct addrtrace_sample *sample)
{
	unsigned int unlikely = unlikely_levels[pattern].levels;
	enum check check = unlikely_levels[pattern].check;

	/* An event for misses gives only the few hot loads that did miss, so count its choices. */
	if (trial->plan->event == ADDRTRACE_EVENT_L1_MISS)
		judge(trial->scores, CHECK_HITS, pattern == PATTERN_COLD,
		      "CPU %d took one of the %s for a miss", cpu, pattern_name(pattern));
	if (sample->level && unlikely && (trial->plan->selected >> pattern & 1))
		judge(trial->scores, check,
		      sample->level < ADDRTRACE_LEVEL_COUNT && !(unlikely >> sample->level & 1),
		      "CPU %d served one of the %s from %s", cpu, pattern_name(pattern),
		      name_of(addrtrace_level_name, sample->level));
}

/* Only a load that leaves its core can find a line in another. */
static void judge_hitm(struct trial *trial, enum pattern pattern, int cpu,
		       const struct addrtrace_sample *sample)
{
	if ((sample->flags & ADDRTRACE_SAMPLE_HAS_HITM) &&
	    (pattern == PATTERN_COLD || pattern == PATTERN_FLUSHED))
		judge(trial->scores, CHECK_HITM, !(sample->flags & ADDRTRACE_SAMPLE_HITM),
		      "CPU %d found a line modified elsewhere that no other CPU touches", cpu);
}

void judge_sample(struct trial *trial, const struct workload *workload, int cpu,
		  const struct addrtrace_sample *sample, const struct access *access)
{
	const struct worker *worker = &workload->workers[access->thread];
	__u64 physical = workload_physical(workload, sample->vaddr);

	trial->scores[CHECK_ADDRESS].tried++;
	judge_instruction(trial, workload, cpu, sample, access);
	if (!judge_merging(trial, cpu, sample)) {
		judge_op(trial, access->pattern, cpu, sample);
		judge_level(trial, access->pattern, cpu, sample);
		judge_hitm(trial, access->pattern, cpu, sample);
	}
	judge(trial->scores, CHECK_TASK,
	      sample->pid == workload->pid && sample->tid == worker->tid && cpu == worker->cpu,
	      "task %u/%u on CPU %d was charged for %u/%u on CPU %d", sample->pid, sample->tid, cpu,
	      workload->pid, worker->tid, worker->cpu);
	if (physical && (sample->flags & ADDRTRACE_SAMPLE_HAS_PADDR))
		judge(trial->scores, CHECK_PHYSICAL, sample->paddr == physical,
		      "CPU %d gave %#llx where the page tables have %#llx", cpu, sample->paddr,
		      physical);
}

void judge_other_sample(struct trial *trial, const struct workload *workload, int cpu,
			const struct addrtrace_sample *sample)
{
	for (int pattern = 0; pattern < PATTERN_COUNT; pattern++) {
		if (!loop_holds(workload->arena.loops[pattern], sample->ip))
			continue;
		judge(trial->scores, CHECK_ADDRESS, false,
		      "CPU %d gave %#llx, which ip %#llx never touches", cpu, sample->vaddr,
		      sample->ip);
		return;
	}
}

/* Each field, the check that looks at it, and the pattern that it looks at. */
static const struct {
	__u32 field;
	enum check check;
	unsigned int patterns;
	const char *complaint;
} promises[] = {
	{ ADDRTRACE_FIELD_OP, CHECK_OP, ~0U, "no sample was marked as a load or a store" },
	{ ADDRTRACE_FIELD_PADDR, CHECK_PHYSICAL, ~0U, "no sample had a physical address" },
	{ ADDRTRACE_FIELD_LOAD_LEVEL, CHECK_MISSES, PATTERN_SET(COLD),
	  "no load of a cold line had a level" },
	{ ADDRTRACE_FIELD_STORE_LEVEL, CHECK_STORE_MISSES, PATTERN_SET(COLD_STORE),
	  "no store to a cold line had a level" },
};

void judge_promises(struct trial *trial, const struct workload *workload)
{
	__u32 fields = trial->start.fields;

	if (!trial->scores[CHECK_TASK].tried)
		return;
	if (!workload->frames[0])
		fields &= ~ADDRTRACE_FIELD_PADDR;
	for (size_t i = 0; i < G_N_ELEMENTS(promises); i++) {
		if ((fields & promises[i].field) &&
		    (trial->plan->selected & promises[i].patterns) &&
		    !trial->scores[promises[i].check].tried)
			judge(trial->scores, promises[i].check, false, "%s", promises[i].complaint);
	}
}
