// SPDX-License-Identifier: GPL-2.0
#include "analysis/head.h"
#include "analysis/tally.h"
#include "base/json.h"
#include "base/text.h"

static json_t *problems_of(const struct input *input)
{
	return input->trace ? json_problems(input->trace) : json_array();
}

static char *describe_estimate(const struct driver *driver, const struct coverage *coverage)
{
	json_auto_t *problems = problems_of(driver->input);
	bool gaps = coverage_misses_accesses(coverage) || json_array_size(problems);

	if (driver->estimate == ESTIMATE_NONE)
		return g_strdup("none, since the period counts time and not accesses");
	return g_strdup_printf("%s %s %s%s%s",
			       driver->estimate == ESTIMATE_LOWER_BOUND ? "at least" : "about",
			       rounded_words(driver->totals.weight).text,
			       event_words(driver_settings(driver)).text,
			       filter_active(&driver->input->filter) ? " that pass the filters" :
								       "",
			       gaps ? ", not counting the gaps below" : "");
}

static char *describe_samples(const struct driver *driver, const struct coverage *coverage)
{
	const struct addrtrace_start *settings = driver_settings(driver);
	GString *text = g_string_new(NULL);

	g_string_printf(text, "%s of event %s (%s), in a run of %s",
			count_words(driver->totals.samples).text,
			name_of(addrtrace_event_name, settings->event),
			name_of(addrtrace_backend_name, settings->backend),
			time_words(coverage->duration).text);
	if (driver->totals.detail_samples)
		g_string_append_printf(text, "; the levels of loads are from %s of them",
				       count_words(driver->totals.detail_samples).text);
	return g_string_free(text, FALSE);
}

static json_t *json_phrases(const GPtrArray *phrases)
{
	json_t *array = json_array();

	for (guint i = 0; i < phrases->len; i++)
		json_array_append_new(array, json_string(phrases->pdata[i]));
	return array;
}

static json_t *lines_of(const struct driver *driver, const struct coverage *coverage)
{
	g_autoptr(GPtrArray) thinning = coverage_thinning(coverage);
	g_autoptr(GPtrArray) phrases = coverage_gaps(coverage);
	g_autofree char *samples = describe_samples(driver, coverage);
	g_autofree char *estimate = describe_estimate(driver, coverage);
	g_autofree char *left_out = driver_left_out(driver);
	json_auto_t *problems = problems_of(driver->input);
	json_t *gaps = json_phrases(phrases);

	json_array_extend(gaps, problems);
	if (!json_array_size(gaps))
		json_array_append_new(gaps,
				      json_string(thinning->len ? "none" :
								  "nothing lost or throttled"));
	return json_pack("{s[s] s[s] s[s*] so so}", "Samples:", samples, "Estimate:", estimate,
			 "Left out:", left_out, "Gaps:", gaps, "Thinned:", json_phrases(thinning));
}

json_t *head_lines(const struct driver *driver)
{
	struct coverage coverage = input_coverage(driver->input);

	return driver->totals.samples ? lines_of(driver, &coverage) : json_object();
}

static json_t *json_cpus(const struct cpus *cpus)
{
	json_t *array = json_array();

	for_each_cpu(cpu, cpus)
		json_array_append_new(array, json_integer(cpu));
	return array;
}

json_t *head_facts(const struct driver *driver, const char *key)
{
	struct coverage coverage = input_coverage(driver->input);
	g_autofree char *estimate = describe_estimate(driver, &coverage);
	json_t *head = json_object();

	json_set_text(head, "by", key);
	json_set_text(head, "event", name_of(addrtrace_event_name, driver_settings(driver)->event));
	json_set_count(head, "samples", driver->totals.samples);
	json_set_count(head, "detail_samples", driver->totals.detail_samples);
	json_object_set_new(head, "estimate", json_estimate(driver, driver->totals.weight));
	json_set_text(head, "estimate_means", estimate);
	json_set_count(head, "duration_ns", coverage.duration);
	json_set_count(head, "lost", coverage.books.lost);
	json_object_set_new(head, "lost_percent",
			    json_real(coverage_percent(&coverage, coverage.books.lost)));
	json_set_count(head, "thinned_samples", coverage.thinned_samples);
	json_set_count(head, "stalls", coverage.stalls);
	json_object_set_new(head, "throttled_percent",
			    json_real(percent(coverage.throttled_ns, coverage.duration)));
	json_object_set_new(head, "halted_percent",
			    json_real(percent(coverage.halted_ns, coverage.duration)));
	json_set_count(head, "paused_ns", coverage.paused_ns);
	json_object_set_new(head, "left_out_cpus", json_cpus(&driver->left_out));
	json_object_set_new(head, "unavailable_cpus", json_cpus(&coverage.unavailable));
	json_object_set_new(head, "ended_early",
			    json_boolean(coverage.end == ADDRTRACE_END_UNIT_LOST));
	json_object_set_new(head, "problems", problems_of(driver->input));
	return head;
}
