// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <sys/mman.h>

#include "output/export/remaps.h"

struct tasks *remaps_open(struct addrtrace_trace *trace)
{
	const struct addrtrace_sideband *entry;
	size_t count;

	do {
		entry = addrtrace_trace_next_sideband(trace, G_MAXUINT64);
	} while (entry && entry->type != ADDRTRACE_SIDEBAND_REMAPPED);
	if (!entry)
		return NULL;
	count = addrtrace_trace_sideband(trace, &entry);
	binaries_start(addrtrace_trace_summary(trace), entry, count);
	return tasks_new(entry, count);
}

struct addrtrace_sideband remaps_describe(struct tasks *tasks,
					  const struct addrtrace_sideband *entry, __u64 address)
{
	struct addrtrace_sideband map = { entry->time, ADDRTRACE_SIDEBAND_MMAP, entry->pid,
					  entry->tid };
	struct addrtrace_sample caller = { .pid = entry->pid, .tid = entry->tid };
	const struct mapping *mapping;
	const struct binary *binary;

	tasks_advance(tasks, entry->time);
	mapping = tasks_mapping(tasks, tasks_thread(tasks, &caller), address);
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
