// SPDX-License-Identifier: GPL-2.0
/* Lengths are in pixels. */
#include <math.h>

#include "base/text.h"
#include "output/heatmap/legend.h"
#include "output/heatmap/render.h"

#define WIDTH	     1040
#define MARGIN	     16
#define PLOT_LEFT    252
#define PLOT_TOP     56
#define PLOT_WIDTH   672
#define PLOT_RIGHT   (PLOT_LEFT + PLOT_WIDTH)
#define PLOT_HEIGHT  420
#define LINE_HEIGHT  14
#define BAND_SPACING 3
#define STRIP_HEIGHT 7
#define SET_HEIGHT   72
#define MAX_BANDS    12
#define NAME_WIDTH   20 /* characters */
#define MAX_TICKS    9
#define SHADES	     24

#define INK   "#1c1c22"
#define FAINT "#6b6b76"
#define EMPTY "#0c0a1a"
#define BARS  "#4878a8"
#define CURVE "#d9730d"

static const char *const gap_colours[GAP_KINDS] = {
	[GAP_THINNED] = "#62a0ea",
	[GAP_PAUSED] = "#9a9aa4",
	[GAP_THROTTLED] = "#f0b000",
	[GAP_LOST] = "#e01b24",
};

/* Each is lighter than the last, so that the order survives grey print and colour blindness. */
static const unsigned char gradient[][3] = {
	{ 66, 40, 140 },  { 135, 45, 140 }, { 200, 60, 110 },
	{ 245, 115, 70 }, { 253, 190, 70 }, { 250, 244, 130 },
};

struct canvas {
	GString *svg;
	const struct map *map;
	int cell; /* the height of a row */
	double column_width;
};

#define draw(canvas, ...) g_string_append_printf((canvas)->svg, __VA_ARGS__)

static unsigned int shade_colour(unsigned int shade)
{
	const unsigned int steps = G_N_ELEMENTS(gradient) - 1;
	double position = (double)(shade - 1) * steps / (SHADES - 1);
	unsigned int below = MIN((unsigned int)position, steps - 1), colour = 0;

	for (unsigned int i = 0; i < 3; i++)
		colour = colour << 8 |
			 lround(gradient[below][i] +
				(gradient[below + 1][i] - gradient[below][i]) * (position - below));
	return colour;
}

/* @class names one of the styles that draw_head() defines. */
static void draw_text(struct canvas *canvas, double x, int y, const char *class, const char *text)
{
	g_autofree char *safe = text_xml(text);

	draw(canvas, "<text x='%.1f' y='%d' class='%s'>%s</text>\n", x, y, class, safe);
}

static void draw_box(struct canvas *canvas, double x, int y, double width, int height,
		     const char *colour)
{
	draw(canvas, "<rect x='%.2f' y='%d' width='%.2f' height='%d' fill='%s'/>\n", x, y, width,
	     height, colour);
}

static void draw_head(struct canvas *canvas, int height)
{
	g_autofree char *title = map_title(canvas->map);

	draw(canvas,
	     "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %d %d'>\n"
	     "<style>\n"
	     "text { font: 12px 'DejaVu Sans', sans-serif; fill: " INK " }\n"
	     "rect, .cells { shape-rendering: crispEdges }\n"
	     ".title { font-size: 15px; font-weight: bold }\n"
	     ".faint { font-size: 11px; fill: " FAINT " }\n"
	     ".address { font: 10px 'DejaVu Sans Mono', monospace; fill: " FAINT " }\n"
	     ".middle { text-anchor: middle } .end { text-anchor: end }\n"
	     ".bars { fill: " BARS " } .curve { fill: " CURVE " }\n"
	     "</style>\n",
	     WIDTH, height, WIDTH, height);
	draw_box(canvas, 0, 0, WIDTH, height, "white");
	draw_text(canvas, MARGIN, MARGIN + LINE_HEIGHT, "title", title);
}

/* One path for each shade, with a stroke for each run of cells, keeps the file small. */
static void draw_cells(struct canvas *canvas, const struct band *band, int top)
{
	const struct map *map = canvas->map;
	GString *paths[SHADES + 1];

	for (unsigned int shade = 0; shade <= SHADES; shade++)
		paths[shade] = g_string_new(NULL);
	for (unsigned int y = 0; y < band->rows; y++) {
		for (unsigned int x = 0, end = 1; x < map->columns; x = end++) {
			unsigned int shade = map_shade(map, band->first_row + y, x, SHADES);

			while (end < map->columns &&
			       map_shade(map, band->first_row + y, end, SHADES) == shade)
				end++;
			g_string_append_printf(paths[shade], "M%u %u.5h%u", x, y, end - x);
		}
	}

	draw(canvas, "<g class='cells' transform='translate(%d %d) scale(%g %d)'>\n", PLOT_LEFT,
	     top, canvas->column_width, canvas->cell);
	for (unsigned int shade = 0; shade <= SHADES; shade++) {
		if (shade && paths[shade]->len)
			draw(canvas, "<path stroke='#%06x' d='%s'/>\n", shade_colour(shade),
			     paths[shade]->str);
		g_string_free(paths[shade], TRUE);
	}
	draw(canvas, "</g>\n");
}

static void draw_name(struct canvas *canvas, int y, const char *class, const char *name)
{
	g_autofree char *safe = text_printable(name);
	g_autofree char *cut = shorten(safe, NAME_WIDTH);

	draw_text(canvas, MARGIN, y, class, cut);
}

static void draw_address(struct canvas *canvas, int y, __u64 address)
{
	g_autofree char *text = g_strdup_printf("%llx", address);

	draw_text(canvas, PLOT_RIGHT + 6, y, "address", text);
}

static void draw_labels(struct canvas *canvas, const struct band *band, int top, int height)
{
	bool tall = height >= 2 * LINE_HEIGHT - 2;
	int middle = top + height / 2 + 4 - (tall && band->process ? LINE_HEIGHT / 2 : 0);
	g_autofree char *both = g_strjoin(" ", band->name, band->process, NULL);

	draw_name(canvas, middle, "", tall ? band->name : both);
	if (tall && band->process)
		draw_name(canvas, middle + LINE_HEIGHT - 1, "faint", band->process);
	draw_text(canvas, PLOT_LEFT - 46, middle, "faint end", size_words(band->bytes).text);
	draw_text(canvas, PLOT_LEFT - 8, middle, "faint end", map_share(canvas->map, band).text);
	if (band->addresses.to && tall)
		draw_address(canvas, top + 8, band->addresses.to);
	if (band->addresses.to)
		draw_address(canvas, top + height - 2, band->addresses.from);
}

/* Returns its bottom. */
static int draw_band(struct canvas *canvas, const struct band *band, int top)
{
	int height = (int)band->rows * canvas->cell;

	draw_box(canvas, PLOT_LEFT, top, PLOT_WIDTH, height, EMPTY);
	draw_cells(canvas, band, top);
	for (unsigned int i = 0; i < band->folds->len; i++) {
		double depth = (double)g_array_index(band->folds, __u64, i) / (double)band->bytes;

		draw(canvas, "<path d='M%d %d.5h%d' stroke='#8888a0' stroke-dasharray='2 6'/>\n",
		     PLOT_LEFT, top + (int)(depth * height), PLOT_WIDTH);
	}
	draw_labels(canvas, band, top, height);
	return top + height;
}

static void draw_gaps(struct canvas *canvas, int bottom)
{
	const struct map *map = canvas->map;
	int top = PLOT_TOP - BAND_SPACING - STRIP_HEIGHT;

	for (unsigned int x = 0, end = 1; x < map->columns; x = end++) {
		enum gap gap = map->slices[x].gap;
		double left = PLOT_LEFT + x * canvas->column_width;

		while (end < map->columns && map->slices[end].gap == gap)
			end++;
		if (!gap)
			continue;
		draw_box(canvas, left, top, (end - x) * canvas->column_width, STRIP_HEIGHT,
			 gap_colours[gap]);
		draw(canvas, "<g opacity='0.2'>");
		draw_box(canvas, left, PLOT_TOP, (end - x) * canvas->column_width,
			 bottom - PLOT_TOP, gap_colours[gap]);
		draw(canvas, "</g>\n");
	}
}

/* The two have scales of their own: the bars' is on the left, the curve's on the right. */
static void draw_working_set(struct canvas *canvas, int top)
{
	const struct map *map = canvas->map;
	__u64 peak = map_peak_pages(map), so_far = 0;
	g_autofree char *slice =
		g_strdup_printf("pages sampled per %s",
				time_words((map->last_time - map->first_time) / map->columns).text);
	int bottom = top + SET_HEIGHT;

	draw_box(canvas, PLOT_LEFT, top, PLOT_WIDTH, SET_HEIGHT, "#f2f2f6");
	draw(canvas, "<path class='bars cells' d='M%d %d", PLOT_LEFT, bottom);
	for (unsigned int x = 0; x < map->columns; x++)
		draw(canvas, "V%.1fH%.2f",
		     bottom - (double)map->slices[x].pages * SET_HEIGHT / (double)peak,
		     PLOT_LEFT + (x + 1) * canvas->column_width);
	draw(canvas, "V%dz'/>\n<path fill='none' stroke='" CURVE "' stroke-width='2' d='M%d %d",
	     bottom, PLOT_LEFT, bottom);
	for (unsigned int x = 0; x < map->columns; x++) {
		so_far += map->slices[x].new_pages;
		draw(canvas, "L%.1f %.1f", PLOT_LEFT + (x + 1) * canvas->column_width,
		     bottom - (double)so_far * SET_HEIGHT / (double)map->pages.count);
	}
	draw(canvas, "'/>\n");

	draw_text(canvas, MARGIN, top + SET_HEIGHT / 2, "", "Working set");
	draw_text(canvas, MARGIN, top + SET_HEIGHT / 2 + LINE_HEIGHT, "faint bars", slice);
	draw_text(canvas, PLOT_LEFT - 8, top + 9, "faint bars end",
		  size_words(peak * PAGE_BYTES).text);
	draw_text(canvas, PLOT_RIGHT + 6, top + 9, "faint curve",
		  size_words(so_far * PAGE_BYTES).text);
	draw_text(canvas, PLOT_RIGHT + 6, top + 9 + LINE_HEIGHT, "faint curve", "sampled so far");
}

static void draw_axis(struct canvas *canvas, int top)
{
	g_autoptr(GArray) ticks = map_ticks(canvas->map, MAX_TICKS);

	for (unsigned int i = 0; i < ticks->len; i++) {
		const struct tick *tick = &g_array_index(ticks, struct tick, i);
		double x = PLOT_LEFT + tick->position * (PLOT_WIDTH - 1);

		draw_box(canvas, x, top, 1, 4, FAINT);
		draw_text(canvas, x, top + LINE_HEIGHT + 2, "faint middle", tick->label.text);
	}
}

static void draw_legend(struct canvas *canvas, int baseline)
{
	const int swatch = 10, shade_width = 6, entry_width = 105;
	int x = PLOT_LEFT;

	draw_text(canvas, x - 8, baseline, "faint end", map_scale_bottom(canvas->map).text);
	for (unsigned int shade = 1; shade <= SHADES; shade++, x += shade_width) {
		g_autofree char *colour = g_strdup_printf("#%06x", shade_colour(shade));

		draw_box(canvas, x, baseline - swatch + 1, shade_width, swatch, colour);
	}
	draw_text(canvas, x + 6, baseline, "faint", map_scale_top(canvas->map).text);
	for (enum gap gap = GAP_LOST; gap > GAP_NONE; gap--) {
		if (!map_has_gap(canvas->map, gap))
			continue;
		x += entry_width;
		draw_box(canvas, x, baseline - swatch + 1, swatch, swatch, gap_colours[gap]);
		draw_text(canvas, x + swatch + 5, baseline, "faint", gap_name(gap));
	}
}

/* Small cells need many samples, or the picture is only dust. */
static int cell_size(__u64 samples)
{
	if (samples >= 200000)
		return 2;
	return samples >= 20000 ? 3 : 4;
}

struct shape svg_shape(const void *context G_GNUC_UNUSED, __u64 samples)
{
	unsigned int cell = cell_size(samples);

	return (struct shape){ PLOT_WIDTH / cell, PLOT_HEIGHT / cell, 1,
			       (LINE_HEIGHT + cell - 1) / cell, MAX_BANDS };
}

GBytes *svg_draw(const struct map *map)
{
	struct canvas canvas = { g_string_new(NULL), map, cell_size(map_totals(map)->samples),
				 (double)PLOT_WIDTH / map->columns };
	int y = PLOT_TOP - BAND_SPACING, set_top, axis_top, legend;

	set_top = y + (int)map->rows * canvas.cell + (int)map->bands->len * BAND_SPACING + MARGIN;
	axis_top = set_top + SET_HEIGHT;
	legend = axis_top + 3 * LINE_HEIGHT;

	draw_head(&canvas, legend + MARGIN);
	for (unsigned int i = 0; i < map->bands->len; i++)
		y = draw_band(&canvas, map_band(map, i), y + BAND_SPACING);
	draw_gaps(&canvas, y);
	draw_working_set(&canvas, set_top);
	draw_axis(&canvas, axis_top);
	draw_legend(&canvas, legend);
	draw(&canvas, "</svg>\n");
	return g_string_free_to_bytes(canvas.svg);
}
