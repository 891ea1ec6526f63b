// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <sys/mman.h>

#include "cli/cli.h"
#include "output/export/remaps.h"

struct names_cache *remaps_open(struct addrtrace_trace *trace)
{
	const struct addrtrace_sideband *entry;
	struct addrtrace_error error;
	struct names *names;

	do {
		entry = addrtrace_trace_next_sideband(trace, G_MAXUINT64);
	} while (entry && entry->type != ADDRTRACE_SIDEBAND_REMAPPED);
	if (!entry)
		return NULL;
	names = names_new(addrtrace_trace_summary(trace), NULL, NAMES_MAPPINGS);
	if (names_read(names, trace, &error))
		die("%s", error.message);
	return names_cache_new(names);
}

void remaps_close(struct names_cache *cache)
{
	struct names *names = cache->names;

	names_cache_free(cache);
	names_free(names);
}

struct addrtrace_sideband remaps_describe(struct names_cache *cache,
					  const struct addrtrace_sideband *entry, __u64 address)
{
	struct addrtrace_sideband map = { entry->time, ADDRTRACE_SIDEBAND_MMAP, entry->pid,
					  entry->tid };
	struct addrtrace_sample caller = { .pid = entry->pid,
					   .tid = entry->tid,
					   .time = entry->time };
	const struct mapping *mapping;
	const struct binary *binary;

	mapping = names_mapping(cache, names_task(cache, &caller).layout, address);
	binary = mapping->binary;
	map.start = address;
	map.length = MIN(entry->start + entry->length - address, mapping->span.to - address);
	map.offset = address - mapping->span.from + mapping->offset;
	map.prot = mapping->prot;
	map.flags = mapping->shared ? MAP_SHARED : MAP_PRIVATE;
	map.name = binary->kind == BINARY_ANONYMOUS ? "//anon" : binary->name;
	map.build_id_size = binary->build_id_size;
	if (binary->build_id_size)
		memcpy(map.build_id, binary->build_id, binary->build_id_size);
	return map;
}
