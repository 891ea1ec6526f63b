// SPDX-License-Identifier: GPL-2.0
#include "analysis/heatmap/sites.h"

#include "names/origin.h"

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

const char *site_name_of(struct site_names *sites, const struct page *page)
{
	const struct site *site = page->site ? names_site(sites->names, page->site) : NULL;
	struct origin origin;
	void *name = NULL;

	if (!site || g_hash_table_lookup_extended(sites->by_id, site, NULL, &name))
		return name;
	origin = origin_of(&sites->flows, site);
	name = origin.name ? g_string_chunk_insert_const(sites->texts, origin.name) : NULL;
	g_hash_table_insert(sites->by_id, (void *)site, name);
	g_free(origin.name);
	g_free(origin.site);
	return name;
}

const char *busiest_site_of(struct site_names *sites, struct page *const *pages, size_t count)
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
	return most > total - most ? busiest : NULL;
}
