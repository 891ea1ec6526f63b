/* SPDX-License-Identifier: GPL-2.0 */
/* The steps that make a heat map, in their order. */
#ifndef ADDRTRACE_MAP_PASSES_H
#define ADDRTRACE_MAP_PASSES_H

#include "analysis/heatmap/map.h"

/* A batch of samples can share one time, so finer columns would show false gaps. */
#define MIN_TIMES_PER_COLUMN 2

/* The accesses of a group but its detail samples, which have no weight, and their pages. */
struct counted {
	size_t count;
	const struct access *accesses[GROUP_SIZE];
	struct mapping *mappings[GROUP_SIZE];
	struct key keys[GROUP_SIZE];
};

/* pages.c: the first pass. */
void map_add_pages(struct map *map, const struct group *group, const struct counted *counted);
void map_note_loss(struct map *map, const struct addrtrace_lost *lost);
void map_merge_pages(struct map *whole, struct map *part);
void map_end_pages(struct map *map);

/* bands.c: makes the bands, and gives each page its place in one. */
void map_lay_out(struct map *map, const struct shape *shape);

/* cells.c: the second pass. */
void map_begin_cells(struct map *map, const struct shape *shape);
void map_add_cells(struct map *part, const struct counted *counted);
void map_mark_gap(struct map *map, __u32 cpu, const union addrtrace_record *record);
void map_merge_cells(struct map *whole, const struct map *part);
void map_end_cells(struct map *map);

#endif
