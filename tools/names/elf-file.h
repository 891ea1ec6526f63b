/* SPDX-License-Identifier: GPL-2.0 */
/*
 * ELF files, each read once however many paths lead to it. Addresses are the linker's.
 *
 * libdw is given only memory, never a path. Left to itself it would wait for a FIFO, decompress any
 * file that a program had mapped, ask debuginfod servers, and keep a descriptor for every file.
 */
#ifndef ADDRTRACE_ELF_FILE_H
#define ADDRTRACE_ELF_FILE_H

#include <elfutils/libdwfl.h>
#include <sys/stat.h>

#include "names/span.h"

enum symbol_kind {
	SYMBOL_FUNCTION,
	SYMBOL_VARIABLE,
	SYMBOL_THREAD_LOCAL, /* their addresses are offsets among those of the file */
	SYMBOL_KINDS
};

struct elf_files {
	GMutex lock; /* for all of this, as libelf and libdw have none */
	GTree *by_inode;
	char *root; /* "" for "/" */
	char *store; /* or NULL */
	GTree *archive; /* kept.c's */
	__u64 archive_expansion; /* what is left for the compressed sections of all its files */
};

struct elf_file {
	struct elf_files *all;
	char *path; /* by which it was first opened */
	dev_t device;
	ino_t inode;
	GMappedFile *memory;
	Elf *elf;
	const __u8 *build_id;
	size_t build_id_size;
	GArray *segments; /* GElf_Phdr: the loadable ones */
	struct span span; /* all that is loaded, in whole pages */
	__u64 size; /* once its sections are decompressed */
	bool oversized; /* that is past the limit, so nothing more is read of it */
	bool has_symtab;
	bool has_lines;

	/* The rest is filled in on first use. */
	bool has_crc;
	__u32 crc;
	Dwfl *session;
	Dwfl_Module *module;
	GArray *symbols[SYMBOL_KINDS];
	GArray *unwound; /* struct span: the functions in .eh_frame */
	Dwarf *dwarf;
	struct debug *debug;
};

void elf_files_init(struct elf_files *files, const char *root);
void elf_files_clear(struct elf_files *files);

/* The caller of the other functions holds the lock. */

/* Returns NULL with errno set, which is ENOEXEC for anything but a regular ELF file. */
struct elf_file *elf_file_open(struct elf_files *files, const char *path);
/* Likewise, for a file in memory alone. @fill puts its bytes in place, or returns -errno. */
struct elf_file *elf_file_make(struct elf_files *files, const char *path, size_t size,
			       int (*fill)(void *data, const void *context), const void *context);
/* The next section after @section, or the first, whose name ends in @suffix and that has data. */
Elf_Scn *elf_file_section(const struct elf_file *file, Elf_Scn *section, const char *suffix);

/* These return NULL if there is none. @path is the one that led to @file. */
struct elf_file *find_debug_file(struct elf_file *file, const char *path);
/* The file in which dwz has put what several have in common. @link is .gnu_debugaltlink. */
struct elf_file *find_alt_file(struct elf_file *file, const Elf_Data *link);

/* The checksum that a debug link would have for it. */
__u32 elf_file_crc(struct elf_file *file);
/* The name by which those two find @debug in an archive. @owner is @debug itself for dwz's file. */
char *debug_file_name(struct elf_file *debug, const struct elf_file *owner);

#endif
