// SPDX-License-Identifier: GPL-2.0
/* --by function and --by line. Samples are counted by instruction, and each is named only once. */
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
	const struct instruction *busiest;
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
	struct key keys[GROUP_SIZE], *key = keys;
	void *entries[GROUP_SIZE], **entry = entries;

	for_each_access(access, group)
		*key++ = code_key(access_code(group, access), 0);
	table_entries(&((struct code_view *)view)->instructions, keys, group->count, entries);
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
	const struct symbol *function = code_function(code);

	return (struct key){ function ? function->span.from : G_MAXUINT64, code.binary->id };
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

		tally_merge(&row->counted.tally, &next->tally);
		file->earliness = MAX(file->earliness, next->earliness);
		if (!row->busiest || is_busier(&next->key, next->tally.weight, &row->busiest->key,
					       row->busiest->tally.weight))
			row->busiest = next;
	}
	rank_files(&code->rows, &files);
}

static struct code code_of(const struct view *view, const struct code_row *row)
{
	return key_code(view->driver, row->busiest->key);
}

/* A binary that is not at hand is reported as that. */
static bool lacks_source(const struct section *section)
{
	for (guint i = 0; i < section->entries->len; i++) {
		struct code code = code_of(section->view, section->entries->pdata[i]);

		if (!code_line(code).path && binary_image(code.binary))
			return true;
	}
	return false;
}

static void code_section(struct view *view, struct section *section)
{
	const struct grouping *grouping = view->type->data;
	struct code_view *code = (struct code_view *)view;

	gather_rows(code, grouping);
	section->columns = grouping->columns;
	section->things = grouping->things;
	section_rank(section, &code->rows, counted_weight);
	if (grouping->with_source && lacks_source(section))
		section_note(
			section,
			"Code has lines only if it was built with -g, or its debug package is installed.");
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
