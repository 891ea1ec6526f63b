// SPDX-License-Identifier: GPL-2.0
/* --by page, hugepage and cacheline */
#include "analysis/views/shortlist.h"
#include "base/text.h"

/*
 * Past so many rows, start again with a shortlist. Pages seldom get that far. Cache lines mostly
 * do, so there it is best to find out early.
 */
#define MAX_PAGE_ROWS (1 << 20)
#define MAX_LINE_ROWS (1 << 15)

struct block {
	struct counted counted;
	/* Of the earliest sample. */
	__u64 time;
	struct mapping *mapping;
	__u64 vaddr;
	__u32 process; /* its id, which keeps a block within three cache lines */
	bool mixed; /* others fell in a mapping of another name */
};

static const struct column columns[] = {
	{ .group = count_columns },
	{ "Stores", "store_percent", FORMAT_RATE },
	{ "L3 miss", "l3_miss_percent", FORMAT_RATE },
	{ "TLB miss", "tlb_miss_percent", FORMAT_RATE },
	{ "Physical", "paddr", FORMAT_TEXT },
	{ "Address", "address", FORMAT_TEXT },
	{ "PID", "pid", FORMAT_ID },
	{ "Mapping", "mapping", FORMAT_PATH },
	{ "Variable", "variable", FORMAT_TEXT },
	{},
};

/* A page that is given over to another file is another page. A huge page holds many mappings. */
static struct key key_of(struct access *access, const struct scan *scan, void *context)
{
	const struct report *report = context;
	struct key key = block_key(report, access);

	access->mapping = access_mapping(scan, access);
	if (!report->physical && report->block_size <= PAGE_BYTES)
		key.detail = access->mapping->binary->id;
	return key;
}

static void set_keys(struct report *report, const struct table *table)
{
	scan_set_keys(&report->scan, table, key_of, report);
}

static void count_weight(struct candidate *candidate, const struct access *access)
{
	candidate->weight += access->weight;
}

static __u64 score_weight(const void *candidate)
{
	return ((const struct candidate *)candidate)->weight ?: 1;
}

static const struct selection hottest = { 0, set_keys, count_weight, score_weight };

static inline void block_add(struct block *block, const struct scan *scan,
			     const struct access *access)
{
	bool first = !block->mapping;

	block->mixed |= !first && access->mapping->binary != block->mapping->binary;
	if (first || access->sample->time < block->time) {
		block->time = access->sample->time;
		block->process = access_owner(scan, access)->id;
		block->mapping = access->mapping;
		block->vaddr = access->sample->vaddr;
	}
	tally_add(&block->counted.tally, access);
}

/* Gives up, and returns false, if there are too many. */
static bool count_all(struct table *blocks, struct census *census, struct report *report)
{
	size_t most = report->block_size < PAGE_BYTES ? MAX_LINE_ROWS : MAX_PAGE_ROWS;
	struct scan *scan = &report->scan;

	most = report->top ? MAX(most, report->top) : G_MAXSIZE;
	scan_start(scan, block_needs(report));
	while (blocks->count <= most && scan_next(scan)) {
		set_keys(report, blocks);
		for (struct access *access = scan->group; access < scan->group_end; access++)
			if (access->key.owner)
				block_add(access_entry(blocks, access), scan, access);
			else
				census->unplaced++;
	}
	census->blocks = blocks->count;
	return blocks->count <= most;
}

static void count_chosen(struct table *blocks, struct report *report)
{
	struct scan *scan = &report->scan;
	struct sieve sieve;

	sieve_init(&sieve, blocks);
	scan_start(scan, block_needs(report));
	while (scan_next(scan)) {
		sieve_apply(&sieve, report);
		set_keys(report, blocks);
		for (struct access *access = scan->group; access < scan->group_end; access++) {
			struct block *block = access_find(blocks, access);

			if (block)
				block_add(block, scan, access);
		}
	}
}

static json_t *block_row(const struct block *block, const struct report *report)
{
	__u64 size = report->block_size;
	json_t *row = tally_row(&block->counted.tally, &report->scan);
	__u64 address = block->vaddr & -size;

	if (report->physical)
		json_object_set_new(row, "paddr", json_address(block->counted.key.value));
	json_object_set_new(row, "address", json_address(address));
	describe_process(row, names_process_by_id(report->scan.names, block->process));
	if (size <= PAGE_BYTES) {
		describe_memory(row, block->mapping, (struct span){ address, address + size });
	} else {
		g_autofree char *name = g_strconcat(binary_at(block->mapping, block->vaddr)->name,
						    block->mixed ? " and others" : "", NULL);

		json_set_text(row, "mapping", name);
	}
	return row;
}

static void report_blocks(struct report *report, __u64 size, const char *things)
{
	g_autoptr(GPtrArray) best = NULL;
	g_auto(Table) blocks = {};
	struct census census = {};
	struct sheet sheet;

	report->block_size = size;
	table_init(&blocks, sizeof(struct block));
	if (!count_all(&blocks, &census, report)) {
		table_clear(&blocks);
		table_init(&blocks, sizeof(struct block));
		census = shortlist(report, &hottest, report->top, &blocks);
		count_chosen(&blocks, report);
	}

	report_begin(report);
	best = table_best(&blocks, counted_weight, report->top);
	report_section(report, &sheet, "rows", NULL, columns);
	for (unsigned int i = 0; i < best->len; i++)
		sheet_add(&sheet, block_row(best->pdata[i], report));
	sheet_close(&sheet);
	report_rows_total(report, census.blocks, things);
	census_note(&census, report);
}

void report_page(struct report *report)
{
	report_blocks(report, PAGE_BYTES, "pages of 4 KiB");
}

void report_hugepage(struct report *report)
{
	report_blocks(report, HUGE_PAGE_BYTES, "blocks of 2 MiB");
}

void report_cacheline(struct report *report)
{
	report_blocks(report, CACHE_LINE_BYTES, "cache lines");
}
