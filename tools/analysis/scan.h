/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A pass over a trace's samples, each with its weight and its thread:
 *
 *	scan_start(&scan, SCAN_TASKS | SCAN_VADDR);
 *	while (scan_next(&scan)) {
 *		scan_set_keys(&scan, &table, key_of, context);
 *		for (access = scan.group; access < scan.group_end; access++)
 *			count(access_entry(&table, access), access);
 *	}
 *
 * Samples come in groups, and each step is a loop of its own over the group. The steps of one
 * sample wait for each other, and for memory; a short loop lets the processor overlap many samples.
 */
#ifndef ADDRTRACE_SCAN_H
#define ADDRTRACE_SCAN_H

#include "cli/analysis/traces.h"
#include "names/names.h"
#include "analysis/table.h"

#define SCAN_GROUP 128

/* What a pass needs. Each costs time. */
enum scan_needs {
	SCAN_VADDR = 1,
	SCAN_PADDR = 2,
	SCAN_TASKS = 4, /* threads and mappings */
	SCAN_IN_TIME = 8, /* without it, only each CPU's samples are in order */
};

struct access {
	const struct addrtrace_sample *sample;
	struct thread *thread; /* with SCAN_TASKS */
	const struct layout *layout; /* likewise */
	__u32 cpu;
	__u64 weight; /* for totals and shares; 0 for a detail sample */
	/* For level, latency, TLB and HitM; 0 for a load that leaves those to detail samples. */
	__u64 detail_weight;
	/* From scan_set_keys(). */
	struct key key;
	__u64 hash;
	struct key *guess; /* an entry, which most likely has that key; or NULL */
	struct mapping *mapping; /* if the keyer sets it */
};

struct scan {
	struct input input;
	enum estimate estimate;
	struct cpus left_out; /* their weights add up to something else */
	struct names *names; /* from the first pass with SCAN_TASKS on */
	struct names_cache *cache;
	bool has_tasks; /* the latest pass had SCAN_TASKS */
	__u64 samples; /* of the latest pass */
	__u64 detail_samples; /* those of them that have no weight */
	__u64 weight;
	double squares; /* of the weights */
	/* If set, gets the records that are not samples. */
	void (*note)(void *context, __u32 cpu, const union addrtrace_record *record);
	void *context;
	struct access group[SCAN_GROUP];
	struct access *group_end;
	/* The rest is scan.c's. */
	struct addrtrace_batch batch;
	size_t position;
	bool unweighted; /* damage took every START, so every sample counts as 1 */
};

/* --root */
extern const struct cli_option scan_options[];

void scan_open(struct scan *scan, int argc, char **argv);
/* Returns the exit status. */
int scan_close(struct scan *scan);
void scan_start(struct scan *scan, enum scan_needs needs);
/* Moves on to the next group, which may be empty. Returns false at the end. */
bool scan_next(struct scan *scan);
/* The settings of a stream that has them. */
const struct addrtrace_start *scan_settings(const struct scan *scan);
/* Which CPUs are left out and why, to follow "left out", or NULL. Free it with g_free(). */
char *scan_left_out(const struct scan *scan);
/* Why samples may lack a mapping or a name, or NULL. Free the result with g_free(). */
char *scan_sideband_problem(const struct scan *scan);

/* Through a signed number, because that converts in one instruction. */
static inline double square_of(__u64 weight)
{
	return (double)(__s64)weight * (double)(__s64)weight;
}

typedef struct key keyer(struct access *access, const struct scan *scan, void *context);

/* Gives each access of the group its key, and begins to fetch what @table has for it. */
static inline ALWAYS_INLINE void scan_set_keys(struct scan *scan,
					       G_GNUC_UNUSED const struct table *table,
					       keyer *key_of, void *context)
{
	for (struct access *access = scan->group; access < scan->group_end; access++)
		access->key = key_of(access, scan, context);
}

/* Finds the entry for the access's key, or adds a zeroed one. */
static inline void *access_entry(struct table *table, const struct access *access)
{
	return table_entry(table, access->key);
}

/* Likewise, but NULL if there is none. */
static inline void *access_find(const struct table *table, const struct access *access)
{
	return table_find(table, access->key);
}

static inline struct process *access_owner(const struct scan *scan, const struct access *access)
{
	return names_owner(scan->cache, access->thread, access->sample->vaddr);
}

static inline struct mapping *access_mapping(const struct scan *scan, const struct access *access)
{
	return names_mapping(scan->cache, access->layout, access->sample->vaddr);
}

static inline struct code access_code(const struct scan *scan, const struct access *access)
{
	/* Any byte of the instruction will do. */
	__u64 ip = access->sample->ip - !!(access->sample->flags & ADDRTRACE_SAMPLE_IP_NEXT);

	return code_at(names_code_mapping(scan->cache, access->layout, ip), ip);
}

#endif
