// SPDX-License-Identifier: GPL-2.0
#include "levels.h"

#include <stdio.h>

static const struct column columns[] = {
	{ "Level", "level", FORMAT_TEXT },
	{ .group = count_columns },
	{ "Stores", "store_percent", FORMAT_PERCENT },
	{ "Remote", "remote_percent", FORMAT_PERCENT },
	{ "HitM", "hitm_percent", FORMAT_PERCENT },
	{ "TLB miss", "tlb_miss_percent", FORMAT_PERCENT },
	{ "Latency", "mean_latency", FORMAT_AVERAGE },
	{ "", "percent", FORMAT_BAR },
	{},
};

static const struct {
	const char *name;
	unsigned int per_mille;
} percentiles[] = {
	{ "p50", 500 }, { "p90", 900 }, { "p99", 990 }, { "p99.9", 999 }, { "max", 1000 },
};

void levels_add(struct levels *levels, struct scan *scan)
{
	for (struct access *access = scan->group; access < scan->group_end; access++) {
		const struct addrtrace_sample *sample = access->sample;
		struct level_row *row = &levels->rows[sample_level(sample)];
		bool timed = sample->flags & ADDRTRACE_SAMPLE_HAS_LATENCY;

		tally_add(&row->tally, access);
		rate_add_flag(&row->remote, access, ADDRTRACE_SAMPLE_REMOTE,
			      ADDRTRACE_SAMPLE_HAS_REMOTE);
		rate_add_flag(&row->hitm, access, ADDRTRACE_SAMPLE_HITM, ADDRTRACE_SAMPLE_HAS_HITM);
		levels->latencies[sample->latency] += (__u64)access->weight * timed;
	}
}

/* The least latency that at least so many of the accesses stayed within; null if none has one. */
static json_t *find_percentiles(const struct levels *levels)
{
	__uint128_t total = 0, below = 0;
	unsigned int next = 0;
	json_t *found;

	for (unsigned int level = 0; level < ADDRTRACE_LEVEL_COUNT; level++)
		total += levels->rows[level].tally.latency.whole;
	if (!total)
		return json_null();

	found = json_object();
	for (unsigned int cycles = 0; next < G_N_ELEMENTS(percentiles); cycles++) {
		below += levels->latencies[cycles];
		while (next < G_N_ELEMENTS(percentiles) &&
		       below * 1000 >= total * percentiles[next].per_mille)
			json_set_count(found, percentiles[next++].name, cycles);
	}
	return found;
}

static void print_latency(const struct levels *levels, struct report *report)
{
	bool misses_only = scan_settings(&report->scan)->backend == ADDRTRACE_BACKEND_IBS;
	json_auto_t *found = find_percentiles(levels);
	const char *name;
	json_t *cycles;

	if (report->json) {
		print_members(json_pack("{sO}", "latency", found), false);
	} else if (!json_is_null(found)) {
		printf("\nLatency of %s, in cycles:",
		       misses_only ? "loads that missed L1" : "loads");
		json_object_foreach(found, name, cycles)
			printf("  %s %lld", name, json_integer_value(cycles));
		putchar('\n');
	}
}

static void note_absent_fields(struct report *report)
{
	unsigned int event = scan_settings(&report->scan)->event;
	__u32 fields = input_fields(&report->scan.input);
	bool level = fields & ADDRTRACE_FIELD_LOAD_LEVEL;
	bool latency = fields & ADDRTRACE_FIELD_LATENCY;

	if (event == ADDRTRACE_EVENT_STORES || (level && latency))
		return;
	report_note(report, "This trace has no %s for loads; 'record -e loads' records %s.",
		    level   ? "latency" :
		    latency ? "level" :
			      "level or latency",
		    level || latency ? "it" : "them");
}

void levels_print(const struct levels *levels, struct report *report, const char *name,
		  const char *title)
{
	struct sheet sheet;

	report_section(report, &sheet, name, title, columns);
	/* From near to far, and "unknown", which is 0, last. */
	for (unsigned int i = 1; i <= ADDRTRACE_LEVEL_COUNT; i++) {
		const struct level_row *level = &levels->rows[i % ADDRTRACE_LEVEL_COUNT];
		json_t *row;

		if (!level->tally.samples)
			continue;
		row = tally_row(&level->tally, &report->scan);
		json_set_text(row, "level", level_name(i % ADDRTRACE_LEVEL_COUNT));
		json_object_set_new(row, "remote_percent", rate_percent(level->remote));
		json_object_set_new(row, "hitm_percent", rate_percent(level->hitm));
		sheet_add(&sheet, row);
	}
	sheet_close(&sheet);
	print_latency(levels, report);
	note_absent_fields(report);
}

void report_level(struct report *report)
{
	static struct levels levels;

	input_require(&report->scan.input, LEVEL_FIELDS, "--by level");
	scan_start(&report->scan, 0);
	while (scan_next(&report->scan))
		levels_add(&levels, &report->scan);
	report_begin(report);
	levels_print(&levels, report, "rows", NULL);
}
