// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "pids.h"
#include "sysfs.h"

__u32 pids_next(GDir *directory)
{
	const char *name;

	while (directory && (name = g_dir_read_name(directory))) {
		if (g_ascii_isdigit(*name))
			return g_ascii_strtoull(name, NULL, 10);
	}
	return 0;
}

void pids_add_all(GHashTable *pids)
{
	g_autoptr(GDir) proc = g_dir_open("/proc", 0, NULL);

	for (__u32 pid; (pid = pids_next(proc));)
		g_hash_table_add(pids, GUINT_TO_POINTER(pid));
}

/* The line runs "PID (NAME) STATE PARENT", and the name may hold anything. */
static __u32 parent_of(__u32 pid)
{
	g_autofree char *line = file_text("/proc/%u/stat", pid);
	const char *name_end = strrchr(line, ')');

	return name_end ? g_ascii_strtoull(name_end + strlen(") S"), NULL, 10) : 0;
}

void pids_add_descendants(GHashTable *pids)
{
	g_autoptr(GHashTable) parents = g_hash_table_new(NULL, NULL);
	g_autoptr(GDir) proc = g_dir_open("/proc", 0, NULL);
	GHashTableIter each;
	void *child, *parent;
	guint known;

	for (__u32 pid; (pid = pids_next(proc));)
		g_hash_table_insert(parents, GUINT_TO_POINTER(pid),
				    GUINT_TO_POINTER(parent_of(pid)));
	do {
		known = g_hash_table_size(pids);
		g_hash_table_iter_init(&each, parents);
		while (g_hash_table_iter_next(&each, &child, &parent)) {
			if (g_hash_table_contains(pids, parent))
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
