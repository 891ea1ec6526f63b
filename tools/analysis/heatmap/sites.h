/* SPDX-License-Identifier: GPL-2.0 */
/* The names that allocation sites give to bands. */
#ifndef ADDRTRACE_MAP_SITES_H
#define ADDRTRACE_MAP_SITES_H

#include "analysis/heatmap/map.h"

struct site_names;

struct site_names *site_names_new(const struct names *names);
void site_names_free(struct site_names *names);

/* As in "world.cpp:21"; NULL unless its blocks are of one site. Equal names have one address. */
const char *site_name_of(struct site_names *names, const struct page *page);
/* The name that nearly all the weight of these pages has, or NULL. */
const char *site_name_of_all(struct site_names *names, struct page *const *pages, size_t count);

#endif
