// SPDX-License-Identifier: GPL-2.0
/* --by node: the NUMA node whose memory holds the data, whichever cache served it. */
#include <errno.h>

#include "analysis/keys.h"
#include "analysis/tally.h"
#include "base/json.h"
#include "base/topology.h"

#define NO_NODE ADDRTRACE_MAX_NODES

struct bank {
	struct span span;
	unsigned int node;
};

struct node {
	struct tally tally;
	struct rate foreign; /* from another node's CPU */
};

struct nodes {
	struct view view;
	const struct addrtrace_machine *machine;
	GArray *banks;
	struct node nodes[NO_NODE + 1];
};

static const struct column columns[] = {
	{ "Node", "name", FORMAT_TEXT },
	{ "Memory", "size", FORMAT_SIZE },
	{ .group = count_columns },
	{ .group = cost_columns },
	{ "From other nodes", "foreign_percent", FORMAT_RATE },
	{ "CPUs", "cpus", FORMAT_TEXT },
	{},
};

static int nodes_check(const struct view *view, struct addrtrace_error *error)
{
	const struct addrtrace_machine *machine = ((const struct nodes *)view)->machine;
	int err = input_require(view->driver->input, ADDRTRACE_FIELD_PADDR, "--by node", error);

	if (err || (machine && machine->nr_memory))
		return err;
	return addrtrace_fail(error, ENODATA, "--by node needs the machine's memory map, which %s",
			      machine ?
				      "the traced kernel did not show in /sys/devices/system/node" :
				      "this trace lacks; 'addrtrace record --phys' records it");
}

static void nodes_init(struct view *view)
{
	struct nodes *nodes = (struct nodes *)view;

	nodes->machine = view->driver->input->summary->machine;
	nodes->banks = g_array_new(FALSE, FALSE, sizeof(struct bank));
	for (size_t i = 0; nodes->machine && i < nodes->machine->nr_memory; i++) {
		const struct addrtrace_memory *memory = &nodes->machine->memory[i];
		struct bank bank = { { memory->from, memory->to }, MIN(memory->node, NO_NODE) };

		g_array_append_val(nodes->banks, bank);
	}
	g_array_sort(nodes->banks, span_compare);
}

static void nodes_clear(struct view *view)
{
	g_array_unref(((struct nodes *)view)->banks);
}

static void nodes_add(struct view *view, const struct group *group)
{
	struct nodes *nodes = (struct nodes *)view;
	const struct addrtrace_machine *machine = nodes->machine;

	for_each_access(access, group) {
		int home = access->cpu < machine->nr_cpus ? machine->cpu_nodes[access->cpu] : -1;
		const struct bank *bank = NULL;
		struct node *node;
		bool known;

		if (access->sample->flags & ADDRTRACE_SAMPLE_HAS_PADDR)
			bank = span_find(nodes->banks, sizeof(*bank), access->sample->paddr);
		node = &nodes->nodes[bank ? bank->node : NO_NODE];
		known = bank && home >= 0;
		tally_add(&node->tally, group, access);
		rate_add(&node->foreign, &flag_masks[known | (node - nodes->nodes != home) << 1],
			 access->weight, group);
	}
}

static void nodes_merge(struct view *whole, struct view *part)
{
	struct node *sums = ((struct nodes *)whole)->nodes, *parts = ((struct nodes *)part)->nodes;

	for (int i = 0; i <= NO_NODE; i++) {
		if (!parts[i].tally.samples)
			continue;
		tally_merge(&sums[i].tally, &parts[i].tally);
		rate_merge(&sums[i].foreign, parts[i].foreign);
	}
}

static void describe_node(json_t *row, const struct addrtrace_machine *machine, int node)
{
	struct cpus cpus = topology_cpus(machine, node);
	g_autofree char *list = cpus_format(&cpus);

	json_set_count(row, "size", topology_bytes(machine, node));
	json_set_count(row, "node", node);
	json_object_set_new(row, "name", json_sprintf("%d", node));
	json_set_text(row, "cpus", list[0] ? list : "none");
}

static void nodes_section(struct view *view, struct section *section)
{
	const struct nodes *nodes = (struct nodes *)view;

	section->columns = columns;
	for (int i = 0; i <= NO_NODE && view->driver->totals.samples; i++) {
		const struct node *node = &nodes->nodes[i];
		json_t *row;

		if (!topology_bytes(nodes->machine, i) && !node->tally.samples)
			continue;
		row = tally_row(&node->tally, view->driver);
		if (i == NO_NODE)
			json_set_text(row, "name", "unknown");
		else
			describe_node(row, nodes->machine, i);
		json_set_rate(row, "foreign_percent", node->foreign, view->driver);
		section_add_row(section, row);
	}
}

const struct view_type node_view = {
	.size = sizeof(struct nodes),
	.needs = NEED_PADDR,
	.check = nodes_check,
	.init = nodes_init,
	.clear = nodes_clear,
	.add = nodes_add,
	.merge = nodes_merge,
	.section = nodes_section,
};
