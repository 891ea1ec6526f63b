// SPDX-License-Identifier: GPL-2.0
/* libdw finds a symbol by reading the whole table, so this sorts the table once instead. */
#include "names/image.h"

#include <string.h>

/* libiberty would otherwise declare basename() in conflict with the C library. */
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

static int compare_symbols(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	if (a->span.from != b->span.from)
		return span_compare(a, b);
	if (a->span.to != b->span.to)
		return a->span.to > b->span.to ? -1 : 1;
	if (a->obscurity != b->obscurity)
		return a->obscurity < b->obscurity ? -1 : 1;
	return strcmp(a->name, b->name);
}

/* Drops aliases, and symbols that lie inside another. */
static void make_disjoint(GArray *symbols)
{
	unsigned int kept = 0;
	__u64 end = 0;

	g_array_sort(symbols, compare_symbols);
	for (unsigned int i = 0; i < symbols->len; i++) {
		struct symbol symbol = g_array_index(symbols, struct symbol, i);

		if (symbol.span.from < end || symbol.span.to <= symbol.span.from)
			continue;
		g_array_index(symbols, struct symbol, kept++) = symbol;
		end = symbol.span.to;
	}
	g_array_set_size(symbols, kept);
}

static void read_symbols(struct image *image, enum symbol_kind kind, GArray *symbols)
{
	int count = dwfl_module_getsymtab(image->module);

	for (int i = 1; i < count; i++) {
		struct symbol symbol;
		GElf_Word section;
		GElf_Addr address;
		GElf_Sym entry;
		int type;

		symbol.name = dwfl_module_getsym_info(image->module, i, &entry, &address, &section,
						      NULL, NULL);
		if (!symbol.name || section == SHN_UNDEF || section >= (GElf_Word)SHN_HIRESERVE ||
		    entry.st_shndx == SHN_ABS)
			continue;
		type = GELF_ST_TYPE(entry.st_info);
		if (kind == SYMBOL_VARIABLE ? type != STT_OBJECT :
					      type != STT_FUNC && type != STT_GNU_IFUNC)
			continue;
		symbol.span = (struct span){ address, address + entry.st_size };
		symbol.obscurity = 2 * strspn(symbol.name, "_") +
				   (GELF_ST_BIND(entry.st_info) == STB_LOCAL);
		g_array_append_val(symbols, symbol);
	}
}

const GArray *image_symbols(struct image *image, enum symbol_kind kind)
{
	GArray *symbols = __atomic_load_n(&image->symbols[kind], __ATOMIC_ACQUIRE);

	if (G_LIKELY(symbols))
		return symbols;
	g_mutex_lock(&image->lock);
	if (!image->symbols[kind]) {
		symbols = g_array_new(FALSE, FALSE, sizeof(struct symbol));
		read_symbols(image, kind, symbols);
		make_disjoint(symbols);
		__atomic_store_n(&image->symbols[kind], symbols, __ATOMIC_RELEASE);
	}
	g_mutex_unlock(&image->lock);
	return image->symbols[kind];
}

const struct symbol *image_symbol_at(struct image *image, enum symbol_kind kind, __u64 address)
{
	return span_find(image_symbols(image, kind), sizeof(struct symbol), address);
}

char *symbol_name(const struct symbol *symbol)
{
	/* A version, as in "stdout@GLIBC_2.2.5", is no part of the name. */
	g_autofree char *bare = g_strndup(symbol->name, strcspn(symbol->name, "@"));

	return cplus_demangle(bare, DMGL_AUTO | DMGL_PARAMS | DMGL_ANSI) ?: g_steal_pointer(&bare);
}
