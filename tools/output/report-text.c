// SPDX-License-Identifier: GPL-2.0
#include "output/findings.h"
#include "output/report.h"
#include "output/sheet.h"

#define DOUBT_NOTE "+/- is a share's 95% margin, in points. ~ marks a figure with a wide margin."

static void print_head(json_t *head_lines, FILE *out)
{
	json_t *lines, *line;
	const char *label;
	size_t index;

	json_object_foreach(head_lines, label, lines) {
		json_array_foreach(lines, index, line)
			fprintf(out, "%-9s %s\n", index ? "" : label, json_string_value(line));
	}
}

/* Returns whether it showed a margin, or a figure that is marked as rough. */
static bool print_table(const struct section *section, FILE *out)
{
	struct sheet sheet;

	fputc('\n', out);
	if (section->title)
		fprintf(out, "%s\n", section->title);
	sheet_open(&sheet, out, section->columns, section->title ? "  " : "");
	for (size_t i = 0; i < section->entries->len; i++)
		sheet_add(&sheet, section_row(section, i));
	sheet_close(&sheet);
	return sheet.shows_doubt;
}

static bool print_section(const struct section *section, FILE *out)
{
	bool shows_doubt = false;

	if (section->form == SECTION_FINDINGS)
		findings_print(section, out);
	else
		shows_doubt = print_table(section, out);
	if (section->caption)
		fprintf(out, "\n%s\n", section->caption);
	if (section->things && section->total > section->entries->len)
		fprintf(out, "The first %s of %s %s; --top N shows more.\n",
			count_words(section->entries->len).text, count_words(section->total).text,
			section->things);
	return shows_doubt;
}

void report_print_text(const struct report *report, FILE *out)
{
	json_auto_t *notes = report_notes(report);
	bool shows_doubt = false;
	size_t index;
	json_t *note;

	if (!report->driver->totals.samples)
		return;
	print_head(report->head_lines, out);
	for (guint i = 0; i < report->sections->len; i++)
		shows_doubt |= print_section(report->sections->pdata[i], out);
	if (shows_doubt)
		json_array_append_new(notes, json_string(DOUBT_NOTE));
	json_array_foreach(notes, index, note)
		fprintf(out, "%s%s\n", index ? "" : "\n", json_string_value(note));
}
