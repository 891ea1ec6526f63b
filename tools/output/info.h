/* SPDX-License-Identifier: GPL-2.0 */
/* What a trace says of itself, once a pass has checked it. @weighings are by CPU. */
#ifndef ADDRTRACE_INFO_H
#define ADDRTRACE_INFO_H

#include <jansson.h>
#include <stdio.h>

#include "analysis/input.h"
#include "analysis/weighing.h"

void info_print(FILE *out, const struct input *input, const struct weighing *weighings);
json_t *info_json(const struct input *input, const struct weighing *weighings);

/* For both: the start of the recording in ISO 8601. Free it with g_free(). */
char *info_date(const struct addrtrace_machine *machine);

#endif
