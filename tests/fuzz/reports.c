// SPDX-License-Identifier: GPL-2.0
#include "reports.h"

#include <stdlib.h>
#include <string.h>

#include "output/report.h"

struct request {
	const struct report_key *key; /* NULL for the summary */
	struct view_options options; /* a brief one is printed as text, any other as JSON */
	unsigned int threads;
};

/* Returns the sum of the weights, or 0 if the report is refused. */
static __u64 print_report(const char *path, const struct request *request, FILE *out)
{
	struct addrtrace_error error;
	struct filter filter = {};
	struct report report;
	struct driver driver;
	struct input input;
	int refused;

	if (input_open(&input, &path, 1, &filter, &error))
		abort();
	driver_init(&driver, &input, (struct driver_options){ "root", request->threads });
	refused = report_make(&report, &driver, request->key, request->options, &error);
	if (refused)
		fputs(error.message, out);
	else if (request->options.brief)
		report_print_text(&report, out);
	else
		report_print_json(&report, out);
	report_clear(&report);
	driver_clear(&driver);
	input_close(&input);
	return refused ? 0 : driver.totals.weight;
}

static char *report_on(const char *path, struct request request, unsigned int threads)
{
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	request.threads = threads;
	print_report(path, &request, out);
	fclose(out);
	return text;
}

static struct request request_of(unsigned int choice)
{
	struct request request = {};
	unsigned int nr_keys = 0, form;

	while (report_key_at(nr_keys))
		nr_keys++;
	request.key = report_key_at(choice % (nr_keys + 1));
	form = choice / (nr_keys + 1);
	request.options.brief = form & 1;
	request.options.top = form & 1 ? 3 : 0;
	request.options.physical = form & 2 && request.key && request.key->takes_phys;
	return request;
}

void check_report(const char *path, unsigned int choice)
{
	g_autofree char *alone = report_on(path, request_of(choice), 1);
	g_autofree char *together = report_on(path, request_of(choice), 2);

	if (strcmp(alone, together))
		abort();
}

bool has_weight(const char *path)
{
	return print_report(path, &(struct request){ .threads = 1 }, stdout);
}
