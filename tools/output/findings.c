// SPDX-License-Identifier: GPL-2.0
#include "output/findings.h"
#include "output/sheet.h"

static const char *text_of(const json_t *row, const char *member)
{
	return json_string_value(json_object_get(row, member));
}

/* 0 if it is null or absent. */
static __u64 count_of(const json_t *row, const char *member)
{
	return json_integer_value(json_object_get(row, member));
}

static bool holds(const json_t *row, const char *member)
{
	return json_is_true(json_object_get(row, member));
}

static void print_count(FILE *out, __u64 count, const char *thing)
{
	fprintf(out, ", %s %s%s", count_words(count).text, thing, plural(count));
}

static void print_counts(const json_t *row, FILE *out)
{
	fprintf(out, "   %llu threads", count_of(row, "threads"));
	if (count_of(row, "processes") > 1)
		fprintf(out, " in %llu processes", count_of(row, "processes"));
	print_count(out, count_of(row, "samples"), "sample");
	if (holds(row, "contended")) {
		print_count(out, count_of(row, "conflicts"), "conflict");
	} else {
		print_count(out, count_of(row, "handovers"), "handover");
		fputs(" and no conflict", out);
	}
	if (count_of(row, "hitm"))
		fprintf(out, ", %s HitM", count_words(count_of(row, "hitm")).text);
	fputs(holds(row, "uncertain") ? ": too few to be sure\n" : "\n", out);
}

/* A variable's name says enough. Elsewhere the type tells more than the object does. */
static char *name_of_data(const json_t *row)
{
	const char *type = text_of(row, "type"), *object = text_of(row, "object");

	if (text_of(row, "variable") || !(type || text_of(row, "site")))
		return g_strdup(text_of(row, "variable") ?: "unnamed memory");
	return type && object ? g_strdup_printf("%s in %s", type, object) :
				g_strdup(type ?: object);
}

static void print_finding(const json_t *row, size_t rank, const struct column *columns, FILE *out)
{
	g_autofree char *data = name_of_data(row);
	g_autofree char *mapping = g_path_get_basename(text_of(row, "mapping"));
	struct sheet sheet;
	json_t *access;
	size_t index;

	fprintf(out, "\n%zu. %s sharing of %s%s: line %s in %s, pid %llu\n", rank,
		g_str_equal(text_of(row, "kind"), "true") ? "True" : "False", data,
		holds(row, "contended") ? "" : ", in turns only", text_of(row, "address"), mapping,
		count_of(row, "pid"));
	print_counts(row, out);

	sheet_open(&sheet, out, columns, "   ");
	json_array_foreach(json_object_get(row, "accesses"), index, access)
		sheet_add(&sheet, json_incref(access));
	sheet_close(&sheet);
	if (count_of(row, "accesses_left_out"))
		fprintf(out, "   and %llu more; --top all shows them\n",
			count_of(row, "accesses_left_out"));
	if (text_of(row, "advice") && holds(row, "contended"))
		fprintf(out, "   %s\n", text_of(row, "advice"));
}

void findings_print(const struct section *section, FILE *out)
{
	for (size_t i = 0; i < section->entries->len; i++) {
		json_auto_t *row = section_row(section, i);

		print_finding(row, i + 1, section->columns, out);
	}
}
