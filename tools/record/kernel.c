// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include "base/build-id.h"
#include "base/sysfs.h"
#include "record/kernel.h"
#include "record/roots.h"

/* The kernel's image and its modules lie in the last 2 GiB. Samples are noted in blocks. */
#define REGION_START 0xffffffff80000000ULL
#define BLOCK_SHIFT  6
#define NR_BLOCKS    (-REGION_START >> BLOCK_SHIFT)
#define PAGE_BYTES   4096ULL

/* The columns of /proc/modules. */
enum {
	MODULE_NAME,
	MODULE_SIZE,
	MODULE_ADDRESS = 5,
};

/* The kernel proper, or a module. */
struct part {
	struct addrtrace_sideband entry;
	bool written;
	char name[];
};

struct kernel_symbol {
	__u64 address;
	const char *name;
	struct part *part; /* NULL for BPF programs and the like, which come and go */
	char type; /* as nm has it */
};

struct kernel_names {
	struct addrtrace_writer *writer;
	__u64 time;
	struct part *kernel;
	GHashTable *modules; /* by "[name]", as they were at the start */
	atomic_bool any_sampled;
	__u8 *sampled; /* a byte for each block; few of its pages are ever touched */
};

static void note_address(struct kernel_names *names, __u64 address)
{
	if (address < REGION_START)
		return;
	if (!atomic_load_explicit(&names->any_sampled, memory_order_relaxed))
		names->any_sampled = true;
	__atomic_store_n(&names->sampled[(address - REGION_START) >> BLOCK_SHIFT], 1,
			 __ATOMIC_RELAXED);
}

static void note_records(void *names, const union addrtrace_record *records, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		const struct addrtrace_sample *sample = &records[i].sample;

		if (sample->type != ADDRTRACE_RECORD_SAMPLE)
			continue;
		note_address(names, sample->ip - !!(sample->flags & ADDRTRACE_SAMPLE_IP_NEXT));
		note_address(names, sample->vaddr);
	}
}

static struct part *new_part(const char *name, __u64 start, __u64 length)
{
	size_t size = strlen(name) + sizeof("[]");
	struct part *part = g_malloc0(sizeof(*part) + size);

	g_snprintf(part->name, size, "[%s]", name);
	part->entry = (struct addrtrace_sideband){ .type = ADDRTRACE_SIDEBAND_KERNEL,
						   .prot = PROT_READ | PROT_EXEC,
						   .start = start,
						   .length = length,
						   .name = part->name };
	return part;
}

static void write_part(const struct kernel_names *names, struct part *part)
{
	g_autofree char *of_module = g_strdup_printf("/sys/module/%.*s/notes/.note.gnu.build-id",
						     (int)strlen(part->name) - 2, part->name + 1);
	g_auto(Descriptor) notes = open(part == names->kernel ? "/sys/kernel/notes" : of_module,
					O_RDONLY | O_CLOEXEC);

	part->entry.time = names->time;
	part->entry.build_id_size = build_id_in_notes(notes, part->entry.build_id);
	addrtrace_writer_add_sideband(names->writer, &part->entry, NULL);
	part->written = true;
}

static GHashTable *read_modules(void)
{
	GHashTable *modules = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
	g_autofree char *text = file_text("/proc/modules");
	g_auto(GStrv) lines = g_strsplit(text, "\n", 0);

	for (char **line = lines; *line; line++) {
		g_auto(GStrv) columns = g_strsplit(*line, " ", 0);
		struct part *part;

		if (g_strv_length(columns) <= MODULE_ADDRESS)
			continue;
		part = new_part(columns[MODULE_NAME],
				g_ascii_strtoull(columns[MODULE_ADDRESS], NULL, 16),
				g_ascii_strtoull(columns[MODULE_SIZE], NULL, 10));
		g_hash_table_replace(modules, part->name, part);
	}
	return modules;
}

struct kernel_names *kernel_names_new(struct addrtrace_writer *writer, __u64 text, __u64 time)
{
	struct kernel_names *names = g_new(struct kernel_names, 1);

	*names = (struct kernel_names){ writer, time, new_part("kernel", text, 0), read_modules(),
					.sampled = g_malloc0(NR_BLOCKS) };
	if (text)
		write_part(names, names->kernel);
	addrtrace_writer_watch_records(writer, note_records, names);
	return names;
}

static gboolean has_moved(void *name, void *before, void *modules)
{
	const struct part *now = g_hash_table_lookup(modules, name);

	return !now || now->entry.start != ((struct part *)before)->entry.start;
}

/* "ADDRESS TYPE NAME", and for a module "\t[NAME]". */
static bool parse_symbol(const struct kernel_names *names, char *line, struct kernel_symbol *symbol)
{
	char *end;

	symbol->address = g_ascii_strtoull(line, &line, 16);
	if (symbol->address < REGION_START || strnlen(line, strlen(" T x")) < strlen(" T x"))
		return false;
	symbol->type = line[1];
	symbol->name = line + strlen(" T ");
	*strchrnul(line, '\n') = '\0';
	end = strchrnul(line, '\t');
	symbol->part = *end ? g_hash_table_lookup(names->modules, end + 1) : names->kernel;
	*end = '\0';
	return true;
}

static int by_address(const void *left, const void *right)
{
	const struct kernel_symbol *a = left, *b = right;

	return (a->address > b->address) - (a->address < b->address);
}

static GArray *read_symbols(const struct kernel_names *names, GStringChunk *strings)
{
	GArray *symbols = g_array_new(FALSE, FALSE, sizeof(struct kernel_symbol));
	FILE *file = fopen("/proc/kallsyms", "re");
	struct kernel_symbol symbol;
	g_autofree char *line = NULL;
	size_t size = 0;

	while (file && getline(&line, &size, file) > 0) {
		if (!parse_symbol(names, line, &symbol))
			continue;
		symbol.name = g_string_chunk_insert(strings, symbol.name);
		g_array_append_val(symbols, symbol);
	}
	if (file)
		fclose(file);
	g_array_sort(symbols, by_address);
	return symbols;
}

/* Constants get no names: strings lie among them, which the symbol before would take in. */
static __u32 prot_of(const struct kernel_symbol *symbol)
{
	if (strchr("tTwW", symbol->type))
		return PROT_READ | PROT_EXEC;
	return strchr("dDbB", symbol->type) ? PROT_READ | PROT_WRITE : 0;
}

static bool matches_any(const char *name, const char *const *patterns)
{
	while (*patterns && !g_pattern_match_simple(*patterns, name))
		patterns++;
	return *patterns;
}

/* The linker's script marks where sections begin and end. What follows a mark is not its own. */
static bool is_mark(const struct kernel_symbol *symbol)
{
	static const char *const in_code[] = { "_text",		"_?text",      "_?inittext",
					       "__*text_start", "__*text_end", NULL };
	static const char *const in_data[] = { "_?data",  "_end",      "__start*",  "__stop*",
					       "__end*",  "__*_start", "__*_begin", "__*_stop",
					       "__*_end", "__*_base",  "__*_limit", NULL };

	return matches_any(symbol->name, prot_of(symbol) & PROT_EXEC ? in_code : in_data);
}

static unsigned int obscurity_of(const struct kernel_symbol *symbol)
{
	return 2 * strspn(symbol->name, "_") + !!g_ascii_islower(symbol->type);
}

/* Of the aliases from @first up to @end; NULL if none is a name for what lies there. */
static const struct kernel_symbol *best_alias(const struct kernel_symbol *first,
					      const struct kernel_symbol *end)
{
	const struct kernel_symbol *best = NULL;

	for (const struct kernel_symbol *alias = first; alias < end; alias++) {
		if (alias->part && prot_of(alias) && !is_mark(alias) &&
		    (!best || obscurity_of(alias) < obscurity_of(best)))
			best = alias;
	}
	return best;
}

/* The table has no sizes. The last symbol of its kind is taken to end with its page. */
static __u64 length_of(const struct kernel_symbol *symbol, const struct kernel_symbol *next)
{
	__u64 in_page = PAGE_BYTES - symbol->address % PAGE_BYTES;

	if (next && next->part == symbol->part && prot_of(next) == prot_of(symbol))
		return next->address - symbol->address;
	return next ? MIN(next->address - symbol->address, in_page) : in_page;
}

static bool was_sampled(const struct kernel_names *names, __u64 address, __u64 length)
{
	size_t first = (address - REGION_START) >> BLOCK_SHIFT;
	size_t last = (address - REGION_START + length - 1) >> BLOCK_SHIFT;

	return memchr(names->sampled + first, 1, last - first + 1);
}

static void write_symbol(const struct kernel_names *names, const struct kernel_symbol *symbol,
			 __u64 length)
{
	struct addrtrace_sideband entry = { names->time,
					    ADDRTRACE_SIDEBAND_KERNEL_SYMBOL,
					    .prot = prot_of(symbol),
					    .start = symbol->address,
					    .length = length,
					    .offset = symbol->part->entry.start,
					    .name = symbol->name };

	if (!symbol->part->written)
		write_part(names, symbol->part);
	addrtrace_writer_add_sideband(names->writer, &entry, NULL);
}

/* A module that came or went meanwhile may have shared its addresses with another. */
static void write_symbols(struct kernel_names *names)
{
	g_autoptr(GStringChunk) strings = g_string_chunk_new(PAGE_BYTES << 4);
	g_autoptr(GHashTable) modules = read_modules();
	const struct kernel_symbol *first, *next, *end;
	g_autoptr(GArray) symbols = NULL;

	g_hash_table_foreach_remove(names->modules, has_moved, modules);
	symbols = read_symbols(names, strings);
	first = (const struct kernel_symbol *)symbols->data;
	for (end = first + symbols->len; first < end; first = next) {
		const struct kernel_symbol *best;
		__u64 length;

		for (next = first; next < end && next->address == first->address;)
			next++;
		length = length_of(next - 1, next < end ? next : NULL);
		best = was_sampled(names, first->address, length) ? best_alias(first, next) : NULL;
		if (best)
			write_symbol(names, best, length);
	}
}

int kernel_names_finish(struct kernel_names *names, struct addrtrace_error *error)
{
	int err = 0;

	if (names->any_sampled && names->kernel->entry.start)
		write_symbols(names);
	else if (names->any_sampled)
		err = addrtrace_fail(
			error, EPERM,
			"no names for the kernel, as /proc/kallsyms hides its addresses: record as root, with 'sysctl kernel.kptr_restrict' below 2");
	g_free(names->sampled);
	g_hash_table_unref(names->modules);
	g_free(names->kernel);
	g_free(names);
	return err;
}
