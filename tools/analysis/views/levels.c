// SPDX-License-Identifier: GPL-2.0
/* --by level: what served the accesses, and how long it took. */
#include <math.h>

#include "analysis/keys.h"
#include "analysis/tally.h"
#include "base/json.h"

struct level_row {
	struct tally tally;
	struct rate remote;
	struct rate hitm;
};

/* Where a stream has detail samples, some loads tell how many there were and others tell where. */
enum role {
	ROLE_BOTH,
	ROLE_COUNT,
	ROLE_DETAIL,
	ROLES
};

struct levels {
	struct view view;
	struct level_row rows[ROLES][ADDRTRACE_LEVEL_COUNT];
	__u64 latencies[ADDRTRACE_MAX_LATENCY + 1]; /* the weight of each */
};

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

static int levels_check(const struct view *view, struct addrtrace_error *error)
{
	if (view->options.in_summary)
		return 0;
	return input_require(view->driver->input, LEVEL_FIELDS, "--by level", error);
}

static enum role role_of(const struct access *access)
{
	if (!access->weight)
		return ROLE_DETAIL;
	return access->detail_weight ? ROLE_BOTH : ROLE_COUNT;
}

static void levels_add(struct view *view, const struct group *group)
{
	struct levels *levels = (struct levels *)view;

	for_each_access(next, group) {
		const struct addrtrace_sample *sample = next->sample;
		struct level_row *row = &levels->rows[role_of(next)][sample_level(sample)];
		bool timed = sample->flags & ADDRTRACE_SAMPLE_HAS_LATENCY;
		__u64 detail = next->detail_weight;

		tally_add(&row->tally, group,
			  &(struct access){ sample, next->weight ?: detail, detail });
		rate_add(&row->remote, flag_mask(sample, ADDRTRACE_SAMPLE_HAS_REMOTE), detail,
			 group);
		rate_add(&row->hitm, flag_mask(sample, ADDRTRACE_SAMPLE_HAS_HITM), detail, group);
		levels->latencies[sample->latency] += detail * timed;
	}
}

static void level_row_merge(struct level_row *sum, const struct level_row *part)
{
	tally_merge(&sum->tally, &part->tally);
	rate_merge(&sum->remote, part->remote);
	rate_merge(&sum->hitm, part->hitm);
}

static void levels_merge(struct view *whole, struct view *other)
{
	struct levels *levels = (struct levels *)whole, *part = (struct levels *)other;

	for (unsigned int role = 0; role < ROLES; role++) {
		for (unsigned int level = 0; level < ADDRTRACE_LEVEL_COUNT; level++)
			level_row_merge(&levels->rows[role][level], &part->rows[role][level]);
	}
	/* Most pages of the array are never written, and then cost nothing. */
	for (unsigned int cycles = 0; cycles <= ADDRTRACE_MAX_LATENCY; cycles++) {
		if (part->latencies[cycles])
			levels->latencies[cycles] += part->latencies[cycles];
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

static void describe_latency(const struct levels *levels, struct section *section)
{
	bool misses_only = driver_settings(levels->view.driver)->backend == ADDRTRACE_BACKEND_IBS;
	json_t *found = find_percentiles(levels), *cycles;
	GString *caption;
	const char *name;

	json_object_set_new(section->facts, "latency", found);
	if (json_is_null(found))
		return;
	caption = g_string_new(NULL);
	g_string_printf(caption, "Latency of %s, in cycles:",
			misses_only ? "loads that missed L1" : "loads");
	json_object_foreach(found, name, cycles)
		g_string_append_printf(caption, "  %s %lld", name, json_integer_value(cycles));
	section->caption = g_string_free(caption, FALSE);
}

static void note_absent_fields(const struct driver *driver, struct section *section)
{
	unsigned int event = driver_settings(driver)->event;
	__u32 fields = input_fields(driver->input);
	bool level = fields & ADDRTRACE_FIELD_LOAD_LEVEL;
	bool latency = fields & ADDRTRACE_FIELD_LATENCY;

	if (event == ADDRTRACE_EVENT_STORES || (level && latency))
		return;
	section_note(section,
		     "This trace has no %s for loads; record with the default event for %s.",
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
 * Returns the sums of that part.
 */
static struct sums share_out(struct sharing_out *loads, struct tally *level,
			     const struct driver *driver)
{
	double part = (double)level->weight / (double)loads->detail.weight;
	__u64 before = loads->counted_so_far;

	loads->detail_so_far += level->weight;
	loads->counted_so_far = (__uint128_t)loads->counted.weight * loads->detail_so_far /
				loads->detail.weight;
	level->weight = loads->counted_so_far - before;
	/* A load that also stores has been counted among the stores too. */
	level->ratios[RATE_STORES] = (struct ratio){ 0, level->weight };
	return (struct sums){ (double)level->weight,
			      part * tally_sums(&loads->counted, driver).squares };
}

static json_t *level_row(const struct levels *levels, unsigned int level, struct sharing_out *loads)
{
	const struct driver *driver = levels->view.driver;
	struct level_row sum = levels->rows[ROLE_BOTH][level];
	/* Without any detail sample, the counted loads stay where they are: in "unknown". */
	struct level_row part =
		levels->rows[loads->detail.weight ? ROLE_DETAIL : ROLE_COUNT][level];
	struct sums own = tally_sums(&sum.tally, driver), added = tally_sums(&part.tally, driver);
	double detail_margin = 0;
	json_t *row, *margin;

	if (!sum.tally.samples && !part.tally.samples)
		return NULL;
	if (loads->detail.weight && part.tally.samples) {
		detail_margin = share_margin(added, tally_sums(&loads->detail, driver)) *
				percent(loads->counted.weight, driver->totals.weight);
		added = share_out(loads, &part.tally, driver);
	}
	level_row_merge(&sum, &part);

	row = tally_row_with(&sum.tally,
			     (struct sums){ (double)sum.tally.weight, own.squares + added.squares },
			     driver);
	/* The two kinds of sample are drawn independently. */
	margin = json_object_get(row, "percent" MARGIN_SUFFIX);
	json_real_set(margin, fmin(hypot(json_real_value(margin), detail_margin), 100));
	json_set_text(row, "level", addrtrace_level_name(level));
	json_set_rate(row, "remote_percent", sum.remote, driver);
	json_set_rate(row, "hitm_percent", sum.hitm, driver);
	return row;
}

static void levels_section(struct view *view, struct section *section)
{
	const struct levels *levels = (struct levels *)view;
	struct sharing_out loads = { total_of(levels, ROLE_COUNT), total_of(levels, ROLE_DETAIL) };

	section->columns = columns;
	/* From near to far, and "unknown", which is 0, last. */
	for (unsigned int i = 1; i <= ADDRTRACE_LEVEL_COUNT; i++) {
		json_t *row = level_row(levels, i % ADDRTRACE_LEVEL_COUNT, &loads);

		if (row)
			section_add_row(section, row);
	}
	describe_latency(levels, section);
	note_absent_fields(view->driver, section);
}

const struct view_type level_view = {
	.size = sizeof(struct levels),
	.check = levels_check,
	.add = levels_add,
	.merge = levels_merge,
	.section = levels_section,
};
