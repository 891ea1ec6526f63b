/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Numbers the files that are mapped, whatever their paths. System V segments, memfds and shared
 * anonymous memory are files too, so a number and an offset name one byte in every process.
 */
#ifndef ADDRTRACE_INODES_H
#define ADDRTRACE_INODES_H

#include <glib.h>

#include <addrtrace/trace.h>

struct inodes {
	GTree *latest; /* by device and inode number */
	__u32 count;
};

void inodes_init(struct inodes *inodes);
void inodes_clear(struct inodes *inodes);
/* Call it for the MMAP entries in time order. Ids count from 1; 0 is for an entry with no inode. */
__u32 inodes_id(struct inodes *inodes, const struct addrtrace_sideband *entry);

static inline bool has_inode(const struct addrtrace_sideband *entry)
{
	return !entry->build_id_size && entry->file.device;
}

#endif
