// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <string.h>
#include <sys/ioctl.h>

#include "names/spelling.h"
#include "output/sheet.h"

/* The first rows of a table decide its columns and their widths. */
#define HELD_ROWS 1000
/* One long path should not push every row's last columns off the screen. */
#define MAX_WIDTH 44
#define BAR_WIDTH 20
/* Names keep this much even if the line is then too long. An address fits in it. */
#define MIN_NAME_WIDTH 24
/* For a pipe or a file. */
#define USUAL_LINE_WIDTH 160
#define GAP_WIDTH	 2
/* The least margins that are shown: of a share and a rate in points, of a mean as a part of it. */
#define WIDE_FOR_SHARE 1
#define WIDE_FOR_RATE  5
#define WIDE_FOR_MEAN  0.1

/* A margin is null if the samples are too few to have one. */
static bool is_doubtful(const struct column *column, const json_t *row, double value)
{
	const json_t *margin;

	if (column->format == FORMAT_MARGIN)
		return value >= WIDE_FOR_SHARE;
	if (column->format != FORMAT_RATE && column->format != FORMAT_AVERAGE)
		return false;
	margin = json_object_get(row, margin_member(column->member).text);
	return json_is_null(margin) ||
	       json_number_value(margin) >
		       (column->format == FORMAT_RATE ? WIDE_FOR_RATE : WIDE_FOR_MEAN * value);
}

static char *format_cell(struct sheet *sheet, const struct column *column, const json_t *row)
{
	const json_t *value = json_object_get(row, column->member);
	double number = json_number_value(value);
	bool doubtful;

	if (!value || json_is_null(value))
		return g_strdup("");
	doubtful = is_doubtful(column, row, number);
	sheet->shows_doubt |= doubtful;
	switch (column->format) {
	case FORMAT_COUNT:
		return g_strdup(count_words(json_integer_value(value)).text);
	case FORMAT_ROUNDED:
		return g_strdup(rounded_words(json_integer_value(value)).text);
	case FORMAT_SIZE:
		return g_strdup(size_words(json_integer_value(value)).text);
	case FORMAT_ID:
		return g_strdup_printf("%lld", json_integer_value(value));
	case FORMAT_PERCENT:
	case FORMAT_RATE:
		return g_strdup_printf(doubtful ? "~%.0f%%" : "%.1f%%", number);
	case FORMAT_AVERAGE:
		return g_strdup_printf(doubtful ? "~%.0f" : "%.0f", number);
	case FORMAT_MARGIN:
		return doubtful ? g_strdup_printf("%.*f", number < 9.95, number) : g_strdup("");
	case FORMAT_BAR:
		return g_strnfill(lround(CLAMP(number, 0, 100) * BAR_WIDTH / 100), '#');
	case FORMAT_PATH:
		return g_path_get_basename(json_string_value(value));
	default:
		return name_shorten(json_string_value(value) ?: "", sheet->name_width ?: G_MAXSIZE);
	}
}

/* The titles if @row is NULL. */
static void print_line(struct sheet *sheet, const json_t *row)
{
	g_autoptr(GString) line = g_string_new(sheet->indent);

	for (size_t i = 0; sheet->columns[i].title; i++) {
		const struct column *column = &sheet->columns[i];
		g_autofree char *cell = row ? format_cell(sheet, column, row) :
					      g_strdup(column->title);
		int padding = (int)(sheet->widths[i] - MIN(sheet->widths[i], display_width(cell)));

		if (!sheet->widths[i])
			continue;
		if (column->format < FORMAT_BAR)
			g_string_append_printf(line, "%*s%s  ", padding, "", cell);
		else
			g_string_append_printf(line, "%s%*s  ", cell, padding, "");
	}
	fprintf(sheet->out, "%s\n", g_strchomp(line->str));
}

static bool may_be_named(const struct column *column, const json_t *rows)
{
	return column->format >= FORMAT_TEXT &&
	       json_object_get(json_array_get(rows, 0), column->member);
}

static void size_columns(struct sheet *sheet, bool more)
{
	size_t index;
	json_t *row;

	for (size_t i = 0; sheet->columns[i].title; i++) {
		size_t width = 0;

		json_array_foreach(sheet->held, index, row) {
			g_autofree char *cell = format_cell(sheet, &sheet->columns[i], row);

			width = MAX(width, display_width(cell));
		}
		/* A name that none of the first rows has may yet come. */
		if (width || (more && may_be_named(&sheet->columns[i], sheet->held)))
			sheet->widths[i] = MAX(width, strlen(sheet->columns[i].title));
		if (sheet->columns[i].format != FORMAT_TEXT)
			sheet->widths[i] = MIN(sheet->widths[i], MAX_WIDTH);
	}
}

static size_t line_limit(FILE *out)
{
	struct winsize terminal;
	guint64 columns;

	if (g_ascii_string_to_unsigned(g_getenv("COLUMNS") ?: "", 10, 1, G_MAXUINT16, &columns,
				       NULL))
		return columns;
	if (!ioctl(fileno(out), TIOCGWINSZ, &terminal) && terminal.ws_col)
		return terminal.ws_col;
	return USUAL_LINE_WIDTH;
}

static size_t line_width(const struct sheet *sheet, size_t name_width)
{
	size_t sum = strlen(sheet->indent);

	for (size_t i = 0; sheet->columns[i].title; i++) {
		size_t most = sheet->columns[i].format == FORMAT_TEXT ? name_width : MAX_WIDTH;

		if (sheet->widths[i])
			sum += MIN(sheet->widths[i], most) + GAP_WIDTH;
	}
	return sum - MIN(sum, GAP_WIDTH);
}

static void fit_names(struct sheet *sheet, bool more)
{
	size_t limit = line_limit(sheet->out);

	size_columns(sheet, more);
	sheet->name_width = MAX(limit, MIN_NAME_WIDTH);
	if (line_width(sheet, G_MAXSIZE) <= limit)
		return;
	while (sheet->name_width > MIN_NAME_WIDTH && line_width(sheet, sheet->name_width) > limit)
		sheet->name_width--;
	size_columns(sheet, more);
}

static void print_held(struct sheet *sheet, bool more)
{
	size_t index;
	json_t *row;

	fit_names(sheet, more);
	if (json_array_size(sheet->held))
		print_line(sheet, NULL);
	json_array_foreach(sheet->held, index, row)
		print_line(sheet, row);
	g_clear_pointer(&sheet->held, json_decref);
}

void sheet_open(struct sheet *sheet, FILE *out, const struct column *columns, const char *indent)
{
	struct column *next = sheet->columns;

	*sheet = (struct sheet){ .out = out, .indent = indent, .held = json_array() };
	for (; columns->title || columns->group; columns++) {
		if (columns->title)
			*next++ = *columns;
		for (const struct column *part = columns->group; part && part->title; part++)
			*next++ = *part;
	}
}

void sheet_add(struct sheet *sheet, json_t *row)
{
	if (!sheet->held) {
		print_line(sheet, row);
		json_decref(row);
		return;
	}
	json_array_append_new(sheet->held, row);
	if (json_array_size(sheet->held) == HELD_ROWS)
		print_held(sheet, true);
}

void sheet_close(struct sheet *sheet)
{
	if (sheet->held)
		print_held(sheet, false);
}
