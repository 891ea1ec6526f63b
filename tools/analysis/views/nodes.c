// SPDX-License-Identifier: GPL-2.0
/* --by node: the NUMA node whose memory holds the data, whichever cache served it. */
#include "analysis/report.h"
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

static const struct column columns[] = {
	{ "Node", "name", FORMAT_TEXT },
	{ "Memory", "size", FORMAT_SIZE },
	{ .group = count_columns },
	{ .group = cost_columns },
	{ "From other nodes", "foreign_percent", FORMAT_RATE },
	{ "CPUs", "cpus", FORMAT_TEXT },
	{},
};

static GArray *read_banks(const struct addrtrace_machine *machine)
{
	GArray *banks = g_array_new(FALSE, FALSE, sizeof(struct bank));

	for (size_t i = 0; i < machine->nr_memory; i++) {
		const struct addrtrace_memory *memory = &machine->memory[i];
		struct bank bank = { { memory->from, memory->to }, MIN(memory->node, NO_NODE) };

		g_array_append_val(banks, bank);
	}
	g_array_sort(banks, span_compare);
	return banks;
}

static void node_add(struct node *nodes, const GArray *banks,
		     const struct addrtrace_machine *machine, const struct access *access)
{
	int home = access->cpu < machine->nr_cpus ? machine->cpu_nodes[access->cpu] : -1;
	const struct bank *bank = NULL;
	struct node *node;

	if (access->sample->flags & ADDRTRACE_SAMPLE_HAS_PADDR)
		bank = span_find(banks, sizeof(*bank), access->sample->paddr);
	node = &nodes[bank ? bank->node : NO_NODE];
	tally_add(&node->tally, access);
	rate_add(&node->foreign, node - nodes != home, bank && home >= 0, access->weight);
}

static void count_nodes(struct node *nodes, struct scan *scan)
{
	const struct addrtrace_machine *machine = scan->input.summary->machine;
	g_autoptr(GArray) banks = read_banks(machine);

	scan_start(scan, SCAN_PADDR);
	while (scan_next(scan))
		for (struct access *access = scan->group; access < scan->group_end; access++)
			node_add(nodes, banks, machine, access);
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

void report_node(struct report *report)
{
	const struct addrtrace_machine *machine = report->scan.input.summary->machine;
	static struct node nodes[NO_NODE + 1];
	struct sheet sheet;

	require_fields(&report->scan.input, ADDRTRACE_FIELD_PADDR, "--by node");
	if (!machine)
		die("--by node needs the machine's memory map, which this trace lacks; "
		    "'addrtrace record --phys' records it");
	if (!machine->nr_memory)
		die("--by node needs the machine's memory map, which the traced kernel "
		    "did not show in /sys/devices/system/node");
	count_nodes(nodes, &report->scan);

	report_begin(report);
	report_section(report, &sheet, "rows", NULL, columns);
	for (int i = 0; i <= NO_NODE && report->scan.samples; i++) {
		json_t *row;

		if (!topology_bytes(machine, i) && !nodes[i].tally.samples)
			continue;
		row = tally_row(&nodes[i].tally, &report->scan);
		if (i == NO_NODE)
			json_set_text(row, "name", "unknown");
		else
			describe_node(row, machine, i);
		json_set_rate(row, "foreign_percent", nodes[i].foreign);
		sheet_add(&sheet, row);
	}
	sheet_close(&sheet);
}
