// SPDX-License-Identifier: GPL-2.0
#include "heap/symbols.h"

#include <link.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#define VERSION_HIDDEN 0x8000

struct tables {
	const Elf64_Sym *symbols;
	const char *strings;
	const Elf64_Half *versions;
	const Elf64_Word *gnu_hash;
	const Elf64_Word *hash;
	const Elf64_Rela *relocations; /* but for those of calls */
};

/* ld.so relocates these entries only if the section is writable. */
static const void *table_at(const struct link_map *object, const Elf64_Dyn *entry)
{
	Elf64_Addr address = entry->d_un.d_ptr;

	return (const void *)(address < object->l_addr ? object->l_addr + address : address);
}

static struct tables tables_of(const struct link_map *object)
{
	struct tables tables = {};

	for (const Elf64_Dyn *entry = object->l_ld; entry && entry->d_tag != DT_NULL; entry++) {
		if (entry->d_tag == DT_SYMTAB)
			tables.symbols = table_at(object, entry);
		else if (entry->d_tag == DT_STRTAB)
			tables.strings = table_at(object, entry);
		else if (entry->d_tag == DT_VERSYM)
			tables.versions = table_at(object, entry);
		else if (entry->d_tag == DT_GNU_HASH)
			tables.gnu_hash = table_at(object, entry);
		else if (entry->d_tag == DT_HASH)
			tables.hash = table_at(object, entry);
		else if (entry->d_tag == DT_RELA)
			tables.relocations = table_at(object, entry);
	}
	return tables;
}

static bool defines(const struct tables *tables, size_t index, const char *name)
{
	const Elf64_Sym *symbol = &tables->symbols[index];
	const char *text = tables->strings + symbol->st_name;

	if (symbol->st_shndx == SHN_UNDEF ||
	    (tables->versions && tables->versions[index] & VERSION_HIDDEN))
		return false;
	/* strcmp() may be a sanitizer's, which is in the middle of starting up. */
	while (*text && *text == *name) {
		text++;
		name++;
	}
	return *text == *name;
}

static const Elf64_Sym *find_by_gnu_hash(const struct tables *tables, const char *name)
{
	const Elf64_Word nr_buckets = tables->gnu_hash[0], first = tables->gnu_hash[1];
	const Elf64_Word *buckets = tables->gnu_hash + 4 + 2 * tables->gnu_hash[2];
	const Elf64_Word *hashes = buckets + nr_buckets;
	Elf64_Word hash = 5381;

	for (const char *at = name; *at; at++)
		hash = hash * 33 + (unsigned char)*at;
	for (size_t i = nr_buckets ? buckets[hash % nr_buckets] : 0; i; i++) {
		if ((hashes[i - first] ^ hash) <= 1 && defines(tables, i, name))
			return &tables->symbols[i];
		if (hashes[i - first] & 1)
			break;
	}
	return NULL;
}

static const Elf64_Sym *find_symbol(const struct tables *tables, const char *name)
{
	if (!tables->symbols || !tables->strings)
		return NULL;
	if (tables->gnu_hash)
		return find_by_gnu_hash(tables, name);
	for (size_t i = 0; tables->hash && i < tables->hash[1]; i++) {
		if (defines(tables, i, name))
			return &tables->symbols[i];
	}
	return NULL;
}

static const Elf64_Sym *symbol_in(const struct link_map *object, const char *name)
{
	struct tables tables = tables_of(object);

	return find_symbol(&tables, name);
}

static void *function_in(const struct link_map *object, const char *name)
{
	const Elf64_Sym *symbol = symbol_in(object, name);
	void *function = (void *)(object->l_addr + symbol->st_value);

	if (ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC)
		return ((void *(*)(void))function)();
	return function;
}

/*
 * The list is read without its lock. dl_iterate_phdr() may be a sanitizer's, and crash if it is
 * called from the allocations that the sanitizer makes as it starts.
 */
static const struct link_map *own_object(void)
{
	const struct link_map *object = _r_debug.r_map;

	while (object && object->l_ld != _DYNAMIC)
		object = object->l_next;
	return object;
}

/* Returns the first object after @object that has @name, or NULL. */
static const struct link_map *next_with(const struct link_map *object, const char *name)
{
	do
		object = object->l_next;
	while (object && !symbol_in(object, name));
	return object;
}

bool symbols_are_ready(void)
{
	return own_object();
}

struct definition symbol_next(const char *name)
{
	const struct link_map *own = own_object();
	struct definition found = { .object = next_with(own, name) };

	if (found.object)
		found.function = function_in(found.object, name);
	for (const struct link_map *object = own->l_prev; object; object = object->l_prev)
		found.overridden |= !!symbol_in(object, name);
	return found;
}

/* ld.so passes over a symbol that has no value. symbols.lds makes the table writable. */
bool symbol_withdraw_if_last(const char *name)
{
	const struct link_map *own = own_object();

	if (next_with(own, name))
		return false;
	((Elf64_Sym *)symbol_in(own, name))->st_value = 0;
	return true;
}

/* The kernel's attempt to store the signal mask tells whether ld.so has protected the page. */
static void overwrite(uintptr_t *word, uintptr_t value)
{
	bool is_protected = early_syscall(SYS_rt_sigprocmask, SIG_BLOCK, 0, (long)word,
					  sizeof(*word));
	uintptr_t page = (uintptr_t)word & -PAGE_BYTES;

	if (is_protected &&
	    early_syscall(SYS_mprotect, page, PAGE_BYTES, PROT_READ | PROT_WRITE, 0))
		return;
	*word = value;
	if (is_protected)
		early_syscall(SYS_mprotect, page, PAGE_BYTES, PROT_READ, 0);
}

static void unbind(const struct link_map *object, const struct tables *tables,
		   const Elf64_Rela *reference)
{
	const Elf64_Sym *symbol = &tables->symbols[ELF64_R_SYM(reference->r_info)];
	uintptr_t *word = (uintptr_t *)(object->l_addr + reference->r_offset);

	if (symbol->st_shndx != SHN_UNDEF || ELF64_ST_BIND(symbol->st_info) != STB_WEAK ||
	    !is_own_code(*word))
		return;
	symbol = symbol_in(own_object(), tables->strings + symbol->st_name);
	if (symbol && !symbol->st_value)
		overwrite(word, 0);
}

static __u64 value_of(const struct link_map *object, Elf64_Sxword tag)
{
	for (const Elf64_Dyn *entry = object->l_ld; entry && entry->d_tag != DT_NULL; entry++) {
		if (entry->d_tag == tag)
			return entry->d_un.d_val;
	}
	return 0;
}

/* The first of a library's relocations have no symbol. They are most of them. */
void symbols_unbind_withdrawn(void)
{
	for (const struct link_map *object = _r_debug.r_map; object; object = object->l_next) {
		struct tables tables = tables_of(object);
		size_t count = value_of(object, DT_RELASZ) / sizeof(Elf64_Rela);

		if (!tables.symbols || !tables.relocations)
			continue;
		for (size_t i = value_of(object, DT_RELACOUNT); i < count; i++)
			unbind(object, &tables, &tables.relocations[i]);
	}
}
