/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A pass over a trace's samples, each with its weight and its thread:
 *
 *	scan_start(&scan, SCAN_TASKS);
 *	while (scan_next(&scan, &access))
 *		...
 */
#ifndef ADDRTRACE_SCAN_H
#define ADDRTRACE_SCAN_H

#include "input.h"
#include "symbols/locate.h"
#include "symbols/tasks.h"

/* What the sum of some samples' weights is. */
enum estimate {
	ESTIMATE_ACCESSES,
	ESTIMATE_LOWER_BOUND,
	ESTIMATE_NONE, /* every weight is 1 */
};

enum scan_depth {
	SCAN_SAMPLES, /* in any order and without threads, which is faster */
	SCAN_TASKS,
};

struct access {
	const struct addrtrace_sample *sample;
	struct thread *thread;
	__u32 cpu;
	__u32 weight;
};

struct scan {
	struct input input;
	enum estimate estimate;
	struct tasks *tasks; /* of the latest pass, if it had SCAN_TASKS */
	__u64 samples; /* of the latest pass */
	__u64 weight;
	__u64 stalls; /* times that the hardware stood still, so that nobody counted the loss */
	/* If set, gets the records that are not samples. */
	void (*note)(void *context, __u32 cpu, const union addrtrace_record *record);
	void *context;
	/* The rest is scan.c's. */
	const struct addrtrace_sideband *sideband;
	size_t nr_sideband;
	bool sideband_loaded;
	struct addrtrace_batch batch;
	size_t position;
	__u32 weights[ADDRTRACE_MAX_CPUS];
};

/* --root */
extern const struct cli_option scan_options[];

void scan_open(struct scan *scan, int argc, char **argv);
/* Returns the exit status. */
int scan_close(struct scan *scan);
/* Frees the previous pass's tasks, unless the caller has taken them out of scan->tasks. */
void scan_start(struct scan *scan, enum scan_depth depth);
/* For scan_next(). */
bool scan_refill(struct scan *scan);
void scan_note(struct scan *scan, __u32 cpu, const union addrtrace_record *record);
/* The settings of a stream that has them. */
const struct addrtrace_start *scan_settings(const struct scan *scan);
/* Why samples may lack a mapping or a name, or NULL. Free the result with g_free(). */
char *scan_sideband_problem(const struct scan *scan);

/* For SCAN_SAMPLES: it leaves the thread unset. */
static inline bool scan_next_sample(struct scan *scan, struct access *access)
{
	for (;;) {
		const union addrtrace_record *record;

		if (scan->position == scan->batch.count && !scan_refill(scan))
			return false;
		record = &scan->batch.records[scan->position];
		access->cpu = scan->batch.cpus[scan->position++] % ADDRTRACE_MAX_CPUS;
		if (record->type == ADDRTRACE_RECORD_SAMPLE) {
			access->sample = &record->sample;
			break;
		}
		scan_note(scan, access->cpu, record);
	}
	access->weight = scan->weights[access->cpu];
	scan->samples++;
	scan->weight += access->weight;
	return true;
}

static inline bool scan_next(struct scan *scan, struct access *access)
{
	if (!scan_next_sample(scan, access))
		return false;
	access->thread = tasks_thread(scan->tasks, access->sample);
	return true;
}

static inline struct process *access_owner(const struct scan *scan, const struct access *access)
{
	return tasks_owner(scan->tasks, access->thread, access->sample->vaddr);
}

static inline struct mapping *access_mapping(const struct scan *scan, const struct access *access)
{
	return tasks_mapping(scan->tasks, access->thread, access->sample->vaddr);
}

static inline struct code access_code(const struct scan *scan, const struct access *access)
{
	/* Any byte of the instruction will do. */
	__u64 ip = access->sample->ip - !!(access->sample->flags & ADDRTRACE_SAMPLE_IP_NEXT);

	return code_at(tasks_code_mapping(scan->tasks, access->thread, ip), ip);
}

#endif
