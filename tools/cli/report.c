// SPDX-License-Identifier: GPL-2.0
#include "analysis/report.h"

#define MAX_TOP G_MAXUINT32

struct view {
	const char *key;
	reporter *run;
	size_t top; /* unless --top says otherwise */
	bool takes_phys;
};

static const struct view summary = { "summary", report_summary, 5 };

static const struct view views[] = {
	{ "level", report_level },
	{ "function", report_function, 20 },
	{ "line", report_line, 20 },
	{ "symbol", report_symbol, 20 },
	{ "mapping", report_mapping, 20 },
	{ "page", report_page, 20, true },
	{ "hugepage", report_hugepage, 20, true },
	{ "cacheline", report_cacheline, 20, true },
	{ "node", report_node, 0, true },
	{ "thread", report_thread, 20 },
	{ "sharing", report_sharing, 10, true },
};

static const struct view *view = &summary;
static struct report report;

static const char *view_key(unsigned int index)
{
	return index < G_N_ELEMENTS(views) ? views[index].key : NULL;
}

static const char *parse_view(const char *text, void *target)
{
	unsigned int index;
	const char *fault = parse_choice(text, view_key, &index);

	if (!fault)
		*(const struct view **)target = &views[index];
	return fault;
}

static const char *parse_top(const char *text, void *target)
{
	g_autofree char *word = g_strstrip(g_strdup(text));
	const char *fault = NULL;
	__u64 rows = 0;

	if (g_ascii_strcasecmp(word, "all"))
		fault = parse_count(text, &rows);
	*(size_t *)target = rows > MAX_TOP ? 0 : rows;
	return fault;
}

static const struct cli_option options[] = {
	{ "by", 'b', "KEY", parse_view, &view, "What to count by", view_key },
	{ "top", 'n', "N", parse_top, &report.top, "Show the first N rows, or 'all'" },
	{ "phys", 0, NULL, parse_flag, &report.physical,
	  "Tell pages and cache lines apart by physical address, across processes" },
	{ "json", 0, NULL, parse_flag, &report.json, "Print JSON" },
	{},
};

static int run_report(int argc, char **argv)
{
	if (report.physical && !view->takes_phys)
		die_usage("--phys goes with --by page, hugepage, cacheline or sharing");
	if (!option_given("top"))
		report.top = view->top;
	report.key = view->key;
	report.notes = json_array();

	tally_setup();
	scan_open(&report.scan, argc, argv);
	if (report.physical)
		require_fields(&report.scan.input, ADDRTRACE_FIELD_PADDR, "--phys");
	view->run(&report);
	report_end(&report);
	json_decref(report.notes);
	return scan_close(&report.scan);
}

COMMAND(report) = {
	.name = "report",
	.rank = RANK_REPORT,
	.operands = "[FILE...]",
	.summary = "Rank the code, data, pages and shared cache lines of a trace",
	.details =
		"Without --by, one screen: what served the accesses, their latency, the top functions and the top data.\n"
		"'line' is a source line, 'symbol' a global variable, 'mapping' the heap, a stack, a file or an anonymous area, and 'node' the NUMA node that holds the data. 'sharing' finds cache lines that several threads use and one writes, and tells false sharing from true.",
	.example = "addrtrace report\n"
		   "addrtrace report --by symbol --op store\n"
		   "addrtrace report --by page --top all --json",
	.options = { options, scan_options, filter_options },
	.run = run_report,
};
