// SPDX-License-Identifier: GPL-2.0
#include "analysis/heatmap/sites.h"

#include "names/origin.h"

/* A band is named after a site if no more than one in this many of its accesses are elsewhere. */
#define STRAYS 10

struct site_names {
	const struct names *names;
	struct flows flows;
	GHashTable *by_id;
	GStringChunk *texts;
};

struct site_names *site_names_new(const struct names *names)
{
	struct site_names *sites = g_new(struct site_names, 1);

	sites->names = names;
	sites->by_id = g_hash_table_new(NULL, NULL);
	sites->texts = g_string_chunk_new(PAGE_BYTES);
	flows_init(&sites->flows);
	return sites;
}

void site_names_free(struct site_names *sites)
{
	flows_clear(&sites->flows);
	g_string_chunk_free(sites->texts);
	g_hash_table_unref(sites->by_id);
	g_free(sites);
}

/* A label has little room, and the line is the part that tells sites apart. */
static const char *label_of(const struct origin *origin, const struct site *site)
{
	if (!origin->site || site->label)
		return origin->name;
	return strrchr(origin->site, '/') ? strrchr(origin->site, '/') + 1 : origin->site;
}

const char *site_name_of(struct site_names *sites, const struct page *page)
{
	const struct site *site = page->site ? names_site(sites->names, page->site) : NULL;
	struct origin origin;
	void *name = NULL;

	if (!site || g_hash_table_lookup_extended(sites->by_id, site, NULL, &name))
		return name;
	origin = origin_of(&sites->flows, site);
	if (origin.name)
		name = g_string_chunk_insert_const(sites->texts, label_of(&origin, site));
	g_hash_table_insert(sites->by_id, (void *)site, name);
	g_free(origin.name);
	g_free(origin.site);
	return name;
}

const char *site_name_of_all(struct site_names *sites, struct page *const *pages, size_t count)
{
	g_autoptr(GHashTable) weights = g_hash_table_new(NULL, NULL);
	const char *busiest = NULL;
	__u64 total = 0, most = 0;

	for (size_t i = 0; i < count; i++) {
		const char *name = site_name_of(sites, pages[i]);
		__u64 weight = pages[i]->weight;

		total += weight;
		if (!name)
			continue;
		weight += GPOINTER_TO_SIZE(g_hash_table_lookup(weights, name));
		g_hash_table_insert(weights, (void *)name, GSIZE_TO_POINTER(weight));
		busiest = weight > most ? name : busiest;
		most = MAX(most, weight);
	}
	return total - most <= total / STRAYS ? busiest : NULL;
}
