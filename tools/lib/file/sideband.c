// SPDX-License-Identifier: GPL-2.0
/* Puts the sideband in time order, holding only the chunks that overlap the present. */
#include <string.h>

#include "lib/file/reader.h"

struct sideband_chunk {
	__u64 earliest;
	__u64 offset;
};

struct waiting_entry {
	struct addrtrace_sideband entry;
	__u64 offset; /* of its chunk */
	size_t position; /* within it */
	char name[];
};

static int by_earliest(const void *left, const void *right)
{
	const struct sideband_chunk *a = left, *b = right;

	return compare(a->earliest, b->earliest);
}

/* Entries of one instant stay as they were written. */
static int by_time(const void *left, const void *right, void *unused G_GNUC_UNUSED)
{
	const struct waiting_entry *a = left, *b = right;

	if (a->entry.time != b->entry.time)
		return compare(a->entry.time, b->entry.time);
	return compare(a->offset, b->offset) ?: compare(a->position, b->position);
}

void sideband_init(struct sideband *sideband)
{
	sideband->chunks = g_array_new(FALSE, FALSE, sizeof(struct sideband_chunk));
	sideband->waiting = g_tree_new_full(by_time, NULL, g_free, NULL);
}

void sideband_clear(struct sideband *sideband)
{
	g_array_unref(sideband->chunks);
	g_tree_unref(sideband->waiting);
	g_free(sideband->delivered);
	g_clear_pointer(&sideband->all, g_array_unref);
}

void sideband_rewind(struct sideband *sideband)
{
	g_tree_remove_all(sideband->waiting);
	sideband->nr_opened = 0;
	sideband->quiet_until = 0;
}

bool sideband_index(struct addrtrace_trace *trace, __u64 offset, struct remainder payload)
{
	struct sideband_chunk chunk = { G_MAXUINT64, offset };
	struct addrtrace_sideband entry;
	__u64 count = 0, lost = 0;

	for (; payload.size; count++) {
		if (!sideband_decode(&payload, &entry))
			return false;
		chunk.earliest = MIN(chunk.earliest, entry.time);
		lost += entry.type == ADDRTRACE_SIDEBAND_LOST ? entry.length : 0;
	}
	g_array_append_val(trace->sideband.chunks, chunk);
	trace->summary.nr_sideband += count;
	trace->summary.lost_sideband += lost;
	return true;
}

static void open_chunk(struct addrtrace_trace *trace, __u64 offset)
{
	struct remainder payload = recorded_payload(trace, offset);
	struct addrtrace_sideband entry;

	if (!payload.data) {
		trace_complain(trace, "%s has changed while it was read",
			       trace->sources.list->name);
		return;
	}
	for (size_t position = 0; sideband_decode(&payload, &entry); position++) {
		size_t size = strlen(entry.name) + 1;
		struct waiting_entry *waiting = g_malloc(sizeof(*waiting) + size);

		*waiting = (struct waiting_entry){ entry, offset, position };
		waiting->entry.name = memcpy(waiting->name, entry.name, size);
		g_tree_insert(trace->sideband.waiting, waiting, NULL);
	}
}

const struct addrtrace_sideband *addrtrace_trace_next_sideband(struct addrtrace_trace *trace,
							       __u64 until)
{
	struct sideband *sideband = &trace->sideband;
	struct waiting_entry *first;

	if (until < sideband->quiet_until)
		return NULL;
	if (!sideband->sorted)
		g_array_sort(sideband->chunks, by_earliest);
	sideband->sorted = true;
	for (;; sideband->nr_opened++) {
		GTreeNode *node = g_tree_node_first(sideband->waiting);
		const struct sideband_chunk *chunk;

		first = node ? g_tree_node_key(node) : NULL;
		if (sideband->nr_opened == sideband->chunks->len)
			break;
		chunk = &g_array_index(sideband->chunks, struct sideband_chunk,
				       sideband->nr_opened);
		if (first && first->entry.time < chunk->earliest)
			break;
		open_chunk(trace, chunk->offset);
	}
	sideband->quiet_until = first ? first->entry.time : G_MAXUINT64;
	if (!first || first->entry.time > until)
		return NULL;
	g_tree_steal(sideband->waiting, first);
	g_free(sideband->delivered);
	sideband->delivered = first;
	return &first->entry;
}

size_t addrtrace_trace_sideband(struct addrtrace_trace *trace,
				const struct addrtrace_sideband **entries)
{
	struct sideband *sideband = &trace->sideband;

	if (!sideband->all) {
		const struct addrtrace_sideband *entry;

		sideband->all = g_array_new(FALSE, FALSE, sizeof(*entry));
		sideband_rewind(sideband);
		while ((entry = addrtrace_trace_next_sideband(trace, G_MAXUINT64))) {
			struct addrtrace_sideband copy = *entry;

			copy.name = g_string_chunk_insert_const(trace->strings, entry->name);
			g_array_append_val(sideband->all, copy);
		}
		sideband_rewind(sideband);
	}
	*entries = (const struct addrtrace_sideband *)sideband->all->data;
	return sideband->all->len;
}
