// SPDX-License-Identifier: GPL-2.0
#include "names/inodes.h"

struct inode {
	struct addrtrace_file file;
	bool is_segment; /* of System V, whose inode number is its shmid, and so not unique */
	__u32 id;
};

static int compare_numbers(const void *left, const void *right, void *unused G_GNUC_UNUSED)
{
	const struct inode *a = left, *b = right;

	if (a->file.inode != b->file.inode)
		return a->file.inode < b->file.inode ? -1 : 1;
	if (a->file.device != b->file.device)
		return a->file.device < b->file.device ? -1 : 1;
	return a->is_segment - b->is_segment;
}

void inodes_init(struct inodes *inodes)
{
	*inodes = (struct inodes){ g_tree_new_full(compare_numbers, NULL, g_free, NULL) };
}

void inodes_clear(struct inodes *inodes)
{
	g_tree_unref(inodes->latest);
}

/* A number that is used again has a new generation. /proc gives none, which matches any. */
__u32 inodes_id(struct inodes *inodes, const struct addrtrace_sideband *entry)
{
	struct inode wanted = { entry->file, g_str_has_prefix(entry->name, "/SYSV") };
	__u32 generation = entry->file.generation;
	struct inode *inode;

	/* perf's rings, io_uring's and the like are all files of one inode. */
	if (!has_inode(entry) || g_str_has_prefix(entry->name, "anon_inode:"))
		return 0;
	inode = g_tree_lookup(inodes->latest, &wanted);
	if (!inode ||
	    (generation && inode->file.generation && generation != inode->file.generation)) {
		inode = g_memdup2(&wanted, sizeof(wanted));
		inode->id = ++inodes->count;
		g_tree_replace(inodes->latest, inode, inode);
	}
	inode->file.generation = generation ?: inode->file.generation;
	return inode->id;
}
