// SPDX-License-Identifier: GPL-2.0
#include "heap/symbols.h"

#include <link.h>

#define VERSION_HIDDEN 0x8000
#define CACHE_BITS     10

struct tables {
	const Elf64_Sym *symbols;
	const char *strings;
	const Elf64_Half *versions;
	const Elf64_Word *gnu_hash;
	const Elf64_Word *hash;
};

struct search {
	const char *name;
	const void *caller;
	bool past_us;
	void *function;
};

/* Threads write these without a lock, so an entry counts only if its two words agree. */
static struct cached {
	uintptr_t check;
	void *function;
} cache[1 << CACHE_BITS];

static bool object_holds(const struct dl_phdr_info *object, const void *address)
{
	for (size_t i = 0; i < object->dlpi_phnum; i++) {
		const Elf64_Phdr *segment = &object->dlpi_phdr[i];

		if (segment->p_type == PT_LOAD &&
		    (uintptr_t)address - object->dlpi_addr - segment->p_vaddr < segment->p_memsz)
			return true;
	}
	return false;
}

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

static void *function_in(const struct link_map *object, const char *name)
{
	struct tables tables = tables_of(object);
	const Elf64_Sym *symbol = find_symbol(&tables, name);
	void *function;

	if (!symbol)
		return NULL;
	function = (void *)(object->l_addr + symbol->st_value);
	if (ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC)
		return ((void *(*)(void))function)();
	return function;
}

/*
 * The list is read without its lock. dl_iterate_phdr() may be a sanitizer's, and crash if it is
 * called from the allocations that the sanitizer makes as it starts.
 */
struct definition symbol_next(const char *name)
{
	const struct link_map *object = _r_debug.r_map;
	struct definition found = {};

	for (; object && object->l_ld != _DYNAMIC; object = object->l_next)
		found.overridden |= !!function_in(object, name);
	while (object && !found.function && (object = object->l_next))
		found.function = function_in(object, name);
	found.object = object;
	return found;
}

/*
 * A plugin that has an operator new of its own uses that one. The C++ runtime, which is told from
 * it by __cxa_throw(), uses the first that was loaded, as all others do.
 */
static int search_object(struct dl_phdr_info *info, size_t size __attribute__((unused)),
			 void *context)
{
	struct link_map object = { .l_addr = info->dlpi_addr };
	struct search *search = context;
	void *function;

	for (size_t i = 0; i < info->dlpi_phnum; i++) {
		if (info->dlpi_phdr[i].p_type == PT_DYNAMIC)
			object.l_ld = (Elf64_Dyn *)(info->dlpi_addr + info->dlpi_phdr[i].p_vaddr);
	}
	function = search->past_us ? function_in(&object, search->name) : NULL;
	search->past_us |= object.l_ld == _DYNAMIC;
	if (function && (!search->function || (object_holds(info, search->caller) &&
					       !function_in(&object, "__cxa_throw"))))
		search->function = function;
	return 0;
}

void *symbol_for_caller(const char *name, const void *caller)
{
	uintptr_t key = (uintptr_t)caller * GOLDEN_RATIO + (uintptr_t)name;
	struct cached *cached = &cache[hash_bits(key, CACHE_BITS)];
	void *function = load_acquire(&cached->function);
	struct search search = { name, caller };

	if (load_acquire(&cached->check) == (key ^ (uintptr_t)function))
		return function;
	dl_iterate_phdr(search_object, &search);
	store_release(&cached->function, search.function);
	store_release(&cached->check, key ^ (uintptr_t)search.function);
	return search.function;
}

static int read_unloaded(struct dl_phdr_info *object, size_t size __attribute__((unused)),
			 void *count)
{
	*(__u64 *)count = object->dlpi_subs;
	return 1;
}

__u64 symbols_unloaded(void)
{
	__u64 count = 0;

	dl_iterate_phdr(read_unloaded, &count);
	return count;
}

void symbols_forget(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(cache); i++)
		store_release(&cache[i].check, 0);
}
