// SPDX-License-Identifier: GPL-2.0
/* In colour, each character is two cells, one above the other. Without, the map is plain ASCII. */
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "output/heatmap/legend.h"
#include "output/heatmap/render.h"

#define DEFAULT_WIDTH  100
#define DEFAULT_HEIGHT 36
#define MIN_COLUMNS    20
#define MIN_LINES      8
#define MAX_LINES      200
#define NAME_WIDTH     18
#define LABEL_WIDTH    (NAME_WIDTH + 15) /* and " 1023 KiB 100% " */
#define SET_LINES      3
#define OTHER_LINES    (SET_LINES + 8) /* title, axis, legend, prompt */
#define TICK_SPACING   10

#define RESET "\033[0m"
/* Every other band is a little lighter where it is empty, to show where it ends. */
#define ODD_BACKGROUND 235

/* Of the 256 that terminals have: black through purple, red and yellow to white. */
static const unsigned int colours[] = { 233, 54, 90, 126, 161, 197, 203, 208, 214, 220, 227, 230 };
static const char letters[] = " .:-=+*#%@";
static const char gap_letters[GAP_KINDS] = { ' ', '~', 'p', 't', '!' };

struct style {
	unsigned int rows_per_line;
	unsigned int shades;
	const char *top, *side, *corner, *rule, *tick;
	const char *bars[9]; /* by eighths */
	const char *bar_colour, *gap_colour, *reset;
};

static const struct style plain = {
	.rows_per_line = 1,
	.shades = sizeof(letters) - 2,
	.top = "+",
	.side = "|",
	.corner = "+",
	.rule = "-",
	.tick = "+",
	.bars = { " ", "_", "_", ".", ".", ":", ":", "#", "#" },
	.bar_colour = "",
	.gap_colour = "",
	.reset = "",
};

static const struct style coloured = {
	.rows_per_line = 2,
	.shades = G_N_ELEMENTS(colours) - 1,
	.top = "┐",
	.side = "│",
	.corner = "└",
	.rule = "─",
	.tick = "┬",
	.bars = { " ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" },
	.bar_colour = "\033[38;5;67m",
	.gap_colour = "\033[1;31m",
	.reset = RESET,
};

struct screen {
	FILE *out;
	const struct map *map;
	const struct style *style;
	unsigned int width; /* of the plot, in characters */
};

static unsigned int column_of(const struct screen *screen, unsigned int x)
{
	return x * screen->map->columns / screen->width;
}

static void print_name(const struct screen *screen, const char *name)
{
	g_autofree char *safe = text_printable(name ?: "");
	g_autofree char *cut = shorten(safe, NAME_WIDTH);

	fprintf(screen->out, "%s%*s", cut, (int)(NAME_WIDTH - display_width(cut)), "");
}

static void print_label(const struct screen *screen, const struct band *band, unsigned int line,
			unsigned int lines)
{
	g_autofree char *both = g_strjoin(" ", band->name, band->process, NULL);

	if (line) {
		print_name(screen, line == 1 ? band->process : NULL);
		fprintf(screen->out, "%*s", LABEL_WIDTH - NAME_WIDTH, "");
		return;
	}
	print_name(screen, lines > 1 ? band->name : both);
	fprintf(screen->out, " %8s %4s ", size_words(band->bytes).text,
		map_share(screen->map, band).text);
}

static unsigned int colour_of(unsigned int shade, unsigned int band)
{
	return shade || band % 2 == 0 ? colours[shade] : ODD_BACKGROUND;
}

static void print_cells(const struct screen *screen, unsigned int band, unsigned int row)
{
	unsigned int shades = screen->style->shades, shown = G_MAXUINT;

	for (unsigned int x = 0; x < screen->width; x++) {
		unsigned int upper = map_shade(screen->map, row, column_of(screen, x), shades);
		unsigned int lower;

		if (screen->style == &plain) {
			fputc(letters[upper], screen->out);
			continue;
		}
		lower = map_shade(screen->map, row + 1, column_of(screen, x), shades);
		if (shown != (upper << 8 | lower))
			fprintf(screen->out, "\033[38;5;%u;48;5;%um", colour_of(upper, band),
				colour_of(lower, band));
		shown = upper << 8 | lower;
		fputs("▀", screen->out);
	}
	fprintf(screen->out, "%s\n", screen->style->reset);
}

static void print_band(const struct screen *screen, unsigned int index)
{
	const struct band *band = map_band(screen->map, index);
	const struct style *style = screen->style;
	unsigned int lines = band->rows / style->rows_per_line;

	for (unsigned int line = 0; line < lines; line++) {
		print_label(screen, band, line, lines);
		fputs(line ? style->side : style->top, screen->out);
		print_cells(screen, index, band->first_row + line * style->rows_per_line);
	}
}

static void print_gaps(const struct screen *screen)
{
	const struct style *style = screen->style;
	g_autofree char *marks = g_strnfill(screen->width, ' ');

	for (unsigned int x = 0; x < screen->width; x++)
		marks[x] = gap_letters[screen->map->slices[column_of(screen, x)].gap];
	if (g_strchomp(marks)[0])
		fprintf(screen->out, "%-*s%s%s%s%s\n", LABEL_WIDTH, "gaps", style->side,
			style->gap_colour, marks, style->reset);
}

static void print_working_set(const struct screen *screen)
{
	const struct style *style = screen->style;
	__u64 peak = map_peak_pages(screen->map);

	for (int line = SET_LINES - 1; line >= 0; line--) {
		if (line == SET_LINES - 1)
			fprintf(screen->out, "%-*s %8s      %s", NAME_WIDTH, "working set, up to",
				size_words(peak * PAGE_BYTES).text, style->top);
		else
			fprintf(screen->out, "%*s%s", LABEL_WIDTH, "", style->side);
		fputs(style->bar_colour, screen->out);
		for (unsigned int x = 0; x < screen->width; x++) {
			__u64 pages = screen->map->slices[column_of(screen, x)].pages;
			int eighths = (int)((pages * SET_LINES * 8 + peak - 1) / peak) - line * 8;

			fputs(style->bars[CLAMP(eighths, 0, 8)], screen->out);
		}
		fprintf(screen->out, "%s\n", style->reset);
	}
}

static void print_axis(const struct screen *screen)
{
	g_autoptr(GArray) ticks = map_ticks(screen->map, screen->width / TICK_SPACING);
	g_autoptr(GString) labels = g_string_new(NULL);
	unsigned int next = 0;

	fprintf(screen->out, "%*s%s", LABEL_WIDTH, "", screen->style->corner);
	for (unsigned int x = 0; x < screen->width; x++) {
		const struct tick *tick = &g_array_index(ticks, struct tick, next);
		bool here = next < ticks->len && lround(tick->position * (screen->width - 1)) <= x;

		fputs(here ? screen->style->tick : screen->style->rule, screen->out);
		next += here;
		if (here && (!x || labels->len < x) &&
		    x + strlen(tick->label.text) <= screen->width)
			g_string_append_printf(labels, "%*s%s", (int)(x - labels->len), "",
					       tick->label.text);
	}
	fprintf(screen->out, "\n%*s %s\n", LABEL_WIDTH, "", labels->str);
}

static void print_legend(const struct screen *screen)
{
	const struct map *map = screen->map;

	fprintf(screen->out, "%s ", map_scale_bottom(map).text);
	for (unsigned int shade = 1; shade <= screen->style->shades; shade++) {
		if (screen->style == &plain)
			fputc(letters[shade], screen->out);
		else
			fprintf(screen->out, "\033[48;5;%um " RESET, colours[shade]);
	}
	fprintf(screen->out, " %s.", map_scale_top(map).text);
	for (enum gap gap = GAP_LOST; gap > GAP_NONE; gap--)
		if (map_has_gap(map, gap))
			fprintf(screen->out, "  %c %s", gap_letters[gap], gap_name(gap));
	fprintf(screen->out,
		"\nWorking set: the pages sampled in each %s; %s over the whole run.\n",
		time_words((map->last_time - map->first_time) / map->columns).text,
		size_words(map->pages.count * PAGE_BYTES).text);
}

static const struct style *style_of(const struct terminal *terminal)
{
	return terminal->colour ? &coloured : &plain;
}

static unsigned int plot_width(const struct terminal *terminal)
{
	return MAX(terminal->width ?: DEFAULT_WIDTH, LABEL_WIDTH + 1 + MIN_COLUMNS) - LABEL_WIDTH -
	       1;
}

struct shape terminal_shape(const void *context, __u64 samples G_GNUC_UNUSED)
{
	const struct terminal *terminal = context;
	unsigned int height = terminal->height ?: DEFAULT_HEIGHT;
	unsigned int lines = CLAMP(height, OTHER_LINES + MIN_LINES, OTHER_LINES + MAX_LINES) -
			     OTHER_LINES;
	unsigned int step = style_of(terminal)->rows_per_line;

	return (struct shape){ plot_width(terminal), lines * step, step, step, lines / 2 };
}

void terminal_draw(FILE *out, const struct map *map, const struct terminal *terminal)
{
	struct screen screen = { out, map, style_of(terminal), plot_width(terminal) };
	g_autofree char *title = map_title(map);
	g_autofree char *safe = text_printable(title);

	fprintf(out, "%s\n\n", safe);
	for (unsigned int i = 0; i < map->bands->len; i++)
		print_band(&screen, i);
	print_gaps(&screen);
	print_working_set(&screen);
	print_axis(&screen);
	print_legend(&screen);
}
