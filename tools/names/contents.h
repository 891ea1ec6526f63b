/* SPDX-License-Identifier: GPL-2.0 */
/* What an archive must hold to give the names that its trace gives here. */
#ifndef ADDRTRACE_CONTENTS_H
#define ADDRTRACE_CONTENTS_H

#include "names/names.h"

struct content {
	char *name; /* in the archive */
	const struct elf_file *file; /* NULL if the name alone says something */
	const char *path; /* of the binary that it belongs to */
	bool is_debug_file;
};

/*
 * Of struct content: the binaries that samples ran in or touched, those that allocated, and their
 * debugging files. It reads the whole trace. No DWARF may be read until the files have been copied,
 * because that changes them in memory.
 */
GArray *contents_of(struct names *names, struct addrtrace_trace *trace);
/* The name of a binary among them that has part of its DWARF in .dwo files, or NULL. */
const char *contents_split_binary(struct names *names);

#endif
