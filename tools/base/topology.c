// SPDX-License-Identifier: GPL-2.0
#include <glib.h>

#include "base/topology.h"

size_t topology_nr_nodes(const struct addrtrace_machine *machine)
{
	size_t count = 0;

	for (size_t cpu = 0; cpu < machine->nr_cpus; cpu++)
		count = MAX(count, (size_t)(machine->cpu_nodes[cpu] + 1));
	for (size_t i = 0; i < machine->nr_memory; i++)
		count = MAX(count, machine->memory[i].node + 1);
	return count;
}

struct cpus topology_cpus(const struct addrtrace_machine *machine, size_t node)
{
	struct cpus cpus = {};

	for (size_t cpu = 0; cpu < machine->nr_cpus; cpu++) {
		if (machine->cpu_nodes[cpu] == (__s32)node)
			cpus_add(&cpus, cpu);
	}
	return cpus;
}

__u64 topology_bytes(const struct addrtrace_machine *machine, size_t node)
{
	__u64 bytes = 0;

	for (size_t i = 0; i < machine->nr_memory; i++) {
		if (machine->memory[i].node == node)
			bytes += machine->memory[i].to - machine->memory[i].from;
	}
	return bytes;
}
