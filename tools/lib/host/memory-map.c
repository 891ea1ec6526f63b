// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "base/sysfs.h"
#include "lib/host/memory-map.h"

#define FRAME_SIZE  4096
#define FIRST_FRAME "start_pfn:"

static int by_address(const void *a, const void *b)
{
	const struct addrtrace_memory *left = a, *right = b;

	return (left->from > right->from) - (left->from < right->from);
}

static void add_blocks(GArray *blocks, int node, __u64 block_size)
{
	g_autofree char *path = g_strdup_printf(SYSFS_NODES "/node%d", node);
	g_autoptr(GDir) directory = g_dir_open(path, 0, NULL);
	const char *name;
	guint64 index;

	while (directory && (name = g_dir_read_name(directory))) {
		struct addrtrace_memory block = { .node = node };

		if (!g_str_has_prefix(name, "memory") ||
		    !g_ascii_string_to_unsigned(name + strlen("memory"), 10, 0, G_MAXUINT32, &index,
						NULL))
			continue;
		block.from = index * block_size;
		block.to = block.from + block_size;
		g_array_append_val(blocks, block);
	}
}

/* A node's zones are listed from the lowest up, and only those with memory give their start. */
static __u64 start_of_node(const char *zones, __u64 node)
{
	g_autofree char *heading = g_strdup_printf("Node %llu, zone", node);
	const char *zone = strstr(zones, heading);
	const char *frame = zone ? strstr(zone, FIRST_FRAME) : NULL;

	return frame ? g_ascii_strtoull(frame + strlen(FIRST_FRAME), NULL, 10) * FRAME_SIZE : 0;
}

static void begin_with_node(struct addrtrace_memory *block, const char *zones)
{
	__u64 start = start_of_node(zones, block->node);

	if (block->from < start && start < block->to)
		block->from = start;
}

/* A block is up to 2 GiB, and one in which two nodes meet is listed under both. */
static void divide_shared_blocks(GArray *blocks, const char *zones)
{
	struct addrtrace_memory *block = (void *)blocks->data;

	g_array_sort(blocks, by_address);
	for (guint i = 1; i < blocks->len; i++) {
		if (block[i - 1].to == block[i].to) {
			begin_with_node(&block[i - 1], zones);
			begin_with_node(&block[i], zones);
		}
	}
	g_array_sort(blocks, by_address);
	for (guint i = 1; i < blocks->len; i++)
		block[i - 1].to = MIN(block[i - 1].to, block[i].from);
}

void memory_map_join(GArray *blocks, const char *zones)
{
	struct addrtrace_memory *ranges = (void *)blocks->data;
	guint kept = 0;

	divide_shared_blocks(blocks, zones);
	for (guint i = 0; i < blocks->len; i++) {
		if (kept && ranges[kept - 1].node == ranges[i].node &&
		    ranges[kept - 1].to == ranges[i].from)
			ranges[kept - 1].to = ranges[i].to;
		else if (ranges[i].from < ranges[i].to)
			ranges[kept++] = ranges[i];
	}
	g_array_set_size(blocks, kept);
}

GArray *memory_map_read(const struct cpus *nodes)
{
	g_autofree char *block_size = file_text("/sys/devices/system/memory/block_size_bytes");
	g_autofree char *zones = file_text("/proc/zoneinfo");
	GArray *blocks = g_array_new(FALSE, FALSE, sizeof(struct addrtrace_memory));

	for_each_cpu(node, nodes)
		add_blocks(blocks, node, g_ascii_strtoull(block_size, NULL, 16));
	memory_map_join(blocks, zones);
	return blocks;
}
