// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <signal.h>
#include <string.h>

#include "base/pids.h"
#include "base/proc.h"
#include "base/sysfs.h"

void pids_add_all(GHashTable *pids)
{
	g_autoptr(GArray) all = proc_processes();

	for (guint i = 0; i < all->len; i++)
		g_hash_table_add(pids,
				 GUINT_TO_POINTER(g_array_index(all, struct proc_task, i).id));
}

/* Signal 0 is not sent. It only asks whether the thread is in that process. */
__u32 pids_process_of(__u32 tid)
{
	g_autoptr(GArray) all = proc_processes();

	for (guint i = 0; i < all->len; i++) {
		__u32 pid = g_array_index(all, struct proc_task, i).id;

		if (!tgkill(pid, tid, 0) || errno == EPERM)
			return pid;
	}
	return tid;
}

/* The line runs "PID (NAME) STATE PARENT", in /proc's numbers, and the name may hold anything. */
static __u32 parent_of(__u32 number)
{
	g_autofree char *line = file_text("/proc/%u/stat", number);
	const char *name_end = strrchr(line, ')');

	return name_end ? g_ascii_strtoull(name_end + strlen(") S"), NULL, 10) : 0;
}

void pids_add_descendants(GHashTable *pids)
{
	g_autoptr(GHashTable) parents = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) ids = g_hash_table_new(NULL, NULL);
	g_autoptr(GArray) all = proc_processes();
	GHashTableIter each;
	void *child, *parent;
	guint known;

	for (guint i = 0; i < all->len; i++) {
		struct proc_task task = g_array_index(all, struct proc_task, i);

		g_hash_table_insert(ids, GUINT_TO_POINTER(task.number), GUINT_TO_POINTER(task.id));
		g_hash_table_insert(parents, GUINT_TO_POINTER(task.id),
				    GUINT_TO_POINTER(parent_of(task.number)));
	}
	do {
		known = g_hash_table_size(pids);
		g_hash_table_iter_init(&each, parents);
		while (g_hash_table_iter_next(&each, &child, &parent)) {
			if (g_hash_table_contains(pids, g_hash_table_lookup(ids, parent)))
				g_hash_table_add(pids, child);
		}
	} while (g_hash_table_size(pids) > known);
}

void pids_add_cgroup(GHashTable *pids, const char *directory)
{
	g_autoptr(GDir) children = g_dir_open(directory, 0, NULL);
	g_autofree char *list = NULL;
	const char *name;

	if (!children)
		return;
	list = file_text("%s/cgroup.procs", directory);
	for (char *at = list; *at && strchr(G_CSET_DIGITS "\n", *at);) {
		__u32 pid = g_ascii_strtoull(at, &at, 10);

		if (pid)
			g_hash_table_add(pids, GUINT_TO_POINTER(pid));
	}
	while ((name = g_dir_read_name(children))) {
		g_autofree char *child = g_build_filename(directory, name, NULL);

		pids_add_cgroup(pids, child);
	}
}
