// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdio.h>

#include "cli/cli.h"
#include "output/json.h"
#include "lib/session/loader.h"
#include "lib/names.h"
#include "lib/host/processor.h"
#include <addrtrace/session.h>
#include "base/sysfs.h"
#include "base/text.h"

static bool as_json;

struct findings {
	char brand[BRAND_SIZE];
	GArray *types;
	const char *module; /* one word */
	struct addrtrace_error trouble; /* with the module, if code is set */
	const struct explanation *verdict; /* the first that is not ok, if there is one */
	bool can_sample;
};

static struct core_type *type_at(const struct findings *findings, guint index)
{
	return &g_array_index(findings->types, struct core_type, index);
}

/* The module can read the registers that CPUID says nothing about. */
static void ask_module(struct findings *findings)
{
	struct addrtrace_session *session = NULL;
	int err = addrtrace_session_open(&session, ADDRTRACE_OPEN_NO_LOAD, &findings->trouble);

	for (guint i = 0; i < findings->types->len && !err; i++) {
		struct core_type *type = type_at(findings, i);
		struct addrtrace_probe probe = { .cpu = cpus_next(&type->cpus, 0) };

		err = addrtrace_session_probe(session, &probe, &findings->trouble);
		if (!err && probe.verdict < ADDRTRACE_VERDICT_COUNT) {
			type->identity.verdict = probe.verdict;
			type->identity.capabilities = probe.capabilities;
		}
	}
	addrtrace_session_close(session);
	findings->module = !err ? "loaded" : err == -EPROTO ? "other-version" : "unreachable";
}

static void examine(struct findings *findings)
{
	enum addrtrace_verdict verdict = ADDRTRACE_VERDICT_OK;

	processor_read_brand(findings->brand);
	findings->types = processor_core_types();
	if (!findings->types->len)
		die("cannot move to any CPU to ask it");
	findings->module = "not-loaded";
	if (module_is_loaded())
		ask_module(findings);
	for (guint i = 0; i < findings->types->len && !verdict; i++)
		verdict = type_at(findings, i)->identity.verdict;
	findings->verdict = identify_explain(verdict);
	findings->can_sample = !verdict && findings->trouble.code != EPROTO;
}

static json_t *json_core(const struct core_type *type)
{
	g_autofree char *cpus = cpus_format(&type->cpus);

	return json_pack("{sssssssssosb}", "cpus", cpus, "core", type->identity.core, "backend",
			 backend_name(type->identity.backend), "verdict",
			 identify_explain(type->identity.verdict)->name, "capabilities",
			 json_address(type->identity.capabilities), "raw_only",
			 type->identity.raw_only);
}

/* Empty if the machine can sample. */
static GStrv cause_and_remedy(const struct findings *findings)
{
	return g_strsplit(findings->verdict->message, "; ", 2);
}

static void print_json(const struct findings *findings)
{
	const struct core_type *first = type_at(findings, 0);
	g_auto(GStrv) words = cause_and_remedy(findings);
	json_t *cores = json_array();

	for (guint i = 0; i < findings->types->len; i++)
		json_array_append_new(cores, json_core(type_at(findings, i)));
	json_print(json_pack("{sbsssssssssososisisisssoso}", "can_sample", findings->can_sample,
			     "verdict", findings->verdict->name, "cause", words[0] ?: "", "remedy",
			     words[0] ? words[1] : "", "backend",
			     backend_name(first->identity.backend), "processor",
			     text_json(findings->brand), "vendor", text_json(first->facts.vendor),
			     "family", first->facts.family, "model", first->facts.model, "stepping",
			     first->facts.stepping, "module", findings->module, "module_error",
			     text_json(findings->trouble.message), "cores", cores));
}

static void print_type(const struct core_type *type)
{
	g_autofree char *unit = g_ascii_strup(backend_name(type->identity.backend), -1);
	g_autofree char *cpus = cpus_format(&type->cpus);

	printf("Cores:     %s on CPU %s: ", type->identity.core, cpus);
	if (type->identity.verdict)
		printf("cannot sample (%s)\n", identify_explain(type->identity.verdict)->name);
	else
		printf("%s%s\n", unit, type->identity.raw_only ? ", with -e raw:0xUUEE only" : "");
}

static void print_text(const struct findings *findings)
{
	const struct cpu_facts *facts = &type_at(findings, 0)->facts;
	g_autofree char *brand = text_printable(findings->brand);
	g_autofree char *clock = file_text(SYSFS_CLOCKSOURCE);
	g_auto(GStrv) words = cause_and_remedy(findings);

	printf("Processor: %s (family %#x, model %#x, stepping %u)\n", brand, facts->family,
	       facts->model, facts->stepping);
	for (guint i = 0; i < findings->types->len; i++)
		print_type(type_at(findings, i));
	if (findings->trouble.code)
		printf("Module:    loaded, but this goes by CPUID alone: %s\n",
		       findings->trouble.message);
	else if (module_is_loaded())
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
	if (as_json)
		print_json(&findings);
	else
		print_text(&findings);
	g_array_unref(findings.types);
	return findings.can_sample ? EXIT_SUCCESS : EXIT_FAILURE;
}

static const struct cli_option options[] = {
	{ "json", 0, NULL, parse_flag, &as_json, "Print JSON" },
	{},
};

COMMAND(probe) = {
	.name = "probe",
	.rank = RANK_PROBE,
	.summary = "Say whether this machine can sample, or why not and what to do",
	.details = "Exits with 0 only if it can. It needs no privilege and never loads the module. "
		   "If that is loaded, root also learns what the firmware and the kernel allow.",
	.example = "addrtrace probe",
	.options = { options },
	.run = run_probe,
};
