// SPDX-License-Identifier: GPL-2.0
#include "analysis/describe.h"
#include "analysis/sharing/cause.h"
#include "analysis/sharing/findings.h"
#include "analysis/sharing/shared-memory.h"
#include "analysis/views/code.h"

#define MAX_TOUCHES_SHOWN 12
/* Fewer conflicts than this come about by chance, when turns are a few samples long. */
#define MIN_SURE_PROOFS 10

static const struct column touch_columns[] = {
	{ "Offset", "offset", FORMAT_ID },	 { "Size", "size", FORMAT_ID },
	{ "Loads", "loads", FORMAT_COUNT },	 { "Stores", "stores", FORMAT_COUNT },
	{ "HitM", "hitm", FORMAT_COUNT },	 { "TID", "tid", FORMAT_ID },
	{ "Thread", "thread", FORMAT_TEXT },	 { "Variable", "variable", FORMAT_TEXT },
	{ "Field", "field", FORMAT_TEXT },	 { "Source", "source", FORMAT_PATH },
	{ "Function", "function", FORMAT_TEXT }, {},
};

static __u64 score_line(const void *entry)
{
	return ((const struct line *)entry)->verdict.score;
}

static int compare_busiest_first(const void *left, const void *right)
{
	const struct touch *a = *(struct touch **)left, *b = *(struct touch **)right;
	struct key a_code = code_key(a->code, 0), b_code = code_key(b->code, 0);

	if (a->weight != b->weight)
		return a->weight > b->weight ? -1 : 1;
	if (a->hitm_weight != b->hitm_weight)
		return a->hitm_weight > b->hitm_weight ? -1 : 1;
	if (touch_offset(a) != touch_offset(b))
		return touch_offset(a) < touch_offset(b) ? -1 : 1;
	if (a->thread != b->thread)
		return a->thread->id < b->thread->id ? -1 : 1;
	return key_compare(&a_code, &b_code);
}

static void touch_merge(struct touch *sum, const struct touch *part)
{
	sum->samples += part->samples;
	sum->loads += part->loads;
	sum->writes += part->writes;
	sum->hitm += part->hitm;
	sum->weight += part->weight;
	sum->write_weight += part->write_weight;
	sum->hitm_weight += part->hitm_weight;
	sum->knows_hitm |= part->knows_hitm;
	sum->size = MAX(sum->size, part->size);
}

/* The load and the store of one statement make one row, which is named after the busier. */
static void merge_statements(GPtrArray *touches, struct table *statements, struct table *rows)
{
	size_t first_row = rows->count;
	unsigned int kept = 0;

	g_ptr_array_sort(touches, compare_busiest_first);
	for (unsigned int i = 0; i < touches->len; i++) {
		struct touch *touch = touches->pdata[i];
		struct key key = touch->key;
		size_t row;

		key.detail = table_index(statements, line_key(touch->code));
		row = table_index(rows, key) - first_row;
		if (row == kept)
			touches->pdata[kept++] = touch;
		else
			touch_merge(touches->pdata[row], touch);
	}
	g_ptr_array_set_size(touches, (gint)kept);
	g_ptr_array_sort(touches, compare_busiest_first);
}

void findings_rank(struct section *section, const struct table *lines)
{
	g_auto(Table) statements = {};
	g_auto(Table) rows = {};

	section->form = SECTION_FINDINGS;
	section->columns = touch_columns;
	section->things = "shared lines";
	section_rank(section, lines, score_line);
	table_init(&statements, sizeof(struct key));
	table_init(&rows, sizeof(struct key));
	for (guint i = 0; i < section->entries->len; i++)
		merge_statements(((struct line *)section->entries->pdata[i])->touches, &statements,
				 &rows);
}

static json_t *touch_row(const struct touch_namer *namer, const struct touch *touch)
{
	struct datum datum = touch_datum(namer, touch);
	json_t *row = json_object();

	json_set_count(row, "offset", touch_offset(touch));
	json_object_set_new(row, "size", touch->size ? json_integer(touch->size) : json_null());
	json_set_count(row, "samples", touch->samples);
	json_set_count(row, "loads", touch->loads);
	json_set_count(row, "stores", touch->writes);
	json_object_set_new(row, "hitm",
			    touch->knows_hitm ? json_integer((json_int_t)touch->hitm) :
						json_null());
	json_object_set_new(row, "address", json_address(touch->vaddr));
	json_set_count(row, "pid", touch->thread->process->pid);
	describe_thread(row, touch->thread);
	describe_memory(row, datum.mapping, (struct span){ touch->vaddr, touch->vaddr + 1 });
	describe_datum(row, &datum);
	describe_source(row, touch->code);
	describe_function(row, touch->code);
	return row;
}

/* A line is named after what its busiest writer touches. */
static const struct touch *leading_touch(const GPtrArray *touches)
{
	const struct touch *leader = touches->pdata[0];

	for (unsigned int i = 1; i < touches->len; i++)
		if (((struct touch *)touches->pdata[i])->write_weight > leader->write_weight)
			leader = touches->pdata[i];
	return leader;
}

static unsigned int count_processes(const GPtrArray *touches)
{
	g_autoptr(GHashTable) processes = g_hash_table_new(NULL, NULL);

	for (unsigned int i = 0; i < touches->len; i++)
		g_hash_table_add(processes, ((struct touch *)touches->pdata[i])->thread->process);
	return g_hash_table_size(processes);
}

static void describe_verdict(json_t *row, const struct line *line, const struct input *input)
{
	const struct verdict *verdict = &line->verdict;

	json_set_count(row, "processes", count_processes(line->touches));
	json_set_count(row, "threads", verdict->threads);
	json_set_count(row, "samples", verdict->samples);
	json_object_set_new(row, "contended", json_boolean(verdict->proofs));
	json_object_set_new(row, "uncertain",
			    json_boolean(verdict->proofs && verdict->proofs < MIN_SURE_PROOFS));
	json_set_count(row, "conflicts", verdict->conflicts);
	json_set_count(row, "handovers", line->turns.handovers);
	json_object_set_new(row, "hitm",
			    input_fields(input) & ADDRTRACE_FIELD_HITM ?
				    json_integer((json_int_t)verdict->hitm) :
				    json_null());
}

static void describe_touches(json_t *row, const struct touch_namer *namer, const GPtrArray *touches,
			     struct view_options options)
{
	unsigned int shown = options.brief && options.top ? MAX_TOUCHES_SHOWN : G_MAXUINT;
	json_t *rows = json_array();

	for (unsigned int i = 0; i < MIN(touches->len, shown); i++)
		json_array_append_new(rows, touch_row(namer, touches->pdata[i]));
	json_object_set_new(row, "accesses", rows);
	if (touches->len > shown)
		json_set_count(row, "accesses_left_out", touches->len - shown);
}

json_t *finding_row(struct view *view, const struct table *blocks, const struct line *line)
{
	const struct touch *leader = leading_touch(line->touches);
	const struct touch_namer namer = { view->driver->objects,
					   names_cache_new(view->driver->names), blocks };
	struct datum datum = touch_datum(&namer, leader);
	const struct symbol *variable = variable_at(datum.mapping, leader->vaddr);
	g_autofree char *name = variable ? symbol_name(variable) : NULL;
	json_t *row = json_object();

	json_set_text(row, "kind", line->verdict.same_bytes ? "true" : "false");
	json_set_text(row, "variable", name);
	describe_datum(row, &datum);
	if (!line->verdict.same_bytes)
		describe_cause(row, &namer, leader, line->touches);
	describe_source(row, leader->code);
	json_set_text(row, "mapping", binary_at(datum.mapping, leader->vaddr)->name);
	json_object_set_new(row, "address", json_address(leader->vaddr & -CACHE_LINE_BYTES));
	if (view->options.physical)
		json_object_set_new(row, "paddr", json_address(line->key.value));
	if (key_is_shared(&line->key))
		json_set_count(row, "file_offset", line->key.value);
	describe_process(row, names_owner(namer.names, leader->thread, leader->vaddr));
	describe_verdict(row, line, view->driver->input);
	describe_touches(row, &namer, line->touches, view->options);
	names_cache_free(namer.names);
	return row;
}
