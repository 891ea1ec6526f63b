/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The heat map is a view that takes two passes. The first finds the pages and the time that the
 * samples cover. The pages are then sorted into bands, one above the other, and the second pass
 * fills in the cells.
 */
#ifndef ADDRTRACE_MAP_H
#define ADDRTRACE_MAP_H

#include "analysis/driver.h"

/* No map has more, whatever its shape allows. */
#define MAP_MAX_COLUMNS 2000
/* A variable or a heap block of this size is a band of its own. */
#define LARGE_BYTES   (64 << 10)
#define SEVERAL_SITES G_MAXUINT32

struct page {
	struct key key; /* address, process and binary */
	__u64 weight;
	__u64 first_time;
	union {
		__u64 first_position; /* in the first pass, for samples that share a time */
		const struct binary
			*binary; /* after it: its name, which for a .bss is not its mapping's */
	};
	struct mapping *mapping; /* of its first sample */
	__u16 first_offset; /* likewise */
	bool has_small_blocks;
	__u32 site; /* of the heap blocks that its samples were in: 0, an id, or SEVERAL_SITES */
	/* The rest is set between the passes. */
	__u16 band;
	__u32 index; /* in the table */
	__u64 depth; /* bytes from the top of its band to its own, once gaps are folded */
};

/* A mapping, or a large variable or block; or, as the last band, all that got none of its own. */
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

/* The time of one column. */
struct slice {
	__u64 pages; /* distinct ones sampled in it; nothing can make up for thinning here */
	__u64 new_pages; /* those that no earlier slice has */
	enum gap gap; /* the worst */
};

/* What a form of output has room for. The map may take fewer columns. */
struct shape {
	unsigned int columns;
	unsigned int rows;
	unsigned int row_step; /* a band's rows are a multiple of this */
	unsigned int min_band_rows;
	unsigned int max_bands;
};

/* Chooses the shape, once the number of samples is known. */
typedef struct shape shaper(const void *context, __u64 samples);

struct map {
	struct view view;
	struct table pages;
	__u64 first_time;
	__u64 last_time;
	__u64 lightest; /* of the samples' weights, and so the bottom of the scale */
	__u64 heaviest;
	const struct process *busiest;
	GArray *bands; /* from the top: high addresses first */
	unsigned int columns;
	unsigned int rows;
	__u64 *cells; /* weights, row by row; NULL if no sample has a weight */
	__u64 hottest; /* the top of the scale */
	struct slice *slices; /* one per column */
	/* The rest is for the passes. */
	shaper *choose_shape;
	const void *context;
	struct site_names *sites; /* while the bands are made */
	GHashTable *times; /* distinct ones, up to as many as can matter */
	struct span losses; /* from the start of the first to the end of the last */
	double columns_per_ns;
	__u64 *sampled; /* for each column, a bit for each page; all threads set them */
	struct open_gaps *open_gaps; /* by CPU */
};

/* Give its view to driver_run(), and then to view_free(). */
struct map *map_new(const struct driver *driver, shaper *choose_shape, const void *context);

static inline struct band *map_band(const struct map *map, unsigned int index)
{
	return &g_array_index(map->bands, struct band, index);
}

static inline const struct totals *map_totals(const struct map *map)
{
	return &map->view.driver->totals;
}

#endif
