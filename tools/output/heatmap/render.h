/* SPDX-License-Identifier: GPL-2.0 */
/* The forms of a heat map. Each draws a map that has cells, and was made with its own shaper. */
#ifndef ADDRTRACE_RENDER_H
#define ADDRTRACE_RENDER_H

#include <stdio.h>

#include "analysis/heatmap/map.h"

/* In characters; 0 if not known. */
struct terminal {
	unsigned int width;
	unsigned int height;
	bool colour;
};

/* Its context is a struct terminal. */
shaper terminal_shape;
void terminal_draw(FILE *out, const struct map *map, const struct terminal *terminal);

/* It needs no context. */
shaper svg_shape;
GBytes *svg_draw(const struct map *map);

#endif
