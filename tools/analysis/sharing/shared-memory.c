// SPDX-License-Identifier: GPL-2.0
#include "analysis/sharing/shared-memory.h"

#include <string.h>
#include <sys/mman.h>

/* Who was sampled in one file. */
struct users {
	const struct binary *binary;
	__u32 first_process;
	__u32 first_mapping;
	bool other_processes;
	bool other_mappings;
	bool writable;
};

void shared_memory_init(struct shared_memory *memory, bool physical)
{
	*memory = (struct shared_memory){ .shape = { CACHE_LINE_BYTES, physical },
					  .users = g_array_new(FALSE, TRUE, sizeof(struct users)) };
	g_array_set_size(memory->users, 1);
}

void shared_memory_clear(struct shared_memory *memory)
{
	g_array_unref(memory->users);
}

/* The rings of perf and io_uring, and the like, are each their own memory under one inode. */
static bool is_shareable(const struct mapping *mapping)
{
	return mapping->shared && (mapping->binary->kind == BINARY_FILE ||
				   !g_str_has_prefix(mapping->binary->name, "anon_inode:"));
}

static void mark_regions(bool regions[REGION_SLOTS], struct span span)
{
	__u64 count = (span.to - 1) / HUGE_PAGE_BYTES - span.from / HUGE_PAGE_BYTES + 1;
	size_t first = region_slot(span.from), before_wrap = MIN(count, REGION_SLOTS - first);

	memset(regions + first, true, before_wrap);
	memset(regions, true, MIN(count - before_wrap, first));
}

void shared_memory_find(struct shared_memory *memory, const struct names *names)
{
	const GPtrArray *mappings = names_mappings(names);

	for (; memory->nr_mappings < mappings->len; memory->nr_mappings++) {
		const struct mapping *mapping = mappings->pdata[memory->nr_mappings];

		if (is_shareable(mapping))
			mark_regions(memory->regions, mapping->span);
	}
}

static struct users *users_of(const struct shared_memory *memory, __u32 inode)
{
	return &g_array_index(memory->users, struct users, inode);
}

static void add_user(struct shared_memory *memory, const struct mapping *mapping,
		     const struct process *process)
{
	struct users *users;

	if (mapping->inode >= memory->users->len)
		g_array_set_size(memory->users, mapping->inode + 1);
	users = users_of(memory, mapping->inode);
	if (!users->binary)
		*users = (struct users){ mapping->binary, process->id, mapping->id };
	users->other_processes |= process->id != users->first_process;
	users->other_mappings |= mapping->id != users->first_mapping;
	users->writable |= mapping->prot & PROT_WRITE;
}

struct key shared_memory_key(struct shared_memory *memory, const struct group *group,
			     const struct access *access)
{
	const struct mapping *mapping = access_mapping(group, access);
	__u64 offset = access->sample->vaddr - mapping->span.from + mapping->offset;

	if (!is_shareable(mapping))
		return block_key(memory->shape, group, access);
	add_user(memory, mapping, access->thread->process);
	if (memory->shape.physical)
		return block_key(memory->shape, group, access);
	if (mapping->inode)
		return (struct key){ offset & -CACHE_LINE_BYTES, OWNER_INODE, mapping->inode };
	return (struct key){ offset & -CACHE_LINE_BYTES, OWNER_MAPPING, mapping->id };
}

bool shared_memory_unidentified(const struct shared_memory *memory)
{
	const struct users *users = users_of(memory, 0);

	return users->writable && users->other_processes && users->other_mappings;
}

const char *shared_memory_with_one_user(const struct shared_memory *memory)
{
	for (unsigned int inode = 0; inode < memory->users->len; inode++) {
		const struct users *users = users_of(memory, inode);

		if (users->writable && !users->other_processes)
			return users->binary->name;
	}
	return NULL;
}
