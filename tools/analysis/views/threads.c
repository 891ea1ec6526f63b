// SPDX-License-Identifier: GPL-2.0
/* --by thread */
#include "analysis/report.h"

static const struct column columns[] = {
	{ .group = count_columns },	     { .group = cost_columns },
	{ "PID", "pid", FORMAT_ID },	     { "TID", "tid", FORMAT_ID },
	{ "Thread", "thread", FORMAT_TEXT }, {},
};

static struct key key_of(struct access *access, G_GNUC_UNUSED const struct scan *scan,
			 G_GNUC_UNUSED void *context)
{
	return (struct key){ .value = access->thread->id };
}

void report_thread(struct report *report)
{
	g_autoptr(GPtrArray) best = NULL;
	g_auto(Table) threads = {};
	struct sheet sheet;

	table_init(&threads, sizeof(struct counted));
	scan_start(&report->scan, SCAN_TASKS);
	while (scan_next(&report->scan)) {
		scan_set_keys(&report->scan, &threads, key_of, NULL);
		tallies_add(&threads, &report->scan);
	}

	report_begin(report);
	best = table_best(&threads, counted_weight, report->top);
	report_section(report, &sheet, "rows", NULL, columns);
	for (unsigned int i = 0; i < best->len; i++) {
		const struct counted *entry = best->pdata[i];
		const struct thread *thread = names_thread_by_id(report->scan.names,
								 entry->key.value);
		json_t *row = tally_row(&entry->tally, &report->scan);

		describe_process(row, thread->process);
		describe_thread(row, thread);
		sheet_add(&sheet, row);
	}
	sheet_close(&sheet);
	report_rows_total(report, threads.count, "threads");
}
