// SPDX-License-Identifier: GPL-2.0
/* --by function and --by line. Samples are counted by instruction, and each is named only once. */
#include <string.h>
#include <xxhash.h>

#include "analysis/describe.h"
#include "analysis/keys.h"
#include "analysis/tally.h"
#include "analysis/views/code.h"

struct instruction {
	struct key key;
	__u64 earliness; /* the complement of its first sample's time, so that zero is never */
	struct tally tally;
};

/* The instructions of a function, or of a line. */
struct code_row {
	struct counted counted;
	const struct instruction *busiest; /* NULL once it has been joined to another row */
	struct family *family; /* while rows are joined */
};

/* The rows whose symbols differ only by a compiler's suffix. */
struct family {
	struct key key;
	struct code_row *head;
	unsigned int originals; /* without a suffix: static functions can share a name */
};

struct source_file {
	struct key key;
	__u64 earliness;
	__u32 rank;
};

struct code_view {
	struct view view;
	struct table instructions;
	struct table rows; /* once the section is made */
};

struct grouping {
	struct key (*key_of)(struct code code);
	const struct column *columns;
	const char *things;
	bool with_source;
};

static const struct column function_columns[] = {
	{ .group = count_columns },
	{ .group = cost_columns },
	{ "Binary", "binary", FORMAT_PATH },
	{ "Function", "function", FORMAT_TEXT },
	{},
};

static const struct column line_columns[] = {
	{ .group = count_columns },
	{ .group = cost_columns },
	{ "Source", "source", FORMAT_PATH },
	{ "Binary", "binary", FORMAT_PATH },
	{ "Function", "function", FORMAT_TEXT },
	{},
};

static void code_init(struct view *view)
{
	table_init(&((struct code_view *)view)->instructions, sizeof(struct instruction));
}

static void code_clear(struct view *view)
{
	table_clear(&((struct code_view *)view)->instructions);
	table_clear(&((struct code_view *)view)->rows);
}

static void code_add(struct view *view, const struct group *group)
{
	struct key keys[GROUP_SIZE];
	size_t count = 0;
	void *entries[GROUP_SIZE], **entry = entries;

	for_each_access(access, group)
		keys[count++] = code_key(access_code(group, access), 0);
	table_entries(&((struct code_view *)view)->instructions, keys, count, entries);
	for_each_access(access, group) {
		struct instruction *instruction = *entry++;

		instruction->earliness = MAX(instruction->earliness, ~access->sample->time);
		tally_add(&instruction->tally, group, access);
	}
}

static void instruction_merge(void *sum, const void *entry)
{
	const struct instruction *part = entry;
	struct instruction *instruction = sum;

	instruction->earliness = MAX(instruction->earliness, part->earliness);
	tally_merge(&instruction->tally, &part->tally);
}

static void code_merge(struct view *whole, struct view *part)
{
	table_merge(&((struct code_view *)whole)->instructions,
		    &((struct code_view *)part)->instructions, instruction_merge);
}

static size_t code_bytes(const struct view *view)
{
	return table_bytes(&((const struct code_view *)view)->instructions);
}

static struct key function_key(struct code code)
{
	__u64 start;

	return (struct key){ code_start(code, &start) ? start : G_MAXUINT64, code.binary->id };
}

struct key line_key(struct code code)
{
	struct source_line line = code_line(code);

	return line.path ? (struct key){ line.number, code.binary->id, line.file } :
			   function_key(code);
}

static struct source_file *file_of(struct table *files, const struct code_row *row)
{
	return table_entry(files, (struct key){ row->counted.key.detail, row->counted.key.owner });
}

static __u64 file_earliness(const void *file)
{
	return ((const struct source_file *)file)->earliness;
}

/* Of lines that tie in all else, the one whose file was sampled first is to come first. */
static void rank_files(struct table *rows, struct table *files)
{
	g_autoptr(GPtrArray) ranked = table_best(files, file_earliness, 0, NULL);

	for (guint i = 0; i < ranked->len; i++)
		((struct source_file *)ranked->pdata[i])->rank = i;
	for (size_t i = 0; i < rows->count; i++) {
		struct code_row *row = table_at(rows, i);

		row->counted.key.detail = file_of(files, row)->rank;
	}
}

static void add_to_row(struct code_row *row, const struct tally *tally,
		       const struct instruction *busiest)
{
	tally_merge(&row->counted.tally, tally);
	if (!row->busiest || is_busier(&busiest->key, busiest->tally.weight, &row->busiest->key,
				       row->busiest->tally.weight))
		row->busiest = busiest;
}

static void gather_rows(struct code_view *code, const struct grouping *grouping)
{
	g_auto(Table) files = {};

	table_init(&files, sizeof(struct source_file));
	table_clear(&code->rows);
	table_init(&code->rows, sizeof(struct code_row));
	for (size_t i = 0; i < code->instructions.count; i++) {
		const struct instruction *next = table_at(&code->instructions, i);
		struct code_row *row =
			table_entry(&code->rows,
				    grouping->key_of(key_code(code->view.driver, next->key)));
		struct source_file *file = file_of(&files, row);

		add_to_row(row, &next->tally, next);
		file->earliness = MAX(file->earliness, next->earliness);
	}
	rank_files(&code->rows, &files);
}

static struct code code_of(const struct view *view, const struct code_row *row)
{
	return key_code(view->driver, row->busiest->key);
}

/* Returns NULL for code without a symbol. A JIT compiler makes one function again and again. */
static struct family *family_of(struct table *families, struct code code, bool *is_original)
{
	const struct symbol *function = code_function(code);
	g_autofree char *stem = function ? symbol_stem(function) : NULL;

	if (!stem)
		return NULL;
	*is_original = !function->verbatim && function->name[strlen(stem)] != '.';
	return table_entry(families,
			   (struct key){ XXH3_64bits(stem, strlen(stem)), code.binary->id });
}

/* A function's cold part and its specialised copies are one function in the source. */
static void join_copies(struct code_view *code)
{
	g_auto(Table) families = {};

	table_init(&families, sizeof(struct family));
	for (size_t i = 0; i < code->rows.count; i++) {
		struct code_row *row = table_at(&code->rows, i);
		bool is_original = false;
		struct family *family = family_of(&families, code_of(&code->view, row),
						  &is_original);

		row->family = family;
		if (!family)
			continue;
		family->originals += is_original;
		if (!family->head || key_compare(&row->counted.key, &family->head->counted.key) < 0)
			family->head = row;
	}
	for (size_t i = 0; i < code->rows.count; i++) {
		struct code_row *row = table_at(&code->rows, i);
		const struct family *family = g_steal_pointer(&row->family);

		if (family && family->originals < 2 && family->head != row)
			add_to_row(family->head, &row->counted.tally,
				   g_steal_pointer(&row->busiest));
	}
}

static __u64 row_weight(const void *row)
{
	return ((const struct code_row *)row)->busiest ? counted_weight(row) : 0;
}

/* A binary that is not at hand is reported as that. */
static bool lacks_source(struct code code)
{
	return code.binary->kind == BINARY_FILE && binary_image(code.binary) &&
	       !code_line(code).path;
}

static bool lacks_symbol(struct code code)
{
	__u64 start;

	return !code_function(code) && code_start(code, &start);
}

static bool lacks_jit_map(struct code code)
{
	return code.binary->kind == BINARY_ANONYMOUS;
}

static void note_if_any(struct section *section, bool (*holds)(struct code code), const char *note)
{
	for (guint i = 0; i < section->entries->len; i++) {
		if (holds(code_of(section->view, section->entries->pdata[i]))) {
			section_note(section, "%s", note);
			return;
		}
	}
}

static void code_section(struct view *view, struct section *section)
{
	const struct grouping *grouping = view->type->data;
	struct code_view *code = (struct code_view *)view;

	gather_rows(code, grouping);
	section->columns = grouping->columns;
	section->things = grouping->things;
	if (!grouping->with_source)
		join_copies(code);
	section_rank(section, &code->rows, row_weight);
	if (grouping->with_source)
		note_if_any(
			section, lacks_source,
			"Code has lines only if it was built with -g, or its debug package is installed.");
	else
		note_if_any(
			section, lacks_symbol,
			"Code without symbols shows as BINARY+ADDRESS; its debug package, or a build that is not stripped, would name it.");
	note_if_any(
		section, lacks_jit_map,
		"Generated code has names if its runtime writes /tmp/perf-PID.map, as node does with --perf-basic-prof.");
}

static json_t *code_row(struct view *view, void *entry)
{
	const struct grouping *grouping = view->type->data;
	json_t *row = tally_row(&((struct counted *)entry)->tally, view->driver);

	if (grouping->with_source)
		describe_source(row, code_of(view, entry));
	describe_function(row, code_of(view, entry));
	return row;
}

#define CODE_VIEW(...)                                                                    \
	{                                                                                 \
		.size = sizeof(struct code_view), .init = code_init, .clear = code_clear, \
		.merge = code_merge, .bytes = code_bytes, .needs = NEED_NAMES,            \
		.data = &(const struct grouping){ __VA_ARGS__ }, .add = code_add,         \
		.section = code_section, .row = code_row,                                 \
	}

const struct view_type function_view = CODE_VIEW(function_key, function_columns, "functions",
						 false);
const struct view_type line_view = CODE_VIEW(line_key, line_columns, "lines", true);
