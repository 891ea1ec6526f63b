// SPDX-License-Identifier: GPL-2.0
/* --by function and --by line */
#include "analysis/views/code.h"

/* The instructions of a function, or of a line. */
struct group {
	struct counted counted;
	const struct counted *busiest;
};

struct grouping {
	struct key (*key_of)(struct code code);
	const struct column *columns;
	bool with_source;
};

static struct key instruction_key(struct access *access, const struct scan *scan,
				  G_GNUC_UNUSED void *context)
{
	return code_key(access_code(scan, access), 0);
}

void instructions_add(struct table *instructions, struct scan *scan)
{
	scan_set_keys(scan, instructions, instruction_key, NULL);
	tallies_add(instructions, scan);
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

static const struct grouping by_function = { function_key, function_columns, false };
static const struct grouping by_line = { line_key, line_columns, true };

static void gather_groups(struct table *groups, const struct table *instructions,
			  const struct grouping *grouping, const struct names *names)
{
	table_init(groups, sizeof(struct group));
	for (size_t i = 0; i < instructions->count; i++) {
		const struct counted *next = table_at(instructions, i);
		struct group *group = table_entry(groups,
						  grouping->key_of(key_code(names, next->key)));
		const struct counted *rival = group->busiest;

		tally_merge(&group->counted.tally, &next->tally);
		if (!rival ||
		    is_busier(&next->key, next->tally.weight, &rival->key, rival->tally.weight))
			group->busiest = next;
	}
}

static size_t print_groups(const struct table *instructions, const struct grouping *grouping,
			   struct report *report, const char *name, const char *title)
{
	g_autoptr(GPtrArray) best = NULL;
	g_auto(Table) groups = {};
	bool lacks_source = false;
	struct sheet sheet;

	gather_groups(&groups, instructions, grouping, report->scan.names);
	best = table_best(&groups, counted_weight, report->top);
	report_section(report, &sheet, name, title, grouping->columns);
	for (unsigned int i = 0; i < best->len; i++) {
		const struct group *group = best->pdata[i];
		json_t *row = tally_row(&group->counted.tally, &report->scan);
		struct code code = key_code(report->scan.names, group->busiest->key);

		if (grouping->with_source) {
			describe_source(row, code);
			/* A binary that is not at hand has been reported as that. */
			lacks_source |= json_is_null(json_object_get(row, "source")) &&
					binary_image(code.binary);
		}
		describe_function(row, code);
		sheet_add(&sheet, row);
	}
	sheet_close(&sheet);
	if (lacks_source)
		report_note(
			report,
			"Code has lines only if it was built with -g, or its debug package is installed.");
	return groups.count;
}

size_t functions_print(const struct table *instructions, struct report *report, const char *name,
		       const char *title)
{
	return print_groups(instructions, &by_function, report, name, title);
}

static void report_code(struct report *report, const struct grouping *grouping, const char *things)
{
	g_auto(Table) instructions = {};

	table_init(&instructions, sizeof(struct counted));
	scan_start(&report->scan, SCAN_TASKS);
	while (scan_next(&report->scan))
		instructions_add(&instructions, &report->scan);
	report_begin(report);
	report_rows_total(report, print_groups(&instructions, grouping, report, "rows", NULL),
			  things);
}

void report_function(struct report *report)
{
	report_code(report, &by_function, "functions");
}

void report_line(struct report *report)
{
	report_code(report, &by_line, "lines");
}
