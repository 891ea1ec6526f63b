// SPDX-License-Identifier: GPL-2.0
/* libdw finds a symbol by reading the whole table, so this sorts the table once instead. */
#include "names/image.h"

#include <errno.h>
#include <string.h>

/* Aliases are ranked by no more than this much of their names, as they may all share a huge one. */
#define RANKED_BYTES 256

static int compare_symbols(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	if (a->span.from != b->span.from)
		return span_compare(a, b);
	if (a->span.to != b->span.to)
		return a->span.to > b->span.to ? -1 : 1;
	if (a->obscurity != b->obscurity)
		return a->obscurity < b->obscurity ? -1 : 1;
	return strncmp(a->name, b->name, RANKED_BYTES);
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

static unsigned int obscurity_of(const char *name, const GElf_Sym *entry)
{
	unsigned int underscores = 0;

	while (underscores < RANKED_BYTES && name[underscores] == '_')
		underscores++;
	return 2 * underscores + (GELF_ST_BIND(entry->st_info) == STB_LOCAL);
}

/* It is another reference, which the session ends. */
static int give_elf(Dwfl_Module *module G_GNUC_UNUSED, void **context,
		    const char *name G_GNUC_UNUSED, Dwarf_Addr base G_GNUC_UNUSED,
		    char **path G_GNUC_UNUSED, Elf **elf)
{
	*elf = elf_begin(-1, ELF_C_READ_MMAP, *context);
	return -1;
}

static int give_no_debug_file(Dwfl_Module *module G_GNUC_UNUSED, void **context G_GNUC_UNUSED,
			      const char *name G_GNUC_UNUSED, Dwarf_Addr base G_GNUC_UNUSED,
			      const char *path G_GNUC_UNUSED, const char *link G_GNUC_UNUSED,
			      GElf_Word crc G_GNUC_UNUSED, char **found G_GNUC_UNUSED)
{
	/* Any other errno would keep libdw from falling back on the dynamic symbols. */
	errno = 0;
	return -1;
}

/* Without a .symtab, libdw joins the dynamic symbols and those of MiniDebugInfo. */
static int count_symbols(struct elf_file *file)
{
	static const Dwfl_Callbacks callbacks = { give_elf, give_no_debug_file };
	void **context;

	if (file->oversized || !file->segments->len)
		return 0;
	if (!file->session) {
		file->session = dwfl_begin(&callbacks);
		file->module = dwfl_report_module(file->session, "", file->span.from,
						  file->span.to);
		dwfl_module_info(file->module, &context, NULL, NULL, NULL, NULL, NULL, NULL);
		*context = file->elf;
		dwfl_report_end(file->session, NULL, NULL);
	}
	return dwfl_module_getsymtab(file->module);
}

static enum symbol_kind kind_of(const GElf_Sym *entry)
{
	switch (GELF_ST_TYPE(entry->st_info)) {
	case STT_FUNC:
	case STT_GNU_IFUNC:
		return SYMBOL_FUNCTION;
	case STT_OBJECT:
		return SYMBOL_VARIABLE;
	case STT_TLS:
		return SYMBOL_THREAD_LOCAL;
	default:
		return SYMBOL_KINDS;
	}
}

static GArray *read_symbols(struct elf_file *file, enum symbol_kind kind)
{
	GArray *symbols = g_array_new(FALSE, FALSE, sizeof(struct symbol));
	int count = count_symbols(file);

	for (int i = 1; i < count; i++) {
		struct symbol symbol = {};
		GElf_Word section;
		GElf_Addr address;
		GElf_Sym entry;

		symbol.name = dwfl_module_getsym_info(file->module, i, &entry, &address, &section,
						      NULL, NULL);
		if (!symbol.name || section == SHN_UNDEF || section >= (GElf_Word)SHN_HIRESERVE ||
		    entry.st_shndx == SHN_ABS)
			continue;
		if (kind_of(&entry) != kind)
			continue;
		symbol.span = (struct span){ entry.st_value, entry.st_value + entry.st_size };
		symbol.obscurity = obscurity_of(symbol.name, &entry);
		g_array_append_val(symbols, symbol);
	}
	make_disjoint(symbols);
	return symbols;
}

const GArray *image_read_symbols(struct image *image, enum symbol_kind kind)
{
	struct elf_file *file = image->with_symbols;

	g_mutex_lock(&file->all->lock);
	if (!file->symbols[kind])
		__atomic_store_n(&file->symbols[kind], read_symbols(file, kind), __ATOMIC_RELEASE);
	g_mutex_unlock(&file->all->lock);
	return file->symbols[kind];
}
