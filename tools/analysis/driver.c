// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "analysis/driver.h"
#include "analysis/objects/objects.h"
#include "analysis/pass.h"

/* So many take a few milliseconds, which pays for a thread and for merging what it counts. */
#define RECORDS_PER_THREAD (256 << 10)

const struct addrtrace_start *driver_settings(const struct driver *driver)
{
	static const struct addrtrace_start none = { .weight = 1, .unit = ADDRTRACE_UNIT_CYCLES };
	const struct addrtrace_stream *stream = input_settings(driver->input);

	return stream ? &stream->start : &none;
}

void driver_init(struct driver *driver, struct input *input, struct driver_options options)
{
	*driver = (struct driver){ input, options };
	driver->usual_weight = driver_settings(driver)->weight;
	driver->estimate = input_estimate(input, &driver->left_out);
	if (options.as_recorded)
		driver->left_out = (struct cpus){};
	filter_leave_out(&input->filter, &driver->left_out);
}

void driver_clear(struct driver *driver)
{
	g_clear_pointer(&driver->objects, objects_free);
	g_clear_pointer(&driver->names, names_free);
}

unsigned int driver_threads(const struct driver *driver)
{
	const struct input *input = driver->input;
	__u64 threads = driver->options.threads;
	struct cpus allowed = {};

	if (!threads) {
		cpus_allowed(&allowed);
		threads = input->source_type->size(input->source) / RECORDS_PER_THREAD;
		threads = MIN(threads, cpus_count(&allowed));
	}
	return CLAMP(threads, 1, DRIVER_MAX_THREADS);
}

static int update_names(struct driver *driver, struct addrtrace_error *error)
{
	const struct input *input = driver->input;

	if (!driver->names)
		driver->names = names_new(input->summary, driver->options.root, NAMES_MAPPINGS);
	else if (input->source_type->rereads)
		return 0;
	return input->source_type->read_sideband(input->source, driver->names, error);
}

/* A live session cannot be read twice, so nothing is learnt of it. */
int driver_learn(struct driver *driver, struct addrtrace_error *error)
{
	int err = driver->objects ? 0 : update_names(driver, error);
	struct view *view;

	if (err || driver->objects)
		return err;
	driver->objects = objects_new(driver->names);
	if (!driver->input->source_type->rereads)
		return 0;
	view = view_new(&learning_view, driver, (struct view_options){});
	pass_run(driver, &view, 1, view->needs);
	view->type->next_pass(view);
	view_free(view);
	return 0;
}

static int make_pass(struct driver *driver, struct view *const *views, size_t nr_views,
		     bool is_first, struct addrtrace_error *error)
{
	const struct input *input = driver->input;
	bool live = !input->source_type->rereads;
	unsigned int needs = 0;
	int err;

	for (size_t i = 0; i < nr_views; i++) {
		needs |= views[i]->needs;
		views[i]->satisfied = false;
	}
	if (live && (!is_first || needs & NEED_TIME_ORDER))
		return addrtrace_fail(
			error, ENOTSUP,
			"this view reads its samples twice or in time order, which a live session cannot give: record to a file");
	/* A session's sideband cannot wait for a view that needs it. */
	err = live || needs & NEED_NAMES ? update_names(driver, error) : 0;
	if (!err && needs_include(needs, NEED_OBJECTS))
		err = driver_learn(driver, error);
	if (err)
		return err;
	if (!live)
		driver->totals = (struct totals){};
	if (!pass_run(driver, views, nr_views, needs))
		return addrtrace_fail(
			error, EOVERFLOW,
			"%s is damaged: its weights add up to over 2^63; choose a part with --time",
			input->name);
	return 0;
}

/* Keeps the views that ask for another pass, and returns their number. */
static size_t keep_unfinished(struct view **views, size_t nr_views)
{
	size_t kept = 0;

	for (size_t i = 0; i < nr_views; i++) {
		if (views[i]->type->next_pass && views[i]->type->next_pass(views[i]))
			views[kept++] = views[i];
	}
	return kept;
}

int driver_run(struct driver *driver, struct view *const *views, size_t nr_views,
	       struct addrtrace_error *error)
{
	g_autofree struct view **unfinished = g_memdup2(views, nr_views * sizeof(struct view *));
	int err = 0;

	for (size_t i = 0; i < nr_views && !err; i++) {
		if (views[i]->type->check)
			err = views[i]->type->check(views[i], error);
	}
	for (bool is_first = true; nr_views && !err; is_first = false) {
		err = make_pass(driver, unfinished, nr_views, is_first, error);
		if (!err)
			nr_views = keep_unfinished(unfinished, nr_views);
	}
	return err;
}

char *driver_left_out(const struct driver *driver)
{
	static const char *const reasons[ESTIMATE_KINDS] = {
		[ESTIMATE_ACCESSES] = "whose samples stand for an unknown part of the accesses",
		[ESTIMATE_LOWER_BOUND] = "whose true counts cannot be added to a lower bound",
		[ESTIMATE_NONE] = "whose counts cannot be added to samples of time",
	};
	g_autofree char *list = cpus_format(&driver->left_out);

	if (!*list)
		return NULL;
	return g_strdup_printf("CPU %s, %s; see them with --cpu %s", list,
			       reasons[driver->estimate], list);
}

char *driver_sideband_problem(const struct driver *driver)
{
	if (!driver->names)
		return NULL;
	if (!driver->input->summary->version)
		return g_strdup(
			"Files saved by cat hold no mappings or names; 'addrtrace record' records them.");
	if (driver->input->summary->lost_sideband)
		return g_strdup_printf(
			"%llu notes of mappings and tasks were lost, so some names may be missing or wrong.",
			driver->input->summary->lost_sideband);
	if (driver->input->summary->version == 1 || !names_follow_remaps(driver->names))
		return g_strdup(
			"This recording did not follow munmap and mremap, so memory that realloc moved may have no name or a wrong one.");
	return NULL;
}
