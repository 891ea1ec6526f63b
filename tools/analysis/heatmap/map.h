/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A heat map takes two passes. The first finds the pages and the time that the samples cover. The
 * pages are then sorted into bands, one above the other, and the second pass fills in the cells.
 */
#ifndef ADDRTRACE_MAP_H
#define ADDRTRACE_MAP_H

#include "analysis/scan.h"
#include "analysis/table.h"
#include "base/words.h"

struct page {
	struct key key; /* address, process and binary */
	struct mapping *mapping; /* of its first sample */
	const struct binary *binary; /* what to call it, which for a .bss is not its mapping's */
	__u64 weight;
	__u64 depth; /* bytes from the top of its band to its own, once gaps are folded */
	__u16 band;
	__u16 first_offset; /* of its first sample */
	__u32 columns_seen; /* 1 + the latest column that it was sampled in */
};

/* A mapping or a large variable; or, as the last band, all that got none of its own. */
struct band {
	char *name;
	char *process; /* NULL if the map has only one */
	struct span addresses; /* zero for the last */
	__u64 bytes; /* with gaps folded */
	__u64 weight;
	GArray *folds; /* __u64: the depth of each */
	unsigned int first_row;
	unsigned int rows;
};

struct slice {
	__u64 pages; /* distinct ones sampled in it */
	__u64 new_pages; /* those that no earlier slice has */
	enum gap gap;
};

/* What a form of output has room for. */
struct shape {
	unsigned int columns;
	unsigned int rows;
	unsigned int row_step; /* a band's rows are a multiple of this */
	unsigned int min_band_rows;
	unsigned int max_bands;
};

struct map {
	struct scan scan;
	struct table pages;
	__u64 first_time;
	__u64 last_time;
	__u64 distinct_times;
	GArray *bands; /* from the top: high addresses first */
	unsigned int columns;
	unsigned int rows;
	__u64 lightest; /* of the samples' weights, and so the bottom of the scale */
	__u64 heaviest;
	__u64 *cells; /* weights, row by row */
	__u64 hottest; /* the top of the scale */
	struct slice *slices; /* one per column */
};

void map_survey(struct map *map);
/* The map may get fewer columns than @shape allows. */
void map_fill(struct map *map, const struct shape *shape);
void map_clear(struct map *map);

/* bands.c */
void map_lay_out(struct map *map, const struct shape *shape);

/* legend.c: what the forms of output share. */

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

struct tick {
	double position; /* 0 to 1 */
	struct words label; /* since the session's start, as --time takes it */
};

/* Round times along the map, @most at the most. */
GArray *map_ticks(const struct map *map, unsigned int most);

/* terminal.c; a size of 0 is the terminal's own. */
void map_print(struct map *map, unsigned int width, unsigned int height, bool colour);
/* svg.c */
GString *map_draw(struct map *map);

static inline struct band *map_band(const struct map *map, unsigned int index)
{
	return &g_array_index(map->bands, struct band, index);
}

#endif
