// SPDX-License-Identifier: GPL-2.0
/* --by cpu */
#include "analysis/views/plain.h"

static const struct column columns[] = {
	{ .group = count_columns },
	{ .group = cost_columns },
	{ "CPU", "cpu", FORMAT_ID },
	{},
};

static struct key key_of(G_GNUC_UNUSED const struct group *group, const struct access *access)
{
	return (struct key){ access->cpu };
}

static void describe(json_t *row, struct key key, G_GNUC_UNUSED const struct driver *driver)
{
	json_set_count(row, "cpu", key.value);
}

const struct view_type cpu_view = PLAIN_VIEW(0, key_of, describe, columns, "CPUs");
