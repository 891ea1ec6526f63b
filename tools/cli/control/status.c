// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>

#include <addrtrace/host.h>

#include "base/books.h"
#include "base/clocks.h"
#include "base/enums.h"
#include "base/json.h"
#include "cli/commands.h"
#include "cli/control/connect.h"

static const char *const state_names[] = { "none", "running", "paused", "ended" };

static bool as_json;

struct view {
	struct addrtrace_status status;
	struct addrtrace_cpu_status *cpus;
	size_t count;
	struct addrtrace_books books;
};

static void fetch(struct view *view)
{
	struct addrtrace_session *session = current_session();
	struct addrtrace_error error;

	if (addrtrace_session_status(session, &view->status, &error))
		die_error(&error);
	if (view->status.state != ADDRTRACE_SESSION_NONE &&
	    addrtrace_session_cpus(session, &view->cpus, &view->count, &error))
		die_error(&error);
	addrtrace_session_close(session);
	for (size_t i = 0; i < view->count; i++)
		books_add(&view->books, &view->cpus[i].books);
}

static const char *state_name(const struct view *view)
{
	return state_names[MIN(view->status.state, ADDRTRACE_SESSION_ENDED)];
}

static bool target_is_process(const struct addrtrace_config *config)
{
	return config->target == ADDRTRACE_TARGET_PROCESS ||
	       config->target == ADDRTRACE_TARGET_COMMAND;
}

static json_t *json_cpu(const struct addrtrace_cpu_status *cpu)
{
	return json_with_books(json_pack("{sisosIsIsI}", "cpu", cpu->cpu, "halted",
					 json_bit_names(addrtrace_halted_name, cpu->halted),
					 "period", (json_int_t)cpu->period, "throttled_ns",
					 cpu->throttled_ns, "unread", cpu->unread),
			       &cpu->books);
}

static json_t *json_session(const struct view *view)
{
	const struct addrtrace_config *config = &view->status.config;
	json_t *cpus = json_array();
	json_t *root;

	for (size_t i = 0; i < view->count; i++)
		json_array_append_new(cpus, json_cpu(&view->cpus[i]));
	root = json_pack("{sssssI}", "state", state_name(view), "end",
			 name_of(addrtrace_end_name, view->status.end), "start_time",
			 view->status.start_time);
	json_with_settings(root, config);
	json_set_count(root, "buffer_size", config->buffer_size);
	json_object_set_new(root, "range_from", json_address(config->range_from));
	json_object_set_new(root, "range_to", json_address(config->range_to));
	json_object_set_new(root, "cpus", cpus);
	if (target_is_process(config))
		json_object_set_new(root, "pid", json_integer(config->target_id));
	return json_with_books(root, &view->books);
}

static void print_settings(const struct addrtrace_config *config)
{
	g_autofree char *flags = names_of_bits(addrtrace_flag_name, config->flags, ", ");

	printf("Event:    %s", name_of(addrtrace_event_name, config->event));
	if (config->event == ADDRTRACE_EVENT_RAW)
		printf(":%#x", config->raw_event);
	if (config->min_latency)
		printf(", at least %u cycles", config->min_latency);
	printf("\nTarget:   %s", name_of(addrtrace_target_name, config->target));
	if (target_is_process(config))
		printf(" %u", config->target_id);
	if (config->range_from || config->range_to)
		printf("\nRange:    %#llx-", config->range_from);
	if (config->range_to)
		printf("%#llx", config->range_to);
	if (*flags)
		printf("\nFlags:    %s", flags);
	printf("\nBuffer:   %lluk for each CPU\nOverhead: at most %u%%\n",
	       config->buffer_size >> 10, config->max_overhead);
}

static void print_session(const struct view *view)
{
	printf("Session:  %s", state_name(view));
	if (view->status.end)
		printf(" (%s)", name_of(addrtrace_end_name, view->status.end));
	putchar('\n');
	print_settings(&view->status.config);
	printf("\n%4s %8s %11s %11s %11s %8s %8s %7s %9s  %s\n", "CPU", "period", "taken",
	       "written", "filtered", "invalid", "lost", "unread", "throttled", "state");
	for (size_t i = 0; i < view->count; i++) {
		const struct addrtrace_cpu_status *cpu = &view->cpus[i];
		g_autofree char *halted = names_of_bits(addrtrace_halted_name, cpu->halted, ",");

		printf("%4u %8u %11llu %11llu %11llu %8llu %8llu %7llu %8.2fs  %s\n", cpu->cpu,
		       cpu->period, cpu->books.taken, cpu->books.written, cpu->books.filtered,
		       cpu->books.invalid, cpu->books.lost, cpu->unread,
		       (double)cpu->throttled_ns / NS_PER_SECOND, *halted ? halted : "sampling");
	}
}

static int run_status(int argc G_GNUC_UNUSED, char **argv G_GNUC_UNUSED)
{
	bool loaded = addrtrace_module_is_loaded();
	struct view view = {};

	if (loaded)
		fetch(&view);
	if (view.status.state != ADDRTRACE_SESSION_NONE && as_json)
		json_print(json_session(&view));
	else if (view.status.state != ADDRTRACE_SESSION_NONE)
		print_session(&view);
	else if (as_json)
		json_print(json_pack("{ss}", "state", state_name(&view)));
	else
		printf("Session:  none%s\n", loaded ? "" : " (the module is not loaded)");
	free(view.cpus);
	return EXIT_SUCCESS;
}

static const struct cli_option options[] = {
	{ "json", 0, NULL, parse_flag, &as_json, "Print JSON" },
	{},
};

const struct command status_command = {
	.name = "status",
	.summary = "Show the session's settings and each CPU's books",
	.example = "addrtrace status",
	.options = { options },
	.privileged = true,
	.run = run_status,
};
