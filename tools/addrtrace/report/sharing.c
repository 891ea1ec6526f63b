// SPDX-License-Identifier: GPL-2.0
/* --by sharing: cache lines that several threads use and at least one writes. */
#include <stdio.h>

#include "code.h"
#include "contention.h"
#include "shortlist.h"
#include "text.h"

/* The first pass ranks lines roughly, so many more are judged than are shown. */
#define MIN_LINES_JUDGED  1024
#define JUDGED_PER_SHOWN  16
#define MAX_TOUCHES_SHOWN 12

#define EVENTS_WITH_STORES                                          \
	(1U << ADDRTRACE_EVENT_MEM | 1U << ADDRTRACE_EVENT_STORES | \
	 1U << ADDRTRACE_EVENT_TLB_MISS | 1U << ADDRTRACE_EVENT_RAW)

struct line {
	struct key key;
	__u32 id;
	GPtrArray *touches;
	struct verdict verdict;
};

struct numbered {
	struct key key;
	__u32 id;
};

static const struct column touch_columns[] = {
	{ "Offset", "offset", FORMAT_ID },
	{ "Size", "size", FORMAT_ID },
	{ "Loads", "loads", FORMAT_COUNT },
	{ "Stores", "stores", FORMAT_COUNT },
	{ "HitM", "hitm", FORMAT_COUNT },
	{ "TID", "tid", FORMAT_ID },
	{ "Thread", "thread", FORMAT_TEXT },
	{ "Variable", "variable", FORMAT_TEXT },
	{ "Source", "source", FORMAT_PATH },
	{ "Function", "function", FORMAT_TEXT },
	{},
};

/* Intel reports a locked read-modify-write as a load. */
static bool writes(const struct addrtrace_sample *sample)
{
	return sample->flags & (ADDRTRACE_SAMPLE_STORE | ADDRTRACE_SAMPLE_LOCKED);
}

static void set_key(struct queued *queued, G_GNUC_UNUSED const struct scan *scan,
		    const void *report)
{
	queued->key = block_key(report, &queued->access);
}

static void count_handovers(struct candidate *line, const struct access *access)
{
	if (line->last_thread && line->last_thread != access->thread->id)
		line->handovers += line->handovers < G_MAXUINT16;
	if (writes(access->sample) || access->sample->flags & ADDRTRACE_SAMPLE_HITM)
		line->writes += line->writes < G_MAXUINT16;
	line->last_thread = access->thread->id;
}

static __u64 score_handovers(const void *entry)
{
	const struct candidate *line = entry;

	return line->handovers ? (__u64)MIN(line->handovers, line->writes) << 16 | line->writes : 0;
}

static const struct selection most_handed_over = { set_key, count_handovers, score_handovers };

static void touch_add(struct touch *touch, const struct addrtrace_sample *sample)
{
	touch->last_time = sample->time;
	touch->samples++;
	touch->loads += !!(sample->flags & ADDRTRACE_SAMPLE_LOAD);
	touch->writes += writes(sample);
	touch->hitm += !!(sample->flags & ADDRTRACE_SAMPLE_HITM);
	touch->knows_hitm |= sample->flags & ADDRTRACE_SAMPLE_HAS_HITM;
	touch->size = MAX(touch->size, sample->size);
}

/* Numbers keys from 1, in order of appearance, so that one can be part of another. */
static __u32 number_of(struct table *numbers, struct key key)
{
	struct numbered *entry = table_entry(numbers, key);

	if (!entry->id)
		entry->id = numbers->count;
	return entry->id;
}

/* A touch's key holds its line's id and its offset, its thread's id, and its instruction's. */
static void count_touches(struct table *touches, const struct table *lines, struct report *report)
{
	struct scan *scan = &report->scan;
	g_auto(Table) instructions = {};
	struct access access;

	table_init(&instructions, sizeof(struct numbered));
	scan_start(scan, SCAN_TASKS);
	while (scan_next(scan, &access)) {
		const struct line *line = table_find(lines, block_key(report, &access));
		__u64 vaddr = access.sample->vaddr;
		struct touch *touch;
		struct code code;
		struct key key;

		if (!line)
			continue;
		code = access_code(scan, &access);
		key.value = line->id * CACHE_LINE_BYTES + vaddr % CACHE_LINE_BYTES;
		key.owner = access.thread->id;
		key.detail = number_of(&instructions, code_key(code, 0));
		touch = table_entry(touches, key);
		if (!touch->thread) {
			touch->thread = access.thread;
			touch->mapping = access_mapping(scan, &access);
			touch->code = code;
			touch->vaddr = vaddr;
			touch->first_time = access.sample->time;
		}
		touch_add(touch, access.sample);
	}
}

/* Fills in the lines, and returns how many of them are contended. */
static size_t judge_lines(struct table *lines, struct table *touches, struct report *report)
{
	g_autoptr(GPtrArray) by_id = g_ptr_array_new();
	struct table_cursor cursor = {};
	size_t contended = 0;
	struct touch *touch;
	struct line *line;

	while ((line = table_next(lines, &cursor))) {
		line->id = by_id->len;
		line->touches = g_ptr_array_new();
		g_ptr_array_add(by_id, line);
	}
	if (lines->count)
		count_touches(touches, lines, report);

	for (cursor = (struct table_cursor){}; (touch = table_next(touches, &cursor));) {
		line = by_id->pdata[touch->key.value / CACHE_LINE_BYTES];
		g_ptr_array_add(line->touches, touch);
	}
	for (unsigned int i = 0; i < by_id->len; i++) {
		line = by_id->pdata[i];
		line->verdict = contention_judge(line->touches);
		contended += line->verdict.contended;
	}
	return contended;
}

static __u64 score_line(const void *entry)
{
	const struct verdict *verdict = &((const struct line *)entry)->verdict;

	return verdict->conflicts + verdict->hitm;
}

static int compare_busiest_first(const void *left, const void *right)
{
	const struct touch *a = *(struct touch **)left, *b = *(struct touch **)right;

	if (a->samples != b->samples)
		return a->samples > b->samples ? -1 : 1;
	return (int)touch_offset(a) - (int)touch_offset(b);
}

static void touch_merge(struct touch *sum, const struct touch *part)
{
	sum->samples += part->samples;
	sum->loads += part->loads;
	sum->writes += part->writes;
	sum->hitm += part->hitm;
	sum->knows_hitm |= part->knows_hitm;
	sum->size = MAX(sum->size, part->size);
}

/* The load and the store of one statement make one row. */
static void merge_statements(GPtrArray *touches)
{
	g_auto(Table) statements = {};
	g_auto(Table) rows = {};
	unsigned int kept = 0;

	table_init(&statements, sizeof(struct numbered));
	table_init(&rows, sizeof(struct numbered));
	for (unsigned int i = 0; i < touches->len; i++) {
		struct touch *touch = touches->pdata[i];
		struct key key = touch->key;
		__u32 row;

		key.detail = number_of(&statements, line_key(touch->code));
		row = number_of(&rows, key);
		if (row > kept)
			touches->pdata[kept++] = touch;
		else
			touch_merge(touches->pdata[row - 1], touch);
	}
	g_ptr_array_set_size(touches, (gint)kept);
}

static json_t *touch_row(const struct touch *touch)
{
	json_t *row = json_object();

	row_count(row, "offset", touch_offset(touch));
	json_object_set_new(row, "size", touch->size ? json_integer(touch->size) : json_null());
	row_count(row, "samples", touch->samples);
	row_count(row, "loads", touch->loads);
	row_count(row, "stores", touch->writes);
	json_object_set_new(row, "hitm",
			    touch->knows_hitm ? json_integer((json_int_t)touch->hitm) :
						json_null());
	row_count(row, "pid", touch->thread->process->pid);
	describe_thread(row, touch->thread);
	describe_memory(row, touch->mapping, (struct span){ touch->vaddr, touch->vaddr + 1 });
	describe_source(row, touch->code);
	describe_function(row, touch->code);
	return row;
}

/* A line is named after what its busiest writer touches. */
static const struct touch *leading_touch(const GPtrArray *touches)
{
	const struct touch *leader = touches->pdata[0];

	for (unsigned int i = 1; i < touches->len; i++)
		if (((struct touch *)touches->pdata[i])->writes > leader->writes)
			leader = touches->pdata[i];
	return leader;
}

static json_t *line_row(const struct line *line, const struct report *report)
{
	unsigned int shown = report->json || !report->top ? G_MAXUINT : MAX_TOUCHES_SHOWN;
	json_t *row = json_object(), *touches = json_array();
	const struct touch *leader;
	const struct symbol *variable;
	g_autofree char *name = NULL;

	merge_statements(line->touches);
	g_ptr_array_sort(line->touches, compare_busiest_first);
	leader = leading_touch(line->touches);
	variable = symbol_at(leader->mapping, SYMBOL_VARIABLE, leader->vaddr);
	name = variable ? symbol_name(variable) : NULL;

	row_text(row, "kind", line->verdict.same_bytes ? "true" : "false");
	row_text(row, "variable", name);
	describe_source(row, leader->code);
	row_text(row, "mapping", binary_at(leader->mapping, leader->vaddr)->name);
	json_object_set_new(row, "address", json_address(leader->vaddr & -CACHE_LINE_BYTES));
	if (report->physical)
		json_object_set_new(row, "paddr", json_address(line->key.value));
	describe_process(row, tasks_owner(report->scan.tasks, leader->thread, leader->vaddr));
	row_count(row, "threads", line->verdict.threads);
	row_count(row, "samples", line->verdict.samples);
	row_count(row, "conflicts", line->verdict.conflicts);
	json_object_set_new(row, "hitm",
			    input_fields(&report->scan.input) & ADDRTRACE_FIELD_HITM ?
				    json_integer((json_int_t)line->verdict.hitm) :
				    json_null());
	for (unsigned int i = 0; i < MIN(line->touches->len, shown); i++)
		json_array_append_new(touches, touch_row(line->touches->pdata[i]));
	json_object_set_new(row, "accesses", touches);
	return row;
}

static const char *member(const json_t *row, const char *name)
{
	return json_string_value(json_object_get(row, name));
}

static void print_line(const struct line *line, const json_t *row, unsigned int rank)
{
	const struct verdict *verdict = &line->verdict;
	g_autofree char *mapping = g_path_get_basename(member(row, "mapping"));
	struct sheet sheet;
	json_t *touch;
	size_t index;

	printf("\n%u. %s sharing of %s: line %s in %s, pid %lld\n", rank,
	       verdict->same_bytes ? "True" : "False", member(row, "variable") ?: "unnamed memory",
	       member(row, "address"), mapping, json_integer_value(json_object_get(row, "pid")));
	printf("   %u threads, %s samples, %s conflict%s", verdict->threads,
	       count_words(verdict->samples).text, count_words(verdict->conflicts).text,
	       plural(verdict->conflicts));
	if (verdict->hitm)
		printf(", %s HitM", count_words(verdict->hitm).text);
	putchar('\n');

	sheet_open_table(&sheet, touch_columns, "   ");
	json_array_foreach(json_object_get(row, "accesses"), index, touch)
		sheet_add(&sheet, json_incref(touch));
	sheet_close(&sheet);
	if (sheet.count < line->touches->len)
		printf("   and %zu more; --top all shows them\n", line->touches->len - sheet.count);
}

static void print_lines(const struct table *lines, struct report *report)
{
	g_autoptr(GPtrArray) best = table_best(lines, score_line, report->top);
	struct sheet sheet;

	if (report->json)
		sheet_open_json(&sheet, "rows");
	for (unsigned int i = 0; i < best->len; i++) {
		json_auto_t *row = line_row(best->pdata[i], report);

		if (report->json)
			sheet_add(&sheet, json_incref(row));
		else
			print_line(best->pdata[i], row, i + 1);
	}
	if (report->json)
		sheet_close(&sheet);
}

static bool has_stores(const struct report *report)
{
	const struct addrtrace_start *settings = scan_settings(&report->scan);

	return EVENTS_WITH_STORES & 1U << MIN(settings->event, ADDRTRACE_EVENT_COUNT) &&
	       !settings->min_latency;
}

static void note_limits(struct report *report, size_t contended, size_t judged, size_t candidates)
{
	if (!contended)
		report_note(report,
			    "No cache line was sampled in several threads at a time and written.");
	else if (!has_stores(report))
		report_note(
			report,
			"This trace has no stores, so true and false are judged from loads; 'record -e mem' has both.");
	if (candidates > judged)
		report_note(
			report,
			"Of %s lines that changed threads, the %s that did so most were judged; --top all judges all.",
			count_words(candidates).text, count_words(judged).text);
}

void report_sharing(struct report *report)
{
	size_t limit = report->top ? MAX(report->top * JUDGED_PER_SHOWN, MIN_LINES_JUDGED) : 0;
	g_auto(Table) touches = {};
	g_auto(Table) lines = {};
	struct table_cursor cursor = {};
	size_t candidates, contended;
	struct line *line;

	if (!has_stores(report) && !(input_fields(&report->scan.input) & ADDRTRACE_FIELD_HITM))
		die("--by sharing needs stores or HitM, and this trace has neither; "
		    "'addrtrace record -e mem' records stores");
	table_init(&lines, sizeof(struct line));
	table_init(&touches, sizeof(struct touch));
	report->block_size = CACHE_LINE_BYTES;
	candidates = shortlist(report, &most_handed_over, limit, &lines);
	contended = judge_lines(&lines, &touches, report);

	report_begin(report);
	print_lines(&lines, report);
	report_rows_total(report, contended, "shared lines");
	note_limits(report, contended, lines.count, candidates);
	while ((line = table_next(&lines, &cursor)))
		g_ptr_array_unref(line->touches);
}
