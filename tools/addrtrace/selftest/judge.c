// SPDX-License-Identifier: GPL-2.0
#include "judge.h"

/* An interrupt may evict the hot line, and a prefetcher may learn some of the cold ones. */
static const struct {
	const char *name;
	unsigned int tolerated_percent;
} checks[CHECK_COUNT] = {
	[CHECK_COVERAGE] = { "coverage" },
	[CHECK_ADDRESS] = { "address" },
	[CHECK_INSTRUCTION] = { "instruction" },
	[CHECK_OP] = { "load/store" },
	[CHECK_TASK] = { "task" },
	[CHECK_PHYSICAL] = { "physical" },
	[CHECK_MISSES] = { "misses", 50 },
	[CHECK_HITS] = { "hits", 25 },
	[CHECK_BOOKS] = { "books" },
};

const char *check_name(unsigned int check)
{
	return check < CHECK_COUNT ? checks[check].name : NULL;
}

bool check_failed(const struct trial *trial, enum check check)
{
	const struct score *score = &trial->scores[check];

	return score->wrong * 100 > score->tried * checks[check].tolerated_percent;
}

void judge(struct trial *trial, enum check check, bool right, const char *format, ...)
{
	struct score *score = &trial->scores[check];
	va_list arguments;

	score->tried++;
	if (right || score->wrong++)
		return;
	va_start(arguments, format);
	score->example = g_strdup_vprintf(format, arguments);
	va_end(arguments);
}

bool trial_wants(const struct trial *trial, enum pattern pattern)
{
	switch (trial->event.event) {
	case ADDRTRACE_EVENT_LOADS:
		return pattern != PATTERN_STORE;
	case ADDRTRACE_EVENT_STORES:
		return pattern == PATTERN_STORE;
	case ADDRTRACE_EVENT_L1_MISS:
		return pattern == PATTERN_COLD;
	default:
		return true;
	}
}

static bool is_within(struct loop loop, __u64 ip)
{
	return loop.access <= ip && ip < loop.end;
}

static void judge_instruction(struct trial *trial, struct loop loop, int cpu,
			      const struct addrtrace_sample *sample)
{
	bool right = sample->flags & ADDRTRACE_SAMPLE_IP_NEXT ? is_within(loop, sample->ip) :
								sample->ip == loop.access;

	judge(trial, CHECK_INSTRUCTION, right, "CPU %d gave ip %#llx for the access at %#llx", cpu,
	      sample->ip, loop.access);
}

/* The hardware may leave the op out, but an event must not select the other kind. */
static void judge_op(struct trial *trial, enum pattern pattern, int cpu,
		     const struct addrtrace_sample *sample)
{
	unsigned int op = pattern == PATTERN_STORE ? ADDRTRACE_SAMPLE_STORE : ADDRTRACE_SAMPLE_LOAD;
	bool selected = trial_wants(trial, pattern == PATTERN_HOT ? PATTERN_COLD : pattern);
	unsigned int given = sample->flags & OP_MASK;

	if (given || !selected)
		judge(trial, CHECK_OP, selected && given == op, "CPU %d sampled a %s as '%s'", cpu,
		      op_name(op), op_name(given));
}

static void judge_level(struct trial *trial, enum pattern pattern, int cpu,
			const struct addrtrace_sample *sample)
{
	const char *level = name_of(level_name, sample->level);
	bool hit = sample->level == ADDRTRACE_LEVEL_L1;

	if (pattern == PATTERN_STORE)
		return;
	if (trial->event.event == ADDRTRACE_EVENT_L1_MISS)
		judge(trial, CHECK_HITS, pattern == PATTERN_COLD,
		      "CPU %d took a load of the hot word for a miss", cpu);
	else if (sample->level && pattern == PATTERN_HOT)
		judge(trial, CHECK_HITS, hit, "CPU %d served the hot word from %s", cpu, level);
	if (sample->level && pattern == PATTERN_COLD)
		judge(trial, CHECK_MISSES, !hit, "CPU %d served a cold line from l1", cpu);
}

void judge_sample(struct trial *trial, const struct crew *crew, int cpu,
		  const struct addrtrace_sample *sample)
{
	enum pattern pattern;
	const struct worker *worker = crew_find(crew, sample->vaddr, &pattern);
	__u64 physical;

	if (!worker && !is_within(crew->loops[PATTERN_HOT], sample->ip) &&
	    !is_within(crew->loops[PATTERN_STORE], sample->ip))
		return;
	judge(trial, CHECK_ADDRESS, worker, "CPU %d gave %#llx, which ip %#llx never touches", cpu,
	      sample->vaddr, sample->ip);
	if (!worker)
		return;
	judge_instruction(trial, crew->loops[pattern], cpu, sample);
	judge_op(trial, pattern, cpu, sample);
	judge_level(trial, pattern, cpu, sample);
	judge(trial, CHECK_TASK,
	      sample->pid == crew->pid && sample->tid == worker->tid && cpu == worker->cpu,
	      "task %u/%u on CPU %d was charged for %u/%u on CPU %d", sample->pid, sample->tid, cpu,
	      crew->pid, worker->tid, worker->cpu);
	physical = worker_physical(worker, sample->vaddr);
	if (physical && (sample->flags & ADDRTRACE_SAMPLE_HAS_PADDR))
		judge(trial, CHECK_PHYSICAL, sample->paddr == physical,
		      "CPU %d gave %#llx where the page tables have %#llx", cpu, sample->paddr,
		      physical);
}
