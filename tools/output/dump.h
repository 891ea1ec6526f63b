/* SPDX-License-Identifier: GPL-2.0 */
/* Every record as a line of text, in time order. */
#ifndef ADDRTRACE_DUMP_H
#define ADDRTRACE_DUMP_H

#include "analysis/input.h"
#include "output/sink.h"

/* Makes one pass over @input. */
void dump_write(struct input *input, struct sink *sink, bool with_sideband);

#endif
