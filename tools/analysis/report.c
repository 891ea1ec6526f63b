// SPDX-License-Identifier: GPL-2.0
#include "analysis/head.h"
#include "analysis/report.h"
#include "base/text.h"

struct outline {
	const struct view_type *type;
	const char *name;
	const char *title;
};

static const struct outline summary[] = {
	{ &level_view, "levels", "Served from" },
	{ &function_view, "functions", "Top functions" },
	{ &data_view, "data", "Top data" },
	{ &field_view, "fields", "Top fields" },
};

int report_make(struct report *report, struct driver *driver, const struct report_key *key,
		struct view_options options, struct addrtrace_error *error)
{
	const struct outline *outline = key ? &(struct outline){ key->type, "rows" } : summary;
	size_t count = key ? 1 : G_N_ELEMENTS(summary);
	int err;

	*report = (struct report){
		.driver = driver,
		.sections = g_ptr_array_new_with_free_func((GDestroyNotify)section_free),
		.views = g_ptr_array_new_with_free_func((GDestroyNotify)view_free),
	};
	options.in_summary = !key;
	for (size_t i = 0; i < count; i++)
		g_ptr_array_add(report->views, view_new(outline[i].type, driver, options));
	err = driver_run(driver, (struct view **)report->views->pdata, count, error);
	if (err)
		return err;
	report->head = head_facts(driver, key ? key->name : "summary");
	report->head_lines = head_lines(driver);
	for (size_t i = 0; i < count; i++) {
		struct section *section = section_new(report->views->pdata[i], outline[i].name,
						      outline[i].title);

		/* The summary shows the first rows without saying how many follow. */
		if (!key)
			section->things = NULL;
		g_ptr_array_add(report->sections, section);
	}
	return 0;
}

void report_clear(struct report *report)
{
	json_decref(report->head);
	json_decref(report->head_lines);
	g_ptr_array_unref(report->sections);
	g_ptr_array_unref(report->views);
}

json_t *report_notes(const struct report *report)
{
	g_autofree char *problem = driver_sideband_problem(report->driver);
	json_t *notes = json_array();

	/* Without samples, all there is to say is why there are none. */
	if (!report->driver->totals.samples)
		return notes;
	if (problem)
		json_array_append_new(notes, text_json(problem));
	for (guint i = 0; i < report->sections->len; i++) {
		const struct section *section = report->sections->pdata[i];

		for (guint j = 0; j < section->notes->len; j++)
			json_array_append_new(notes, text_json(section->notes->pdata[j]));
	}
	return notes;
}

json_t *report_binary_problems(const struct report *report)
{
	const struct names *names = report->driver->names;
	g_autoptr(GArray) problems = names ? names_problems(names) : NULL;
	json_t *sentences = json_array();

	for (guint i = 0; problems && i < problems->len; i++)
		json_array_append_new(sentences,
				      text_json(g_array_index(problems, struct names_problem, i)
							.message));
	return sentences;
}
