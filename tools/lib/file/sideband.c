// SPDX-License-Identifier: GPL-2.0
/* Puts the sideband in time order, holding only the chunks that overlap the present. */
#include <string.h>

#include "lib/file/trace.h"

/* When and where an entry, or a chunk's earliest, is. Entries of one instant stay as written. */
struct position {
	__u64 time;
	__u64 offset;
};

struct open_chunk {
	struct position next; /* the time of the next entry, and the offset of the chunk */
	GArray *entries; /* their positions in the payload, sorted */
	size_t nr_taken;
	size_t size;
	__u8 payload[];
};

struct sideband_cursor {
	size_t nr_opened;
	__u64 quiet_until; /* no entry is left that is earlier */
	GTree *open; /* the chunks that have entries left, by the next of them */
	struct open_chunk *spent; /* has none left, but holds the name of the entry below */
	struct addrtrace_sideband entry;
};

struct sideband {
	GArray *chunks; /* of struct position */
	bool sorted;
	struct sideband_cursor cursor;
	/* For addrtrace_trace_sideband(). */
	GArray *all;
	GTree *names;
};

static int by_position(const void *left, const void *right)
{
	const struct position *a = left, *b = right;

	return compare(a->time, b->time) ?: compare(a->offset, b->offset);
}

static void open_chunk_free(struct open_chunk *chunk)
{
	g_array_unref(chunk->entries);
	g_free(chunk);
}

static struct open_chunk *first_open_chunk(const struct sideband_cursor *cursor)
{
	GTreeNode *node = g_tree_node_first(cursor->open);

	return node ? g_tree_node_key(node) : NULL;
}

static void cursor_init(struct sideband_cursor *cursor)
{
	*cursor = (struct sideband_cursor){ .open = g_tree_new(by_position) };
}

static void cursor_clear(struct sideband_cursor *cursor)
{
	for (GTreeNode *node = g_tree_node_first(cursor->open); node; node = g_tree_node_next(node))
		open_chunk_free(g_tree_node_key(node));
	g_tree_unref(cursor->open);
	g_clear_pointer(&cursor->spent, open_chunk_free);
}

struct sideband *sideband_new(void)
{
	struct sideband *sideband = g_new0(struct sideband, 1);

	sideband->chunks = g_array_new(FALSE, FALSE, sizeof(struct position));
	cursor_init(&sideband->cursor);
	return sideband;
}

void sideband_free(struct sideband *sideband)
{
	g_array_unref(sideband->chunks);
	cursor_clear(&sideband->cursor);
	g_clear_pointer(&sideband->all, g_array_unref);
	g_clear_pointer(&sideband->names, g_tree_unref);
	g_free(sideband);
}

void sideband_rewind(struct sideband *sideband)
{
	cursor_clear(&sideband->cursor);
	cursor_init(&sideband->cursor);
}

static void add_to_summary(struct addrtrace_summary *summary,
			   const struct addrtrace_sideband *entry)
{
	summary->nr_sideband++;
	if (entry->type == ADDRTRACE_SIDEBAND_LOST)
		summary->lost_sideband += entry->length;
	if (entry->type != ADDRTRACE_SIDEBAND_HEAP)
		return;
	summary->has_heap = true;
	summary->heap_logged += entry->start;
	summary->heap_lost += entry->length;
}

bool sideband_index(struct addrtrace_trace *trace, __u64 offset, struct remainder payload)
{
	struct position chunk = { G_MAXUINT64, offset };
	struct addrtrace_summary summary = trace->summary;
	struct addrtrace_sideband entry;

	while (payload.size) {
		if (!sideband_decode(&payload, &entry))
			return false;
		chunk.time = MIN(chunk.time, entry.time);
		add_to_summary(&summary, &entry);
	}
	if (summary.nr_sideband > trace->summary.nr_sideband)
		g_array_append_val(trace->sideband->chunks, chunk);
	trace->summary = summary;
	return true;
}

static GArray *list_entries(struct remainder payload)
{
	GArray *entries = g_array_new(FALSE, FALSE, sizeof(struct position));
	struct addrtrace_sideband entry;
	struct remainder rest = payload;

	for (__u64 offset = 0; sideband_decode(&rest, &entry); offset = rest.data - payload.data) {
		struct position position = { entry.time, offset };

		g_array_append_val(entries, position);
	}
	g_array_sort(entries, by_position);
	return entries;
}

static const struct position *next_entry_of(const struct open_chunk *chunk)
{
	return &g_array_index(chunk->entries, struct position, chunk->nr_taken);
}

static void queue_chunk(struct sideband_cursor *cursor, struct open_chunk *chunk)
{
	chunk->next.time = next_entry_of(chunk)->time;
	g_tree_insert(cursor->open, chunk, NULL);
}

static void open_chunk(struct addrtrace_trace *trace, struct sideband_cursor *cursor, __u64 offset)
{
	struct remainder payload = recorded_payload(trace, offset);
	g_autoptr(GArray) entries = list_entries(payload);
	struct open_chunk *chunk;

	if (!entries->len) {
		trace_complain(trace, ADDRTRACE_PROBLEM_UNREADABLE, NO_CPU,
			       "%s has changed while it was read", trace->sources.list->name);
		return;
	}
	chunk = g_malloc(sizeof(*chunk) + payload.size);
	*chunk = (struct open_chunk){ .next.offset = offset,
				      .entries = g_steal_pointer(&entries),
				      .size = payload.size };
	memcpy(chunk->payload, payload.data, payload.size);
	queue_chunk(cursor, chunk);
}

/* Opens chunks until none that is closed can have the next entry. Returns the one that has. */
static struct open_chunk *find_next(struct addrtrace_trace *trace, struct sideband_cursor *cursor)
{
	GArray *chunks = trace->sideband->chunks;

	if (!trace->sideband->sorted)
		g_array_sort(chunks, by_position);
	trace->sideband->sorted = true;
	for (; cursor->nr_opened < chunks->len; cursor->nr_opened++) {
		struct position *closed = &g_array_index(chunks, struct position,
							 cursor->nr_opened);
		struct open_chunk *first = first_open_chunk(cursor);

		if (first && by_position(&first->next, closed) < 0)
			break;
		open_chunk(trace, cursor, closed->offset);
	}
	return first_open_chunk(cursor);
}

static const struct addrtrace_sideband *cursor_next(struct addrtrace_trace *trace,
						    struct sideband_cursor *cursor, __u64 until)
{
	struct open_chunk *chunk;
	__u64 offset;

	if (until < cursor->quiet_until)
		return NULL;
	chunk = find_next(trace, cursor);
	cursor->quiet_until = chunk ? chunk->next.time : G_MAXUINT64;
	if (!chunk || chunk->next.time > until)
		return NULL;
	offset = next_entry_of(chunk)->offset;
	sideband_decode(&(struct remainder){ chunk->payload + offset, chunk->size - offset },
			&cursor->entry);
	g_tree_remove(cursor->open, chunk);
	g_clear_pointer(&cursor->spent, open_chunk_free);
	if (++chunk->nr_taken < chunk->entries->len)
		queue_chunk(cursor, chunk);
	else
		cursor->spent = chunk;
	return &cursor->entry;
}

const struct addrtrace_sideband *addrtrace_trace_next_sideband(struct addrtrace_trace *trace,
							       __u64 until)
{
	return cursor_next(trace, &trace->sideband->cursor, until);
}

static int by_name(const void *left, const void *right, void *unused G_GNUC_UNUSED)
{
	return strcmp(left, right);
}

/* In a tree, because a file could choose names that all fall into one bucket of a hash table. */
static const char *keep_name(GTree *names, const char *name)
{
	char *kept = g_tree_lookup(names, name);

	if (!kept) {
		kept = g_strdup(name);
		g_tree_insert(names, kept, kept);
	}
	return kept;
}

static void load_all(struct addrtrace_trace *trace, struct sideband *sideband)
{
	const struct addrtrace_sideband *entry;
	struct sideband_cursor cursor;

	sideband->all = g_array_new(FALSE, FALSE, sizeof(*entry));
	sideband->names = g_tree_new_full(by_name, NULL, g_free, NULL);
	cursor_init(&cursor);
	while ((entry = cursor_next(trace, &cursor, G_MAXUINT64))) {
		struct addrtrace_sideband copy = *entry;

		copy.name = keep_name(sideband->names, entry->name);
		g_array_append_val(sideband->all, copy);
	}
	cursor_clear(&cursor);
}

size_t addrtrace_trace_sideband(struct addrtrace_trace *trace,
				const struct addrtrace_sideband **entries)
{
	struct sideband *sideband = trace->sideband;

	if (!sideband->all)
		load_all(trace, sideband);
	*entries = (const struct addrtrace_sideband *)sideband->all->data;
	return sideband->all->len;
}
