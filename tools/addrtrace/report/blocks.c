// SPDX-License-Identifier: GPL-2.0
/* --by page, hugepage and cacheline */
#include "shortlist.h"
#include "text.h"

#define HUGE_PAGE_BYTES (2ULL << 20)
/* With more blocks than this, two passes with a small table beat one with a large one. */
#define MAX_FULL_ROWS 32768

struct block {
	struct counted counted;
	/* Of the first sample. */
	const struct process *process;
	struct mapping *mapping;
	__u64 vaddr;
	bool mixed; /* others fell in a mapping of another name */
};

static const struct column columns[] = {
	{ .group = count_columns },
	{ "Stores", "store_percent", FORMAT_PERCENT },
	{ "L3 miss", "l3_miss_percent", FORMAT_PERCENT },
	{ "TLB miss", "tlb_miss_percent", FORMAT_PERCENT },
	{ "Physical", "paddr", FORMAT_TEXT },
	{ "Address", "address", FORMAT_TEXT },
	{ "PID", "pid", FORMAT_ID },
	{ "Mapping", "mapping", FORMAT_PATH },
	{ "Variable", "variable", FORMAT_TEXT },
	{},
};

/* A page that is given over to another file is another page. A huge page holds many mappings. */
static struct key key_of(const struct report *report, const struct access *access, __u64 size)
{
	struct key key = block_key(report, access, size);

	if (!report->physical && size <= PAGE_BYTES)
		key.detail = access_mapping(&report->scan, access)->binary->id;
	return key;
}

static void count_weight(struct candidate *candidate, const struct access *access)
{
	candidate->weight += access->weight;
}

static __u64 score_weight(const void *candidate)
{
	return ((const struct candidate *)candidate)->weight;
}

static const struct selection hottest = { key_of, count_weight, score_weight };

static void block_add(struct block *block, const struct scan *scan, const struct access *access)
{
	if (!block->mapping) {
		block->process = access_owner(scan, access);
		block->mapping = access_mapping(scan, access);
		block->vaddr = access->sample->vaddr;
	} else if (!block->counted.key.detail) {
		block->mixed |= access_mapping(scan, access)->binary != block->mapping->binary;
	}
	tally_add(&block->counted.tally, access);
}

/* Gives up, and returns false, if there are too many. */
static bool count_all(struct table *blocks, struct report *report, __u64 size)
{
	struct access access;

	scan_start(&report->scan, SCAN_TASKS);
	while (scan_next(&report->scan, &access)) {
		struct key key = key_of(report, &access, size);

		if (key.owner)
			block_add(table_entry(blocks, key), &report->scan, &access);
		if (report->top && blocks->count > MAX(MAX_FULL_ROWS, report->top))
			return false;
	}
	return true;
}

static void count_chosen(struct table *blocks, struct report *report, __u64 size)
{
	struct access access;

	scan_start(&report->scan, SCAN_TASKS);
	while (scan_next(&report->scan, &access)) {
		struct block *block = table_find(blocks, key_of(report, &access, size));

		if (block)
			block_add(block, &report->scan, &access);
	}
}

static json_t *block_row(const struct block *block, const struct report *report, __u64 size)
{
	json_t *row = tally_row(&block->counted.tally, &report->scan);
	__u64 address = block->vaddr & -size;

	if (report->physical)
		json_object_set_new(row, "paddr", json_address(block->counted.key.value));
	json_object_set_new(row, "address", json_address(address));
	describe_process(row, block->process);
	if (size <= PAGE_BYTES) {
		describe_memory(row, block->mapping, (struct span){ address, address + size });
	} else {
		g_autofree char *name = g_strconcat(binary_at(block->mapping, block->vaddr)->name,
						    block->mixed ? " and others" : "", NULL);

		row_text(row, "mapping", name);
	}
	return row;
}

static void report_blocks(struct report *report, __u64 size, const char *things)
{
	g_autoptr(GPtrArray) best = NULL;
	g_auto(Table) blocks = {};
	struct sheet sheet;
	size_t total;

	table_init(&blocks, sizeof(struct block));
	if (count_all(&blocks, report, size)) {
		total = blocks.count;
	} else {
		table_clear(&blocks);
		table_init(&blocks, sizeof(struct block));
		total = shortlist(report, &hottest, size, report->top, &blocks);
		count_chosen(&blocks, report, size);
	}

	report_begin(report);
	best = table_best(&blocks, counted_weight, report->top);
	report_section(report, &sheet, "rows", NULL, columns);
	for (unsigned int i = 0; i < best->len; i++)
		sheet_add(&sheet, block_row(best->pdata[i], report, size));
	sheet_close(&sheet);
	report_rows_total(report, total, things);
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
