// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>

#include <addrtrace/host.h>

#include "base/cpus.h"
#include "base/enums.h"
#include "base/sysfs.h"
#include "cli/commands.h"
#include "cli/control/connect.h"
#include "selftest/totals.h"

static const struct {
	const char *label;
	const char *path;
} facts[] = {
	{ "kernel", "/proc/sys/kernel/osrelease" },
	{ "module", SYSFS_MODULE "/version" },
	{ "microcode", SYSFS_CPUS "/cpu0/microcode/version" },
	{ "online", SYSFS_CPUS "/online" },
	{ "smt", SYSFS_CPUS "/smt/control" },
	{ "meltdown", SYSFS_CPUS "/vulnerabilities/meltdown" },
	{ "nmi_watchdog", "/proc/sys/kernel/nmi_watchdog" },
	{ "clocksource", SYSFS_CLOCKSOURCE },
	{ "lockdown", "/sys/kernel/security/lockdown" },
};

struct verdict {
	unsigned int tried; /* a bit for each check */
	unsigned int failed;
	struct cpus tested;
};

static void print_machine(void)
{
	char brand[ADDRTRACE_BRAND_SIZE];

	addrtrace_processor_brand(brand);
	printf("%-13s%s\n%-13s%s\n", "addrtrace", PACKAGE_VERSION, "processor", brand);
	for (size_t i = 0; i < G_N_ELEMENTS(facts); i++) {
		g_autofree char *text = file_text("%s", facts[i].path);

		if (*text)
			printf("%-13s%s\n", facts[i].label, text);
	}
}

static void print_title(const struct trial_plan *plan)
{
	printf("  %s", addrtrace_event_name(plan->event));
	if (plan->min_latency)
		printf(" of at least %u cycles", plan->min_latency);
	fputs(plan->without_yields ? " without yields: " : ": ", stdout);
}

/* The mean interval is the period that would have made the estimate true. */
static void print_counter(const struct trial *trial, enum counter counter)
{
	struct estimate sum = totals_of(trial, counter);
	g_autofree char *finding = intervals_describe(&trial->intervals[counter]);

	if (!sum.accesses)
		return;
	printf("    %s: %llu samples stand for %.1f%% of %.0f accesses", counter_name(counter),
	       sum.samples, 100 * sum.accesses / sum.work, sum.work);
	if (counter != COUNTER_DETAIL && trial->start.unit != ADDRTRACE_UNIT_WEIGHED_LOADS)
		printf(", mean interval %.0f", trial->period * sum.work / sum.accesses);
	if (intervals_are_known(&trial->intervals[counter]))
		printf(", each %s", finding);
	putchar('\n');
}

static void print_scores(struct score *scores, struct verdict *verdict)
{
	fputs("    right:", stdout);
	for (int check = 0; check < CHECK_COUNT; check++) {
		const struct score *score = &scores[check];

		if (score->tried)
			printf(" %s %llu/%llu", check_name(check), score->tried - score->wrong,
			       score->tried);
		verdict->tried |= !!score->tried << check;
	}
	putchar('\n');
	for (int check = 0; check < CHECK_COUNT; check++) {
		if (check_failed(scores, check))
			printf("    FAILED %s: %s\n", check_name(check), scores[check].example);
		verdict->failed |= check_failed(scores, check) << check;
		g_free(scores[check].example);
	}
}

static void print_trial(struct trial *trial, struct verdict *verdict)
{
	const struct addrtrace_books *books = &trial->books;

	/* The module describes an event as it is without a minimum. */
	if (!trial->plan->min_latency)
		printf("%s, ", trial->event.method);
	printf("period %u\n", trial->period);
	printf("    taken %llu, written %llu, filtered %llu, invalid %llu, lost %llu\n",
	       books->taken, books->written, books->filtered, books->invalid, books->lost);
	for (int counter = 0; counter < COUNTER_COUNT; counter++)
		print_counter(trial, counter);
	print_scores(trial->scores, verdict);
}

static void run_trial(struct trial *trial, struct addrtrace_session *session,
		      struct workload *workload, struct verdict *verdict)
{
	struct addrtrace_error error;
	int err = trial_run(trial, session, workload, &error);

	if (err && !trial->lacks_event)
		die_error(&error);
	print_title(trial->plan);
	if (!err) {
		print_trial(trial, verdict);
		for_each_cpu(cpu, &workload->cpus)
			cpus_add(&verdict->tested, cpu);
	} else {
		printf("not available: %s\n", error.message);
	}
	fflush(stdout);
}

static void test_type(struct addrtrace_session *session, const struct addrtrace_core_type *type,
		      struct verdict *verdict)
{
	struct addrtrace_probe probe = { .cpu = cpus_next(cpus_of(type->cpus), 0) };
	g_autofree char *cpus = cpus_format(cpus_of(type->cpus));
	const struct trial_plan *plan = NULL;
	struct addrtrace_error error;
	struct workload workload;

	if (addrtrace_session_probe(session, &probe, &error))
		die_error(&error);
	printf("\n%s on CPU %s: family %#x, model %#x, stepping %u, %s %#llx\n", probe.core, cpus,
	       type->family, type->model, type->stepping,
	       name_of(addrtrace_backend_name, probe.backend), probe.capabilities);
	if (probe.backend == ADDRTRACE_BACKEND_IBS)
		verdict->tried |= PEBS_ONLY_CHECKS;
	if (workload_start(&workload, cpus_of(type->cpus), &error))
		die_error(&error);
	while ((plan = plan_next(plan, &probe)))
		run_trial(&(struct trial){ plan, &probe }, session, &workload, verdict);
	workload_stop(&workload);
}

static char *untested_cpus(const struct verdict *verdict)
{
	struct cpus online, untested = {};

	cpus_online(&online);
	for_each_cpu(cpu, &online) {
		if (!cpus_has(&verdict->tested, cpu))
			cpus_add(&untested, cpu);
	}
	return cpus_format(&untested);
}

static int conclude(const struct verdict *verdict)
{
	unsigned int untried = ~verdict->tried & ((1U << CHECK_COUNT) - 1);
	g_autofree char *skipped = names_of_bits(check_name, untried, ", ");
	g_autofree char *failed = names_of_bits(check_name, verdict->failed, ", ");
	g_autofree char *tested = cpus_format(&verdict->tested);
	g_autofree char *untested = untested_cpus(verdict);

	if (!*tested) {
		puts("Selftest FAILED: no CPU has a named event; 'addrtrace probe' says why.");
		return EXIT_FAILURE;
	}
	if (*failed) {
		printf("Selftest FAILED: %s.\n", failed);
		puts("Do not trust this machine's traces, and please report the block above.");
		return EXIT_FAILURE;
	}
	if (*skipped)
		printf("Not checked, because this machine or this user is not given it: %s.\n",
		       skipped);
	if (*untested)
		printf("Not tested, being outside this cpuset or without a named event: CPU %s.\n",
		       untested);
	printf("Selftest passed on CPU %s.\n", tested);
	return EXIT_SUCCESS;
}

static int run_selftest(int argc G_GNUC_UNUSED, char **argv G_GNUC_UNUSED)
{
	struct addrtrace_session *session = session_open_or_die(0);
	struct addrtrace_core_type *types = addrtrace_core_types();
	struct verdict verdict = {};

	puts("---- addrtrace selftest: paste from here into a bug report ----");
	print_machine();
	for (const struct addrtrace_core_type *type = types; type; type = type->next)
		test_type(session, type, &verdict);
	puts("---- to here ----\n");
	addrtrace_core_types_free(types);
	addrtrace_session_close(session);
	return conclude(&verdict);
}

const struct command selftest_command = {
	.name = "selftest",
	.summary = "Trace known access patterns on every CPU and check the samples",
	.details =
		"Checks addresses, instructions, load against store, the task, physical addresses "
		"against the page tables, cache levels, HitM, the filters, estimates against the "
		"work done, intervals, NMIs, and the books. It takes a few seconds, "
		"prints a block to paste into a bug report, and exits with 0 only if all is right.",
	.example = "addrtrace selftest",
	.privileged = true,
	.run = run_selftest,
};
