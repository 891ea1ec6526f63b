/* SPDX-License-Identifier: GPL-2.0 */
/* Copies binaries into the store, and removes those that were traced longest ago to make room. */
#ifndef ADDRTRACE_RECORD_STORE_H
#define ADDRTRACE_RECORD_STORE_H

#include "record/binaries.h"

#define DEFAULT_STORE_SIZE (2ULL << 30)

/*
 * Call it with the rights of the store's owner. @files are struct held_file. It keeps as many as
 * it can, and fails if that is not all.
 */
int store_keep(const char *directory, __u64 limit, const GPtrArray *files,
	       struct addrtrace_error *error);

#endif
