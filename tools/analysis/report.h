/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Each report counts what it needs in one pass or two, calls report_begin(), and prints one section
 * or several. Samples are counted by raw key; names are looked up afterwards, once per key.
 */
#ifndef ADDRTRACE_REPORT_H
#define ADDRTRACE_REPORT_H

#include "base/words.h"
#include "analysis/describe.h"
#include "output/sheet.h"
#include "analysis/tally.h"

struct report {
	struct scan scan;
	const char *key; /* of --by, or "summary" */
	size_t top; /* rows in a section; 0 for all */
	bool json;
	bool physical;
	__u64 block_size; /* in reports of pages or cache lines */
	struct shared_memory *shared_memory; /* in the report of sharing */
	json_t *notes;
	bool shows_doubt; /* a table has a margin, or a figure that is marked as rough */
};

typedef void reporter(struct report *report);

reporter report_summary;
reporter report_level;
reporter report_function;
reporter report_line;
reporter report_symbol;
reporter report_mapping;
reporter report_page;
reporter report_hugepage;
reporter report_cacheline;
reporter report_node;
reporter report_thread;
reporter report_sharing;

/* frame.c: what surrounds the rows. */

/* Says what was sampled, what that stands for, and what is missing. */
void report_begin(struct report *report);
/* @name is the section's in JSON. The table's title may be NULL. */
void report_section(struct report *report, struct sheet *sheet, const char *name, const char *title,
		    const struct column *columns);
/* A sentence for the foot of the report. */
void report_note(struct report *report, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Says how many @things there are, unless the report shows them all. */
void report_rows_total(struct report *report, size_t total, const char *things);
void report_end(struct report *report);

/* What a pass over pages or cache lines needs. */
static inline enum scan_needs block_needs(const struct report *report)
{
	return SCAN_TASKS | SCAN_VADDR | (report->physical ? SCAN_PADDR : 0);
}

static inline __u64 block_address(const struct report *report, const struct access *access)
{
	return (report->physical ? access->sample->paddr : access->sample->vaddr) &
	       -report->block_size;
}

/* The aligned block that an access falls in; owner 0 if its address is absent. */
static inline struct key block_key(const struct report *report, const struct access *access)
{
	__u32 owner = report->physical ? !!(access->sample->flags & ADDRTRACE_SAMPLE_HAS_PADDR) :
					 access_owner(&report->scan, access)->id;

	return (struct key){ block_address(report, access), owner };
}

#endif
