/* SPDX-License-Identifier: GPL-2.0 */
/* An executable or a library, with its separate debugging file. Addresses are the linker's. */
#ifndef ADDRTRACE_IMAGE_H
#define ADDRTRACE_IMAGE_H

#include "names/elf-file.h"

struct symbol {
	struct span span;
	const char *name; /* mangled */
	unsigned int obscurity; /* of several names for one address, the least obscure is shown */
	bool verbatim; /* the name is a JIT compiler's free text, and no linker's */
};

struct source_line {
	const char *path; /* NULL if there is no line */
	__u32 file; /* stands for that path within its binary; never 0 */
	unsigned int number;
};

struct image {
	const struct elf_file *file;
	const GArray *segments; /* GElf_Phdr: the loadable ones */
	struct span span; /* all that is loaded, in whole pages */
	struct elf_file *with_symbols; /* the file itself, or its debugging file */
	struct elf_file *with_lines;
	const struct elf_file *oversized; /* one of the two that is not read for that, or NULL */
};

/* Returns NULL with errno set, which is ENOEXEC if it is no program. Free it with g_free(). */
struct image *image_open(struct elf_files *files, const char *path);
/* Likewise, for the copy that has @name in the archive, or in the store. It was at @path. */
struct image *image_open_kept(struct elf_files *files, const char *name, const char *path,
			      bool in_archive);
/* An image without segments that takes over these symbols, which are in order and disjoint. */
struct image *image_of_symbols(struct elf_files *files, GArray *symbols[SYMBOL_KINDS]);
bool image_has_build_id(const struct image *image, const __u8 *build_id, size_t size);
bool image_address_of_offset(const struct image *image, __u64 offset, __u64 *address);

/* The function that the unwinding tables have at @address, or NULL. It takes a lock. */
const struct span *image_unwound_at(struct image *image, __u64 address);

/* For image_symbols(). */
const GArray *image_read_symbols(struct image *image, enum symbol_kind kind);

/* Of struct symbol, in order and disjoint. */
static inline const GArray *image_symbols(struct image *image, enum symbol_kind kind)
{
	return __atomic_load_n(&image->with_symbols->symbols[kind], __ATOMIC_ACQUIRE) ?:
		       image_read_symbols(image, kind);
}

static inline const struct symbol *image_symbol_at(struct image *image, enum symbol_kind kind,
						   __u64 address)
{
	return span_find(image_symbols(image, kind), sizeof(struct symbol), address);
}

/* As the source spells it, if it can be demangled within limits. Free the result with g_free(). */
char *symbol_name(const struct symbol *symbol);
/* Still mangled, but without the suffixes of a compiler's copies and parts. Free it likewise. */
char *symbol_stem(const struct symbol *symbol);

/* It takes a lock: ask once for each instruction, not for each sample. */
struct source_line image_line_at(struct image *image, __u64 address);

#endif
