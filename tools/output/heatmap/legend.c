// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <stdio.h>

#include "base/clocks.h"
#include "output/heatmap/legend.h"

unsigned int map_shade(const struct map *map, unsigned int row, unsigned int column,
		       unsigned int shades)
{
	double weight = (double)map->cells[row * map->columns + column];
	double heat = log(weight / (double)map->lightest) /
		      log((double)map->hottest / (double)map->lightest);

	return weight ? 1 + lround((shades - 1) * fmin(fmax(heat, 0), 1)) : 0;
}

/* Where the weights estimate nothing, a heavier sample counts as several. */
static bool scale_is_of_samples(const struct map *map)
{
	return map->lightest == map->heaviest || map->view.driver->estimate == ESTIMATE_NONE;
}

struct words map_scale_bottom(const struct map *map)
{
	struct words words = { "Samples per cell: 1" };

	if (!scale_is_of_samples(map))
		g_snprintf(words.text, sizeof(words.text), "Accesses per cell: %s",
			   rounded_words(map->lightest).text);
	return words;
}

struct words map_scale_top(const struct map *map)
{
	return scale_is_of_samples(map) ? count_words(map->hottest / map->lightest) :
					  rounded_words(map->hottest);
}

char *map_title(const struct map *map)
{
	const struct driver *driver = map->view.driver;
	const struct process *process = map->busiest;

	return g_strdup_printf("%s%s: %s sample%s of %s in %s",
			       process->name ?: driver->input->name,
			       process->name && map_band(map, 0)->process ? " and others" : "",
			       count_words(driver->totals.samples).text,
			       plural(driver->totals.samples),
			       event_words(driver_settings(driver)).text,
			       time_words(map->last_time - map->first_time).text);
}

struct words map_share(const struct map *map, const struct band *band)
{
	double share = percent(band->weight, map_totals(map)->weight);
	struct words words = { "<1%" };

	if (share >= 1)
		snprintf(words.text, sizeof(words.text), "%.0f%%", share);
	return words;
}

__u64 map_peak_pages(const struct map *map)
{
	__u64 peak = 1;

	for (unsigned int i = 0; i < map->columns; i++)
		peak = MAX(peak, map->slices[i].pages);
	return peak;
}

bool map_has_gap(const struct map *map, enum gap gap)
{
	for (unsigned int i = 0; i < map->columns; i++)
		if (map->slices[i].gap == gap)
			return true;
	return false;
}

/* 1, 2 or 5 times a power of ten, and more than @least. */
static __u64 round_step(__u64 least)
{
	static const unsigned int factors[] = { 1, 2, 5 };

	for (__u64 decade = 1;; decade *= 10)
		for (unsigned int i = 0; i < G_N_ELEMENTS(factors); i++)
			if (decade * factors[i] > least)
				return decade * factors[i];
}

GArray *map_ticks(const struct map *map, unsigned int most)
{
	__u64 from = map->first_time -
		     MIN(map->first_time, map->view.driver->input->summary->start_time);
	__u64 length = map->last_time - map->first_time;
	__u64 step = round_step(length / MAX(most, 4));
	bool seconds = from + length >= NS_PER_SECOND;
	GArray *ticks = g_array_new(FALSE, FALSE, sizeof(struct tick));

	for (unsigned int i = 0; i <= most; i++) {
		__u64 elapsed = (step - from % step) % step + i * step;
		struct tick tick = { length ? (double)elapsed / (double)length : 0 };

		if (elapsed > length)
			break;
		snprintf(tick.label.text, sizeof(tick.label.text), "%.12g %s",
			 (double)(from + elapsed) / (seconds ? 1e9 : 1e6), seconds ? "s" : "ms");
		g_array_append_val(ticks, tick);
	}
	return ticks;
}
