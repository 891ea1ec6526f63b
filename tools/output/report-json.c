// SPDX-License-Identifier: GPL-2.0
/*
 * jansson writes every name and value. It can only write what it holds whole, and the rows may not
 * fit in memory, so the commas between the report's members and between its rows are put here.
 */
#include "output/report.h"

#define STYLE (JSON_REAL_PRECISION(6) | JSON_ENCODE_ANY)

/* An object or an array that is being written, with a line for each element. */
struct container {
	FILE *out;
	const char *indent;
	bool has_elements;
};

static void begin_element(struct container *container)
{
	fputs(container->has_elements ? ",\n" : "\n", container->out);
	fputs(container->indent, container->out);
	container->has_elements = true;
}

static void put_value(FILE *out, json_t *value)
{
	json_dumpf(value, out, STYLE);
	json_decref(value);
}

static void begin_member(struct container *object, const char *name)
{
	begin_element(object);
	put_value(object->out, json_string(name));
	fputs(": ", object->out);
}

static void put_member(struct container *object, const char *name, json_t *value)
{
	begin_member(object, name);
	put_value(object->out, value);
}

static void put_members(struct container *object, json_t *members)
{
	const char *name;
	json_t *value;

	json_object_foreach(members, name, value)
		put_member(object, name, json_incref(value));
}

static void put_section(struct container *object, const struct section *section)
{
	struct container rows = { object->out, "    " };

	begin_member(object, section->name);
	fputc('[', rows.out);
	for (size_t i = 0; i < section->entries->len; i++) {
		begin_element(&rows);
		put_value(rows.out, section_row(section, i));
	}
	fputs(rows.has_elements ? "\n  ]" : "]", rows.out);
	if (section->things)
		put_member(object, "rows_total", json_integer((json_int_t)section->total));
	put_members(object, section->facts);
}

void report_print_json(const struct report *report, FILE *out)
{
	struct container object = { out, "  " };
	json_t *notes = report_notes(report);
	json_auto_t *problems = NULL;

	fputc('{', out);
	put_members(&object, report->head);
	for (guint i = 0; i < report->sections->len; i++)
		put_section(&object, report->sections->pdata[i]);
	problems = report_binary_problems(report);
	json_array_extend(notes, problems);
	put_member(&object, "notes", notes);
	fputs("\n}\n", out);
}
