// SPDX-License-Identifier: GPL-2.0
#include "names/listing.h"

#include <string.h>
#include <sys/mman.h>

/* Each takes a mapping of the reader's own. A recording has fewer. */
#define MAX_LISTINGS 8192

struct listed {
	struct symbol symbol;
	struct listed *next;
	char name[];
};

struct listing {
	struct mapping *mapping;
	bool is_module;
	struct listed *symbols[SYMBOL_KINDS];
};

static int compare_starts(const void *left, const void *right)
{
	return ((uintptr_t)left > (uintptr_t)right) - ((uintptr_t)left < (uintptr_t)right);
}

void listings_init(struct listings *listings, struct tasks *tasks, struct mapping *kernel_memory)
{
	*listings = (struct listings){ tasks, kernel_memory, g_ptr_array_new(),
				       g_tree_new(compare_starts),
				       g_array_new(FALSE, FALSE, sizeof(struct piece)) };
}

void listings_clear(struct listings *listings)
{
	g_array_unref(listings->modules);
	g_tree_unref(listings->of_kernel);
	g_ptr_array_unref(listings->all);
}

/* Returns NULL past the limit. */
static struct listing *new_listing(struct listings *listings, const char *name)
{
	struct spaces *spaces = listings->tasks->spaces;
	struct listing *listing;

	if (listings->all->len == MAX_LISTINGS)
		return NULL;
	listing = arena_alloc(listings->tasks->arena, sizeof(*listing));
	g_ptr_array_add(listings->all, listing);
	if (!strcmp(name, KERNEL_BINARY) && !listings->kernel_memory->listing)
		listing->mapping = listings->kernel_memory;
	else
		listing->mapping =
			mapping_new(spaces,
				    binary_listed(spaces->binaries, name, listings->all->len),
				    (struct span){});
	listing->mapping->listing = listing;
	return listing;
}

static void add_kernel(struct listings *listings, const struct addrtrace_sideband *entry)
{
	struct listing *listing = new_listing(listings, entry->name);

	if (!listing)
		return;
	listing->is_module = listing->mapping != listings->kernel_memory;
	g_tree_insert(listings->of_kernel, GSIZE_TO_POINTER(entry->start), listing);
}

static struct listing *jit_of(struct listings *listings, const struct addrtrace_sideband *entry)
{
	struct addrtrace_sample moment = { .time = entry->time,
					   .pid = entry->pid,
					   .tid = entry->pid };
	struct span during;
	struct space *space = &tasks_find(listings->tasks, &moment, &during).thread->process->space;

	if (!space->jit) {
		g_autofree char *name = g_strdup_printf("[jit:%u]", entry->pid);
		struct listing *listing = new_listing(listings, name);

		space->jit = listing ? listing->mapping : NULL;
	}
	return space->jit ? space->jit->listing : NULL;
}

/* V8 says which of its compilers made the code, as in "JS:*strideSum". */
static const char *without_tier(const char *name)
{
	static const char *const prefixes[] = { "JS:", "LazyCompile:", "Function:" };

	for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++) {
		size_t length = strlen(prefixes[i]);

		if (!strncmp(name, prefixes[i], length))
			return name + length + strspn(name + length, "*~^+' ");
	}
	return name;
}

static void add_symbol(struct listings *listings, struct listing *listing,
		       const struct addrtrace_sideband *entry)
{
	bool is_jit = entry->type == ADDRTRACE_SIDEBAND_JIT_SYMBOL;
	enum symbol_kind kind = entry->prot & PROT_EXEC ? SYMBOL_FUNCTION : SYMBOL_VARIABLE;
	const char *name = is_jit ? without_tier(entry->name) : entry->name;
	struct span span = { entry->start, entry->start + entry->length };
	size_t size = strlen(name) + 1;
	struct listed *listed;

	if (!listing || !*name || span.to <= span.from)
		return;
	listed = arena_alloc(listings->tasks->arena, sizeof(*listed) + size);
	listed->symbol = (struct symbol){ span, memcpy(listed->name, name, size), 0, is_jit };
	listed->next = listing->symbols[kind];
	listing->symbols[kind] = listed;
}

void listings_add(struct listings *listings, const struct addrtrace_sideband *entry)
{
	if (entry->type == ADDRTRACE_SIDEBAND_KERNEL)
		add_kernel(listings, entry);
	else if (entry->type == ADDRTRACE_SIDEBAND_KERNEL_SYMBOL)
		add_symbol(listings,
			   g_tree_lookup(listings->of_kernel, GSIZE_TO_POINTER(entry->offset)),
			   entry);
	else if (entry->type == ADDRTRACE_SIDEBAND_JIT_SYMBOL)
		add_symbol(listings, jit_of(listings, entry), entry);
}

static void add_part(GArray *symbols, struct symbol symbol, struct span part)
{
	symbol.span = span_intersect(symbol.span, part);
	if (symbol.span.from < symbol.span.to)
		g_array_append_val(symbols, symbol);
}

/*
 * A JIT compiler uses its memory again, and does not say when. So of each symbol only the parts
 * remain that no other name claims.
 */
static GArray *undisputed(const struct listed *listed)
{
	g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(struct symbol));
	GArray *symbols = g_array_new(FALSE, FALSE, sizeof(struct symbol));
	struct symbol longest = { .name = "" }; /* it ends last of those so far */
	__u64 disputed = 0; /* where the others end */

	for (; listed; listed = listed->next)
		g_array_append_val(all, listed->symbol);
	g_array_sort(all, span_compare);
	for (guint i = 0; i < all->len; i++) {
		struct symbol next = g_array_index(all, struct symbol, i);

		if (next.span.from < longest.span.to && !strcmp(next.name, longest.name)) {
			longest.span.to = MAX(longest.span.to, next.span.to);
			continue;
		}
		add_part(symbols, longest, (struct span){ disputed, next.span.from });
		disputed = MAX(disputed, MIN(longest.span.to, next.span.to));
		if (next.span.to > longest.span.to)
			longest = next;
	}
	add_part(symbols, longest, (struct span){ disputed, G_MAXUINT64 });
	return symbols;
}

static void add_module(struct listings *listings, struct mapping *mapping, const GArray *symbols)
{
	for (guint i = 0; i < symbols->len; i++) {
		struct piece piece = { g_array_index(symbols, struct symbol, i).span, mapping };

		g_array_append_val(listings->modules, piece);
	}
}

static void finish(struct listings *listings, const struct listing *listing)
{
	struct mapping *mapping = listing->mapping;
	GArray *symbols[SYMBOL_KINDS], *variables;

	if (!listing->symbols[SYMBOL_FUNCTION] && !listing->symbols[SYMBOL_VARIABLE])
		return;
	for (int kind = 0; kind < SYMBOL_KINDS; kind++) {
		symbols[kind] = undisputed(listing->symbols[kind]);
		if (listing->is_module)
			add_module(listings, mapping, symbols[kind]);
	}
	variables = symbols[SYMBOL_VARIABLE];
	if (variables->len)
		mapping->loaded = (struct span){
			span_at(variables, sizeof(struct symbol), 0)->from,
			span_at(variables, sizeof(struct symbol), variables->len - 1)->to
		};
	mapping->program = binary_set_symbols(mapping->binary, symbols) ? mapping->binary : NULL;
	mapping->placed = true;
}

void listings_finish(struct listings *listings)
{
	struct piece *pieces;
	guint kept = 0;

	for (guint i = 0; i < listings->all->len; i++)
		finish(listings, listings->all->pdata[i]);
	g_array_sort(listings->modules, span_compare);
	pieces = (struct piece *)listings->modules->data;
	for (guint i = 0; i < listings->modules->len; i++) {
		if (!kept || pieces[i].span.from >= pieces[kept - 1].span.to)
			pieces[kept++] = pieces[i];
	}
	g_array_set_size(listings->modules, kept);
}

struct piece listings_kernel_piece(const struct listings *listings, struct span gap, __u64 address)
{
	const struct piece *pieces = (const struct piece *)listings->modules->data;
	size_t index = span_search(listings->modules, sizeof(*pieces), address);

	if (index < listings->modules->len && span_holds(&pieces[index].span, address))
		return (struct piece){ span_intersect(gap, pieces[index].span),
				       pieces[index].mapping };
	if (index < listings->modules->len)
		span_exclude(&gap, pieces[index].span, address);
	if (index)
		span_exclude(&gap, pieces[index - 1].span, address);
	return (struct piece){ gap, listings->kernel_memory };
}
