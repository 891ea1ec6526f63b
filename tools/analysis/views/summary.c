// SPDX-License-Identifier: GPL-2.0
/* The report without --by: the head of three others, from one pass. */
#include "analysis/views/code.h"
#include "analysis/views/data.h"
#include "analysis/views/levels.h"

void report_summary(struct report *report)
{
	static struct levels levels;
	g_auto(Table) instructions = {};
	struct data data;

	table_init(&instructions, sizeof(struct counted));
	/* The table has no room for source lines, and reading them takes longer than the rest. */
	data_init(&data, DATA_VARIABLES | DATA_MAPPINGS, report->json);
	scan_start(&report->scan, SCAN_TASKS | SCAN_VADDR);
	while (scan_next(&report->scan)) {
		levels_add(&levels, &report->scan);
		instructions_add(&instructions, &report->scan);
		data_add(&data, &report->scan);
	}

	report_begin(report);
	levels_print(&levels, report, "levels", "Served from");
	functions_print(&instructions, report, "functions", "Top functions");
	data_print(&data, report, "data", "Top data");
	data_clear(&data);
}
