// SPDX-License-Identifier: GPL-2.0
/* The report without --by: the head of three others, from one pass. */
#include "code.h"
#include "data.h"
#include "levels.h"

void report_summary(struct report *report)
{
	static struct levels levels;
	g_auto(Table) instructions = {};
	struct access access;
	struct data data;

	table_init(&instructions, sizeof(struct counted));
	data_init(&data, DATA_VARIABLES | DATA_MAPPINGS);
	scan_start(&report->scan, SCAN_TASKS);
	while (scan_next(&report->scan, &access)) {
		struct code code = access_code(&report->scan, &access);

		levels_add(&levels, &access);
		instructions_add(&instructions, code, &access);
		data_add(&data, &report->scan, &access, code);
	}

	report_begin(report);
	levels_print(&levels, report, "levels", "Served from");
	functions_print(&instructions, report, "functions", "Top functions");
	data_print(&data, report, "data", "Top data");
	data_clear(&data);
}
