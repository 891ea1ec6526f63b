// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "lib/file/facts.h"

/* An entry is stored as it lies in memory, but for its name. */
#define SIDEBAND_FIXED offsetof(struct addrtrace_sideband, name)

#define STRING_BLOCK 256

struct machine_numbers {
	struct addrtrace_clocks clocks;
	__u64 kernel_text;
	__u64 buffer_size;
	__u32 nr_cpus;
	__u32 nr_memory;
};

static const size_t machine_strings[] = {
	offsetof(struct addrtrace_machine, host),      offsetof(struct addrtrace_machine, kernel),
	offsetof(struct addrtrace_machine, cpu_model), offsetof(struct addrtrace_machine, recorder),
	offsetof(struct addrtrace_machine, command),
};

static void put(GByteArray *out, const void *data, size_t size)
{
	if (size)
		g_byte_array_append(out, data, size);
}

static void put_string(GByteArray *out, const char *text)
{
	put(out, text, text ? strnlen(text, MAX_STRING) : 0);
	put(out, "", 1);
}

static bool take(struct remainder *rest, void *data, size_t size)
{
	if (size > rest->size)
		return false;
	if (size)
		memcpy(data, rest->data, size);
	rest->data += size;
	rest->size -= size;
	return true;
}

static const char *take_string(struct remainder *rest)
{
	const char *text = (const char *)rest->data;
	size_t size = strnlen(text, rest->size) + 1;

	if (size > rest->size || size > MAX_STRING + 1)
		return NULL;
	rest->data += size;
	rest->size -= size;
	return text;
}

void machine_encode(GByteArray *out, const struct addrtrace_machine *machine)
{
	struct machine_numbers numbers = {
		.clocks = machine->clocks,
		.kernel_text = machine->kernel_text,
		.buffer_size = machine->buffer_size,
		.nr_cpus = machine->nr_cpus,
		.nr_memory = machine->nr_memory,
	};

	put(out, &numbers, sizeof(numbers));
	put(out, machine->cpu_nodes, machine->nr_cpus * sizeof(*machine->cpu_nodes));
	put(out, machine->memory, machine->nr_memory * sizeof(*machine->memory));
	for (size_t i = 0; i < G_N_ELEMENTS(machine_strings); i++)
		put_string(out, G_STRUCT_MEMBER(const char *, machine, machine_strings[i]));
}

static bool nodes_valid(const struct addrtrace_machine *machine)
{
	for (size_t i = 0; i < machine->nr_cpus; i++) {
		if (machine->cpu_nodes[i] < -1 || machine->cpu_nodes[i] >= ADDRTRACE_MAX_NODES)
			return false;
	}
	for (size_t i = 0; i < machine->nr_memory; i++) {
		if (machine->memory[i].node >= ADDRTRACE_MAX_NODES ||
		    machine->memory[i].from > machine->memory[i].to)
			return false;
	}
	return true;
}

void machine_copy_clear(struct machine_copy *copy)
{
	g_clear_pointer(&copy->cpu_nodes, g_free);
	g_clear_pointer(&copy->memory, g_free);
	g_clear_pointer(&copy->strings, g_string_chunk_free);
}

bool machine_decode(struct remainder rest, struct machine_copy *copy)
{
	struct machine_numbers numbers;

	if (!take(&rest, &numbers, sizeof(numbers)) || numbers.nr_cpus > ADDRTRACE_MAX_CPUS ||
	    numbers.nr_memory > MAX_MEMORY_RANGES)
		return false;
	machine_copy_clear(copy);
	copy->strings = g_string_chunk_new(STRING_BLOCK);
	copy->cpu_nodes = g_new(__s32, numbers.nr_cpus);
	copy->memory = g_new(struct addrtrace_memory, numbers.nr_memory);
	if (!take(&rest, copy->cpu_nodes, numbers.nr_cpus * sizeof(*copy->cpu_nodes)) ||
	    !take(&rest, copy->memory, numbers.nr_memory * sizeof(*copy->memory)))
		return false;
	copy->machine = (struct addrtrace_machine){
		.clocks = numbers.clocks,
		.kernel_text = numbers.kernel_text,
		.buffer_size = numbers.buffer_size,
		.cpu_nodes = copy->cpu_nodes,
		.nr_cpus = numbers.nr_cpus,
		.memory = copy->memory,
		.nr_memory = numbers.nr_memory,
	};
	for (size_t i = 0; i < G_N_ELEMENTS(machine_strings); i++) {
		const char *text = take_string(&rest);

		if (!text)
			return false;
		G_STRUCT_MEMBER(const char *, &copy->machine,
				machine_strings[i]) = g_string_chunk_insert(copy->strings, text);
	}
	return nodes_valid(&copy->machine);
}

void sideband_encode(GByteArray *out, const struct addrtrace_sideband *entry)
{
	put(out, entry, SIDEBAND_FIXED);
	put_string(out, entry->name);
}

bool sideband_decode(struct remainder *rest, struct addrtrace_sideband *entry)
{
	if (!take(rest, entry, SIDEBAND_FIXED))
		return false;
	entry->name = take_string(rest);
	return entry->name && entry->build_id_size <= sizeof(entry->build_id);
}
