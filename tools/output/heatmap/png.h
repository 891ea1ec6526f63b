/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A PNG comes from librsvg's converter. Linking a renderer would make every start of the tool, and
 * so of each recording, load dozens of shared libraries.
 */
#ifndef ADDRTRACE_PNG_H
#define ADDRTRACE_PNG_H

#include <glib.h>

#include <addrtrace/error.h>

/* Fails if the converter is not installed. */
int png_check(struct addrtrace_error *error);
/* NULL on failure. */
GBytes *png_from_svg(GBytes *svg, struct addrtrace_error *error);

#endif
