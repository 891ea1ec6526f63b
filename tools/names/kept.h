/* SPDX-License-Identifier: GPL-2.0 */
/* Copies of binaries and debugging files, by the names of base/store.h. The caller checks them. */
#ifndef ADDRTRACE_KEPT_H
#define ADDRTRACE_KEPT_H

#include <addrtrace/trace.h>

#include "names/elf-file.h"

/* Learns which files the trace has embedded. The trace must outlast @files. */
void kept_read_archive(struct elf_files *files, struct addrtrace_trace *trace);
bool archive_has(const struct elf_files *files, const char *name);

/* The caller of these holds the lock. They return NULL with errno set: EBADMSG for damage. */

/* @path is where the file was. */
struct elf_file *kept_in_archive(struct elf_files *files, const char *name, const char *path);
struct elf_file *kept_in_store(struct elf_files *files, const char *name);

#endif
