// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: story TRACE...
 *
 * Says in a line for each CPU what its stream says happened, and then gives some totals:
 *
 *	cpu1 samples offline on samples lost:ring-full samples end:stopped
 *	samples 5120
 *
 * A stream without an end closes with "cut". Throttling, which depends on the host's load, shows
 * only in the totals. Exits with 1 if a stream breaks a rule of the uapi header, and with 2 if the
 * trace's reader has some other complaint.
 */
#include <err.h>
#include <glib.h>
#include <stdio.h>

#include "audit.h"
#include <addrtrace/trace.h>

#define EXIT_COMPLAINT 2
#define NS_PER_MS      1000000

static const char *const halts[] = { "paused", NULL, "offline", "suspended", "unavailable" };
static const char *const losses[] = { "lost:ring-full", "lost:hardware-full", "lost:perf" };
static const char *const ends[] = { "end:none", "end:stopped", "end:owner-gone", "end:unit-lost",
				    "end:shutdown" };

static struct audit audits[ADDRTRACE_MAX_CPUS];
static GString *lines[ADDRTRACE_MAX_CPUS];

static void say(GString *line, const char *word)
{
	if (!g_str_has_suffix(line->str, word))
		g_string_append_printf(line, " %s", word);
}

static void say_bits(GString *line, const char *const *words, size_t count, unsigned int bits)
{
	for (size_t i = 0; i < count; i++)
		if ((bits >> i & 1) && words[i])
			say(line, words[i]);
}

static void tell(GString *line, __u8 was_halted, const union addrtrace_record *record)
{
	__u8 halted = record->state.halted & ~ADDRTRACE_HALTED_THROTTLED;

	if (record->type == ADDRTRACE_RECORD_SAMPLE)
		say(line, "samples");
	if (record->type == ADDRTRACE_RECORD_LOST)
		say_bits(line, losses, G_N_ELEMENTS(losses), record->lost.causes);
	if (record->type != ADDRTRACE_RECORD_STATE ||
	    halted == (was_halted & ~ADDRTRACE_HALTED_THROTTLED))
		return;
	if (!halted)
		say(line, "on");
	else if (halted & ADDRTRACE_HALTED_ENDED)
		say(line,
		    record->state.end < G_N_ELEMENTS(ends) ? ends[record->state.end] : "end:?");
	else
		say_bits(line, halts, G_N_ELEMENTS(halts), halted & ~was_halted);
}

static void read_trace(struct addrtrace_trace *trace, GHashTable *pids)
{
	struct addrtrace_batch batch;

	addrtrace_trace_rewind(trace, ADDRTRACE_ORDER_CPU);
	while (addrtrace_trace_next(trace, &batch)) {
		for (size_t i = 0; i < batch.count; i++) {
			const union addrtrace_record *record = &batch.records[i];
			unsigned int cpu = batch.cpus[i];

			lines[cpu] = lines[cpu] ?: g_string_new(NULL);
			tell(lines[cpu], audits[cpu].state.halted, record);
			audit_record(&audits[cpu], record);
			if (record->type == ADDRTRACE_RECORD_SAMPLE)
				g_hash_table_add(pids, GUINT_TO_POINTER(record->sample.pid));
		}
	}
}

/* Adds the stream to @sum, and returns whether it keeps the rules. */
static bool print_stream(unsigned int cpu, struct audit *sum)
{
	const struct audit *audit = &audits[cpu];
	bool is_whole = audit->last_type == ADDRTRACE_RECORD_TOTALS;
	const char *fault = is_whole ? audit_verdict(audit) : audit->fault;

	printf("cpu%u%s%s\n", cpu, lines[cpu]->str, is_whole ? "" : " cut");
	if (fault)
		warnx("CPU %u: %s", cpu, fault);
	books_add(&sum->books, &audit->books);
	sum->samples += audit->samples;
	sum->lost += audit->lost;
	sum->kernel_words += audit->kernel_words;
	sum->state.throttled_ns += audit->state.throttled_ns;
	return !fault;
}

static int by_value(const void *a, const void *b)
{
	return GPOINTER_TO_INT(a) - GPOINTER_TO_INT(b);
}

static void print_totals(const struct audit *sum, GHashTable *pids)
{
	printf("samples %llu\nlost %llu\ntaken %llu\n", sum->samples, sum->lost, sum->books.taken);
	printf("throttled_ms %llu\nkernel_words %llu\npids", sum->state.throttled_ns / NS_PER_MS,
	       sum->kernel_words);
	for (GList *pid = g_list_sort(g_hash_table_get_keys(pids), by_value); pid; pid = pid->next)
		printf(" %u", GPOINTER_TO_UINT(pid->data));
	putchar('\n');
}

int main(int argc, char **argv)
{
	GHashTable *pids = g_hash_table_new(NULL, NULL);
	struct addrtrace_trace *trace;
	struct addrtrace_error error;
	struct audit sum = {};
	bool lawful = true;

	if (addrtrace_trace_open(&trace, (const char *const *)argv + 1, argc - 1, &error))
		errx(EXIT_FAILURE, "%s", error.message);
	read_trace(trace, pids);
	for (unsigned int cpu = 0; cpu < ADDRTRACE_MAX_CPUS; cpu++)
		if (lines[cpu])
			lawful &= print_stream(cpu, &sum);
	print_totals(&sum, pids);
	for (size_t i = 0; addrtrace_trace_problem(trace, i); i++)
		warnx("%s", addrtrace_trace_problem(trace, i));
	if (!lawful)
		return EXIT_FAILURE;
	return addrtrace_trace_problem(trace, 0) ? EXIT_COMPLAINT : EXIT_SUCCESS;
}
