/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A column of integers as byte planes: every value's first byte, then every value's second, and so
 * on. The bytes of one plane are alike, so they compress well, and most planes are zero throughout.
 * Those are left out; a mask has a bit for each that is present.
 */
#ifndef ADDRTRACE_PLANES_H
#define ADDRTRACE_PLANES_H

#include "lib/file/format.h"

/* Values are moved a block at a time, so columns and planes need room for this many more. */
#define PLANES_BLOCK 16

/* @width is 2 or 8 bytes, and @count at most MAX_CHUNK_RECORDS. Returns the mask. */
__u8 planes_split(__u8 *planes, void *column, size_t width, size_t count);
void planes_join(void *column, size_t width, size_t count, const __u8 *planes, __u8 mask);

static inline size_t planes_size(__u8 mask, size_t count)
{
	return __builtin_popcount(mask) * count;
}

#endif
