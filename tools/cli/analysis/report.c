// SPDX-License-Identifier: GPL-2.0
#include "cli/analysis/traces.h"
#include "cli/commands.h"
#include "output/report.h"

#define MAX_TOP	    G_MAXUINT32
#define SUMMARY_TOP 5

static const struct report_key *key; /* NULL for the summary */
static struct view_options asked;
static bool json;

static const char *key_name(unsigned int index)
{
	return report_key_at(index) ? report_key_at(index)->name : NULL;
}

static const char *parse_key(const char *text, void *target)
{
	unsigned int index;
	const char *fault = parse_choice(text, key_name, &index);

	if (!fault)
		*(const struct report_key **)target = report_key_at(index);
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
	{ "by", 'b', "KEY", parse_key, &key, "What to count by", key_name },
	{ "top", 'n', "N", parse_top, &asked.top, "Show the first N rows, or 'all'" },
	{ "phys", 0, NULL, parse_flag, &asked.physical,
	  "Tell pages and cache lines apart by physical address, across processes" },
	{ "json", 0, NULL, parse_flag, &json, "Print JSON" },
	{},
};

static void print_report(struct driver *driver)
{
	g_autofree char *left_out = driver_left_out(driver);
	struct addrtrace_error error;
	struct report report;

	if (report_make(&report, driver, key, asked, &error))
		die_error(&error);
	if (json)
		report_print_json(&report, stdout);
	else
		report_print_text(&report, stdout);
	/* Without samples, the text has no head to say it in. */
	if (left_out && !json && !driver->totals.samples)
		cli_warn("left out: %s", left_out);
	report_clear(&report);
}

static int run_report(int argc, char **argv)
{
	struct driver driver;
	struct input input;

	if (asked.physical && !(key && key->takes_phys))
		die_usage("--phys goes with --by page, hugepage, cacheline or sharing");
	if (!option_given("top"))
		asked.top = key ? key->top : SUMMARY_TOP;
	asked.brief = !json;

	open_input(&input, argc, argv);
	open_driver(&driver, &input, false);
	if (asked.physical)
		require_fields(&input, ADDRTRACE_FIELD_PADDR, "--phys");
	print_report(&driver);
	close_driver(&driver);
	return close_input(&input);
}

const struct command report_command = {
	.name = "report",
	.operands = "[FILE...]",
	.summary = "Rank the code, data, pages and shared cache lines of a trace",
	.details =
		"Without --by, one screen: what served the accesses, their latency, and the top functions, data and fields.\n"
		"An 'object' is a variable, a thread's stack, a mapping or, after 'record --heap', all the blocks of one allocation site. 'type' and 'field' need a program that was built with -g.\n"
		"'line' is a source line, 'symbol' a global variable, 'mapping' the heap, a stack, a file or an anonymous area, and 'node' the NUMA node that holds the data. 'sharing' finds cache lines that several threads use and one writes, and tells false sharing from true.",
	.example = "addrtrace report\n"
		   "addrtrace report --by field --op store\n"
		   "addrtrace report --by page --top all --json",
	.options = { options, root_options, thread_options, filter_options },
	.run = run_report,
};
