/* SPDX-License-Identifier: GPL-2.0 */
/* An ELF file and its separate debugging file, through libdw. Addresses are the linker's. */
#ifndef ADDRTRACE_IMAGE_H
#define ADDRTRACE_IMAGE_H

#include <elfutils/libdwfl.h>
#include <glib.h>
#include <linux/types.h>
#include <stdbool.h>

#include "names/span.h"

enum symbol_kind {
	SYMBOL_FUNCTION,
	SYMBOL_VARIABLE,
	SYMBOL_KINDS
};

struct symbol {
	struct span span;
	const char *name; /* mangled */
	unsigned int obscurity; /* of several names for one address, the least obscure is shown */
};

struct source_line {
	const char *path; /* NULL if there is no line */
	__u32 file; /* stands for that path within its binary; never 0 */
	unsigned int number;
};

struct image {
	Dwfl *session;
	Dwfl_Module *module;
	Elf *elf;
	GArray *segments; /* GElf_Phdr: the loadable ones */
	struct span span; /* all that is loaded, in whole pages */
	GArray *symbols[SYMBOL_KINDS]; /* symtab.c reads them on first use */
	GArray *units; /* lines.c does */
	GHashTable *files;
	GMutex lock;
};

/*
 * NULL unless it is an ELF executable or shared library. Its debugging file may be under @root,
 * which must be the same in every call.
 */
struct image *image_open(const char *path, const char *root);
void image_close(struct image *image);
bool image_has_build_id(const struct image *image, const __u8 *build_id, size_t size);
bool image_address_of_offset(const struct image *image, __u64 offset, __u64 *address);

/* Of struct symbol, in order and disjoint. */
const GArray *image_symbols(struct image *image, enum symbol_kind kind);
const struct symbol *image_symbol_at(struct image *image, enum symbol_kind kind, __u64 address);
/* Demangled. Free the result with g_free(). */
char *symbol_name(const struct symbol *symbol);

struct source_line image_line_at(struct image *image, __u64 address);

#endif
