// SPDX-License-Identifier: GPL-2.0
#include "analysis/views/levels.h"

#include <math.h>
#include <stdio.h>

static const struct column columns[] = {
	{ "Level", "level", FORMAT_TEXT },
	{ .group = count_columns },
	{ "Stores", "store_percent", FORMAT_RATE },
	{ "Remote", "remote_percent", FORMAT_RATE },
	{ "HitM", "hitm_percent", FORMAT_RATE },
	{ "TLB miss", "tlb_miss_percent", FORMAT_RATE },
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

static enum role role_of(const struct access *access)
{
	if (!access->weight)
		return ROLE_DETAIL;
	return access->detail_weight ? ROLE_BOTH : ROLE_COUNT;
}

void levels_add(struct levels *levels, struct scan *scan)
{
	for (const struct access *next = scan->group; next < scan->group_end; next++) {
		const struct addrtrace_sample *sample = next->sample;
		struct level_row *row = &levels->rows[role_of(next)][sample_level(sample)];
		bool timed = sample->flags & ADDRTRACE_SAMPLE_HAS_LATENCY;
		struct access access = { sample, .weight = next->weight ?: next->detail_weight,
					 .detail_weight = next->detail_weight };

		tally_add(&row->tally, &access);
		rate_add_flag(&row->remote, &access, ADDRTRACE_SAMPLE_REMOTE,
			      ADDRTRACE_SAMPLE_HAS_REMOTE);
		rate_add_flag(&row->hitm, &access, ADDRTRACE_SAMPLE_HITM,
			      ADDRTRACE_SAMPLE_HAS_HITM);
		levels->latencies[sample->latency] += access.detail_weight * timed;
	}
}

static struct tally total_of(const struct levels *levels, enum role role)
{
	struct tally total = {};

	for (unsigned int level = 0; level < ADDRTRACE_LEVEL_COUNT; level++)
		tally_merge(&total, &levels->rows[role][level].tally);
	return total;
}

/* The least latency that at least so many of the accesses stayed within; null if none has one. */
static json_t *find_percentiles(const struct levels *levels)
{
	__uint128_t total = 0, below = 0;
	unsigned int next = 0;
	json_t *found;

	for (unsigned int cycles = 0; cycles <= ADDRTRACE_MAX_LATENCY; cycles++)
		total += levels->latencies[cycles];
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
	report_note(report, "This trace has no %s for loads; record with the default event for %s.",
		    level   ? "latency" :
		    latency ? "level" :
			      "level or latency",
		    level || latency ? "it" : "them");
}

/* The loads that were counted, and how far they have been shared out among the levels. */
struct sharing_out {
	struct tally counted;
	struct tally detail;
	__u64 detail_so_far;
	__u64 counted_so_far;
};

/*
 * Gives a level's detail samples their part of the counted loads. Their own weights come to about
 * as much, but not exactly, least of all under a filter. Rounding the running sum loses no load.
 */
static void share_out(struct sharing_out *loads, struct tally *level)
{
	double part = (double)level->weight / (double)loads->detail.weight;
	__u64 before = loads->counted_so_far;

	loads->detail_so_far += level->weight;
	loads->counted_so_far = (__uint128_t)loads->counted.weight * loads->detail_so_far /
				loads->detail.weight;
	level->weight = loads->counted_so_far - before;
	level->squares[RATE_STORES] = part * tally_sums(&loads->counted).squares;
	/* A load that also stores has been counted among the stores too. */
	level->ratios[RATE_STORES] = (struct ratio){ 0, level->weight };
}

static json_t *level_row(const struct levels *levels, unsigned int level, struct sharing_out *loads,
			 const struct scan *scan)
{
	struct level_row sum = levels->rows[ROLE_BOTH][level];
	/* Without any detail sample, the counted loads stay where they are: in "unknown". */
	struct level_row part =
		levels->rows[loads->detail.weight ? ROLE_DETAIL : ROLE_COUNT][level];
	double detail_margin = 0;
	json_t *row, *margin;

	if (!sum.tally.samples && !part.tally.samples)
		return NULL;
	if (loads->detail.weight && part.tally.samples) {
		detail_margin = share_margin(tally_sums(&part.tally), tally_sums(&loads->detail)) *
				percent(loads->counted.weight, scan->weight);
		share_out(loads, &part.tally);
	}
	tally_merge(&sum.tally, &part.tally);
	rate_merge(&sum.remote, part.remote);
	rate_merge(&sum.hitm, part.hitm);

	row = tally_row(&sum.tally, scan);
	/* The two kinds of sample are drawn independently. */
	margin = json_object_get(row, "percent" MARGIN_SUFFIX);
	json_real_set(margin, fmin(hypot(json_real_value(margin), detail_margin), 100));
	json_set_text(row, "level", addrtrace_level_name(level));
	json_set_rate(row, "remote_percent", sum.remote);
	json_set_rate(row, "hitm_percent", sum.hitm);
	return row;
}

void levels_print(const struct levels *levels, struct report *report, const char *name,
		  const char *title)
{
	struct sharing_out loads = { total_of(levels, ROLE_COUNT), total_of(levels, ROLE_DETAIL) };
	struct sheet sheet;

	report_section(report, &sheet, name, title, columns);
	/* From near to far, and "unknown", which is 0, last. */
	for (unsigned int i = 1; i <= ADDRTRACE_LEVEL_COUNT; i++) {
		json_t *row = level_row(levels, i % ADDRTRACE_LEVEL_COUNT, &loads, &report->scan);

		if (row)
			sheet_add(&sheet, row);
	}
	sheet_close(&sheet);
	print_latency(levels, report);
	note_absent_fields(report);
}

void report_level(struct report *report)
{
	static struct levels levels;

	require_fields(&report->scan.input, LEVEL_FIELDS, "--by level");
	scan_start(&report->scan, 0);
	while (scan_next(&report->scan))
		levels_add(&levels, &report->scan);
	report_begin(report);
	levels_print(&levels, report, "rows", NULL);
}
