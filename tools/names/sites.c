// SPDX-License-Identifier: GPL-2.0
#include "names/sites.h"

#include <string.h>

static int by_id(const void *left, const void *right)
{
	return (left > right) - (left < right);
}

void sites_init(struct sites *sites, struct arena *arena, struct tasks *tasks,
		struct mapping *unknown)
{
	*sites = (struct sites){ arena, tasks, unknown, g_tree_new(by_id), g_ptr_array_new() };
}

void sites_clear(struct sites *sites)
{
	g_tree_unref(sites->by_id);
	g_ptr_array_unref(sites->in_order);
}

static struct site *look_up(const struct sites *sites, __u64 id)
{
	return g_tree_lookup(sites->by_id, GSIZE_TO_POINTER(id));
}

static const char *keep_name(struct sites *sites, const struct addrtrace_sideband *entry)
{
	return arena_copy(sites->arena, entry->name, strlen(entry->name) + 1);
}

static size_t parse_frames(const char *text, __u64 *addresses)
{
	size_t count = 0;

	for (char *end; count < SITE_MAX_FRAMES; text = end) {
		addresses[count] = g_ascii_strtoull(text, &end, 16);
		if (end == text)
			break;
		count++;
	}
	return count;
}

static const struct layout *layout_of(struct sites *sites, const struct addrtrace_sideband *entry)
{
	const struct addrtrace_sample moment = { .time = entry->time,
						 .pid = entry->pid,
						 .tid = entry->pid };
	struct span during;

	return tasks_find(sites->tasks, &moment, &during).layout;
}

static void add_site(struct sites *sites, const struct addrtrace_sideband *entry)
{
	__u64 addresses[SITE_MAX_FRAMES];
	size_t count = parse_frames(entry->name, addresses);
	const struct layout *layout;
	struct site *site;

	if (!entry->offset || entry->offset > G_MAXUINT32 || look_up(sites, entry->offset))
		return;
	layout = layout_of(sites, entry);
	site = arena_alloc(sites->arena, sizeof(*site) + count * sizeof(*site->frames));
	site->id = entry->offset;
	site->nr_frames = count;
	for (size_t i = 0; i < count; i++)
		site->frames[i] = code_at(layout_at(layout, addresses[i]).mapping ?: sites->unknown,
					  addresses[i]);
	g_tree_insert(sites->by_id, GSIZE_TO_POINTER(entry->offset), site);
}

static void add_label(struct sites *sites, const struct addrtrace_sideband *entry)
{
	struct site *site = look_up(sites, entry->offset);

	if (site && !site->label)
		site->label = keep_name(sites, entry);
}

static void add_totals(struct sites *sites, const struct addrtrace_sideband *entry)
{
	struct site *site = look_up(sites, entry->offset);

	if (!site)
		return;
	site->blocks += entry->start;
	site->bytes += entry->length;
}

static void add_books(struct sites *sites, const struct addrtrace_sideband *entry)
{
	sites->books.requested = true;
	sites->books.logged += entry->start;
	sites->books.lost += entry->length;
	if (*entry->name && !sites->books.refusal)
		sites->books.refusal = keep_name(sites, entry);
}

void sites_add(struct sites *sites, const struct addrtrace_sideband *entry)
{
	if (entry->type == ADDRTRACE_SIDEBAND_SITE)
		add_site(sites, entry);
	else if (entry->type == ADDRTRACE_SIDEBAND_SITE_LABEL)
		add_label(sites, entry);
	else if (entry->type == ADDRTRACE_SIDEBAND_SITE_TOTALS)
		add_totals(sites, entry);
	else if (entry->type == ADDRTRACE_SIDEBAND_HEAP)
		add_books(sites, entry);
}

void sites_sort(struct sites *sites)
{
	g_ptr_array_set_size(sites->in_order, 0);
	for (GTreeNode *node = g_tree_node_first(sites->by_id); node; node = g_tree_node_next(node))
		g_ptr_array_add(sites->in_order, g_tree_node_value(node));
}

/* A recorder numbers its sites without gaps, so the tree is needed only after damage. */
const struct site *sites_find(const struct sites *sites, __u64 id)
{
	const struct site *site = id - 1 < sites->in_order->len ? sites->in_order->pdata[id - 1] :
								  NULL;

	return site && site->id == id ? site : look_up(sites, id);
}
