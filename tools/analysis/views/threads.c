// SPDX-License-Identifier: GPL-2.0
/* --by thread */
#include "analysis/views/plain.h"

static const struct column columns[] = {
	{ .group = count_columns },	     { .group = cost_columns },
	{ "PID", "pid", FORMAT_ID },	     { "TID", "tid", FORMAT_ID },
	{ "Thread", "thread", FORMAT_TEXT }, {},
};

static struct key key_of(G_GNUC_UNUSED const struct group *group, const struct access *access)
{
	return (struct key){ access->thread->id };
}

static void describe(json_t *row, struct key key, const struct driver *driver)
{
	const struct thread *thread = names_thread_by_id(driver->names, key.value);

	describe_process(row, thread->process);
	describe_thread(row, thread);
}

const struct view_type thread_view = PLAIN_VIEW(NEED_NAMES, key_of, describe, columns, "threads");
