/* SPDX-License-Identifier: GPL-2.0 */
/* The names that allocation sites give to bands. */
#ifndef ADDRTRACE_MAP_SITES_H
#define ADDRTRACE_MAP_SITES_H

#include "analysis/heatmap/map.h"

struct site_names;

struct site_names *site_names_new(const struct names *names);
void site_names_free(struct site_names *names);

/* NULL if the page's first sample was in no known block. Equal names have one address. */
const char *site_name_of(struct site_names *names, const struct page *page);
/* The site whose blocks have more than half of the weight of these pages, or NULL. */
const char *busiest_site_of(struct site_names *names, struct page *const *pages, size_t count);

#endif
