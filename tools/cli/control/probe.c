// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdio.h>

#include <addrtrace/host.h>
#include <addrtrace/session.h>

#include "base/cpus.h"
#include "base/enums.h"
#include "base/json.h"
#include "base/sysfs.h"
#include "base/text.h"
#include "cli/commands.h"

static bool as_json;

struct findings {
	char brand[ADDRTRACE_BRAND_SIZE];
	struct addrtrace_core_type *types;
	const char *module; /* one word */
	struct addrtrace_error trouble; /* with the module, if code is set */
	enum addrtrace_verdict verdict; /* the first that is not ok, if there is one */
	bool can_sample;
};

/* The module can read the registers that CPUID says nothing about. */
static void ask_module(struct findings *findings)
{
	struct addrtrace_session *session = NULL;
	int err = addrtrace_session_open(&session, ADDRTRACE_OPEN_NO_LOAD, &findings->trouble);

	for (struct addrtrace_core_type *type = findings->types; type && !err; type = type->next) {
		struct addrtrace_probe probe = { .cpu = cpus_next(cpus_of(type->cpus), 0) };

		err = addrtrace_session_probe(session, &probe, &findings->trouble);
		if (!err && probe.verdict < ADDRTRACE_VERDICT_COUNT) {
			type->verdict = probe.verdict;
			type->capabilities = probe.capabilities;
		}
	}
	addrtrace_session_close(session);
	findings->module = !err ? "loaded" : err == -EPROTO ? "other-version" : "unreachable";
}

static void examine(struct findings *findings)
{
	addrtrace_processor_brand(findings->brand);
	findings->types = addrtrace_core_types();
	findings->module = "not-loaded";
	if (addrtrace_module_is_loaded())
		ask_module(findings);
	for (const struct addrtrace_core_type *type = findings->types; type; type = type->next)
		findings->verdict = findings->verdict ?: type->verdict;
	findings->can_sample = !findings->verdict && findings->trouble.code != EPROTO;
}

static json_t *json_core(const struct addrtrace_core_type *type)
{
	g_autofree char *cpus = cpus_format(cpus_of(type->cpus));

	return json_pack("{sssssssssosb}", "cpus", cpus, "core", type->core, "backend",
			 addrtrace_backend_name(type->backend), "verdict",
			 addrtrace_verdict_name(type->verdict), "capabilities",
			 json_address(type->capabilities), "raw_only", type->raw_only);
}

/* Empty if the machine can sample. */
static GStrv cause_and_remedy(const struct findings *findings)
{
	return g_strsplit(addrtrace_verdict_message(findings->verdict), "; ", 2);
}

static void print_json(const struct findings *findings)
{
	const struct addrtrace_core_type *first = findings->types;
	g_auto(GStrv) words = cause_and_remedy(findings);
	json_t *cores = json_array();

	for (const struct addrtrace_core_type *type = findings->types; type; type = type->next)
		json_array_append_new(cores, json_core(type));
	json_print(json_pack("{sbsssssssssososisisisssoso}", "can_sample", findings->can_sample,
			     "verdict", addrtrace_verdict_name(findings->verdict), "cause",
			     words[0] ?: "", "remedy", words[0] ? words[1] : "", "backend",
			     addrtrace_backend_name(first->backend), "processor",
			     text_json(findings->brand), "vendor", text_json(first->vendor),
			     "family", first->family, "model", first->model, "stepping",
			     first->stepping, "module", findings->module, "module_error",
			     text_json(findings->trouble.message), "cores", cores));
}

static void print_type(const struct addrtrace_core_type *type)
{
	g_autofree char *unit = g_ascii_strup(addrtrace_backend_name(type->backend), -1);
	g_autofree char *cpus = cpus_format(cpus_of(type->cpus));

	printf("Cores:     %s on CPU %s: ", type->core, cpus);
	if (type->verdict)
		printf("cannot sample (%s)\n", addrtrace_verdict_name(type->verdict));
	else
		printf("%s%s\n", unit, type->raw_only ? ", with -e raw:0xUUEE only" : "");
}

static void print_text(const struct findings *findings)
{
	const struct addrtrace_core_type *first = findings->types;
	g_autofree char *brand = text_printable(findings->brand);
	g_autofree char *clock = file_text(SYSFS_CLOCKSOURCE);
	g_auto(GStrv) words = cause_and_remedy(findings);

	printf("Processor: %s (family %#x, model %#x, stepping %u)\n", brand, first->family,
	       first->model, first->stepping);
	for (const struct addrtrace_core_type *type = findings->types; type; type = type->next)
		print_type(type);
	if (findings->trouble.code)
		printf("Module:    loaded, but this goes by CPUID alone: %s\n",
		       findings->trouble.message);
	else if (addrtrace_module_is_loaded())
		puts("Module:    loaded");
	else
		puts("Module:    not loaded, so this goes by CPUID alone");
	if (findings->can_sample && (!strcmp(clock, "hpet") || !strcmp(clock, "acpi_pm")))
		printf("Clock:     %s, which makes samples dearer than tsc would\n", clock);
	printf("\nThis machine %s sample data addresses.\n",
	       findings->can_sample ? "can" : "cannot");
	if (words[0])
		printf("Cause:  %s.\nRemedy: %s.\n", words[0], words[1]);
}

static int run_probe(int argc G_GNUC_UNUSED, char **argv G_GNUC_UNUSED)
{
	struct findings findings = {};

	examine(&findings);
	if (!findings.types)
		die("cannot move to any CPU to ask it");
	if (as_json)
		print_json(&findings);
	else
		print_text(&findings);
	addrtrace_core_types_free(findings.types);
	return findings.can_sample ? EXIT_SUCCESS : EXIT_FAILURE;
}

static const struct cli_option options[] = {
	{ "json", 0, NULL, parse_flag, &as_json, "Print JSON" },
	{},
};

const struct command probe_command = {
	.name = "probe",
	.summary = "Say whether this machine can sample, or why not and what to do",
	.details = "Exits with 0 only if it can. It needs no privilege and never loads the module. "
		   "If that is loaded, root also learns what the firmware and the kernel allow.",
	.example = "addrtrace probe",
	.options = { options },
	.privileged = true,
	.run = run_probe,
};
