// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdio.h>

#include <addrtrace/host.h>

#include "base/cpus.h"
#include "base/enums.h"
#include "base/json.h"
#include "cli/commands.h"
#include "cli/control/connect.h"

static const char *const unit_phrases[] = {
	[ADDRTRACE_UNIT_OPS] = "ops of any kind",
	[ADDRTRACE_UNIT_EVENTS] = "such accesses",
	[ADDRTRACE_UNIT_TRACKED_LOADS] = "tracked loads (a random subset)",
	[ADDRTRACE_UNIT_CYCLES] = "cycles",
	[ADDRTRACE_UNIT_WEIGHED_LOADS] = "tracked loads (weighed against all loads)",
};

static bool as_json;

static void print_event(const struct addrtrace_description *event, const char *refusal)
{
	g_autofree char *fields = names_of_bits(addrtrace_field_name, event->fields, " ");

	printf("  %-9s ", addrtrace_event_name(event->event));
	if (refusal) {
		printf("not available: %s\n", refusal);
		return;
	}
	printf("%s\n", event->method);
	printf("%12speriod: %u %s, from %u to %u\n", "", event->default_period,
	       event->unit < G_N_ELEMENTS(unit_phrases) ? unit_phrases[event->unit] : "units",
	       event->min_period, event->max_period);
	printf("%12sfills:  %s\n", "", fields);
}

static json_t *json_event(const struct addrtrace_description *event, const char *refusal)
{
	if (refusal)
		return json_pack("{sssbss}", "name", addrtrace_event_name(event->event),
				 "available", false, "reason", refusal);
	return json_pack("{sssbsssssIsIsIso}", "name", addrtrace_event_name(event->event),
			 "available", true, "method", event->method, "unit",
			 name_of(addrtrace_unit_name, event->unit), "default_period",
			 (json_int_t)event->default_period, "min_period",
			 (json_int_t)event->min_period, "max_period", (json_int_t)event->max_period,
			 "fields", json_bit_names(addrtrace_field_name, event->fields));
}

/* Prints the events, or appends them to @events. Returns how many are available. */
static int list_events(struct addrtrace_session *session, int cpu, json_t *events)
{
	int available = 0;

	for (unsigned int i = 0; i < ADDRTRACE_EVENT_COUNT; i++) {
		struct addrtrace_description event = { .cpu = cpu, .event = i };
		struct addrtrace_error error;
		int err = addrtrace_session_describe(session, &event, &error);

		if (err && err != -EOPNOTSUPP)
			die_error(&error);
		if (as_json)
			json_array_append_new(events,
					      json_event(&event, err ? error.message : NULL));
		else
			print_event(&event, err ? error.message : NULL);
		available += !err;
	}
	return available;
}

static int run_list(int argc G_GNUC_UNUSED, char **argv G_GNUC_UNUSED)
{
	struct addrtrace_session *session = session_open_or_die(0);
	struct addrtrace_core_type *types = addrtrace_core_types();
	json_t *cores = json_array();
	int available = 0;

	for (const struct addrtrace_core_type *type = types; type; type = type->next) {
		g_autofree char *cpus = cpus_format(cpus_of(type->cpus));
		json_t *events = json_array();

		if (!as_json)
			printf("%s on CPU %s\n", type->core, cpus);
		available += list_events(session, cpus_next(cpus_of(type->cpus), 0), events);
		json_array_append_new(cores, json_pack("{ssssso}", "core", type->core, "cpus", cpus,
						       "events", events));
	}
	addrtrace_core_types_free(types);
	addrtrace_session_close(session);
	if (as_json) {
		json_print(json_pack("{so}", "cores", cores));
	} else {
		puts("\nEvery sample has time, pid, tid, ip and vaddr. paddr needs --phys.");
		json_decref(cores);
	}
	return available ? EXIT_SUCCESS : EXIT_FAILURE;
}

static const struct cli_option options[] = {
	{ "json", 0, NULL, parse_flag, &as_json, "Print JSON" },
	{},
};

const struct command list_command = {
	.name = "list",
	.summary = "List this machine's events, their periods and the fields they fill",
	.example = "addrtrace list",
	.options = { options },
	.privileged = true,
	.run = run_list,
};
