/* SPDX-License-Identifier: GPL-2.0 */
/* The scales and words around a heat map, the same in every form. */
#ifndef ADDRTRACE_LEGEND_H
#define ADDRTRACE_LEGEND_H

#include "analysis/heatmap/map.h"
#include "base/words.h"

struct tick {
	double position; /* 0 to 1 */
	struct words label; /* since the session's start, as --time takes it */
};

/* 0 for an empty cell, else 1 to @shades on a logarithmic scale. */
unsigned int map_shade(const struct map *map, unsigned int row, unsigned int column,
		       unsigned int shades);
/* The words before the scale of shades, which end in its lowest value, and those after it. */
struct words map_scale_bottom(const struct map *map);
struct words map_scale_top(const struct map *map);
/* Free the result with g_free(). It is not yet safe to print. */
char *map_title(const struct map *map);
struct words map_share(const struct map *map, const struct band *band);
__u64 map_peak_pages(const struct map *map);
bool map_has_gap(const struct map *map, enum gap gap);
/* Round times along the map, @most at the most, as struct tick. */
GArray *map_ticks(const struct map *map, unsigned int most);

#endif
