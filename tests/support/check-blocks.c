// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: check-blocks TRACE
 *
 * Holds each sample's block against the truth in its RAW record; see tests/fixtures/probe.h. Says
 * what is wrong on stderr, and prints how many were right, wrong and unknown.
 */
#include <err.h>
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <addrtrace/trace.h>

#include "../fixtures/truth.h"

#define MAX_COMPLAINTS 10

static GHashTable *frames, *labels;
static unsigned int right, wrong, unknown;

static void read_sites(struct addrtrace_trace *trace)
{
	const struct addrtrace_sideband *entries;
	size_t count = addrtrace_trace_sideband(trace, &entries);

	frames = g_hash_table_new(NULL, NULL);
	labels = g_hash_table_new(NULL, NULL);
	for (const struct addrtrace_sideband *entry = entries; count--; entry++) {
		void *id = GSIZE_TO_POINTER(entry->offset);

		if (entry->type == ADDRTRACE_SIDEBAND_SITE)
			g_hash_table_insert(frames, id, g_strsplit(entry->name, " ", 0));
		else if (entry->type == ADDRTRACE_SIDEBAND_SITE_LABEL)
			g_hash_table_insert(labels, id, (void *)entry->name);
	}
}

static const char *fault_of(const struct addrtrace_block *block, const struct truth *truth)
{
	g_autofree char *call = g_strdup_printf("%llx", truth->caller - 1);
	const char *const *calls, *label;

	if (!block || !truth->start)
		return block ? "a block where there was none" : truth->start ? "no block" : NULL;
	calls = g_hash_table_lookup(frames, GSIZE_TO_POINTER(block->site));
	label = g_hash_table_lookup(labels, GSIZE_TO_POINTER(block->site)) ?: "";
	if (block->start != truth->start || block->size != truth->size)
		return "another block";
	if (!calls || (truth->caller && !g_strv_contains(calls, call)))
		return "another site";
	return strncmp(label, truth->label, sizeof(truth->label)) ? "another label" : NULL;
}

static void judge(const struct addrtrace_block *block, const union addrtrace_record *raw)
{
	struct truth truth;
	const char *fault;

	memcpy(&truth, raw->raw.words, sizeof(truth));
	if (block && !block->site) {
		unknown++;
		return;
	}
	fault = fault_of(block, &truth);
	if (!fault)
		right++;
	else if (wrong++ < MAX_COMPLAINTS)
		warnx("line %u: %s, for %llu bytes at %#llx", truth.line, fault, truth.size,
		      truth.start);
}

int main(int argc, char **argv)
{
	union addrtrace_record previous = {};
	const struct addrtrace_problem *problem;
	struct addrtrace_trace *trace;
	struct addrtrace_error error;
	struct addrtrace_batch batch;

	if (addrtrace_trace_open(&trace, (const char *const *)argv + 1, argc - 1, &error))
		errx(EXIT_FAILURE, "%s", error.message);
	read_sites(trace);
	while (addrtrace_trace_next(trace, &batch)) {
		for (size_t i = 0; i < batch.count; previous = batch.records[i++]) {
			if (batch.records[i].type == ADDRTRACE_RECORD_RAW)
				judge(previous.type == ADDRTRACE_RECORD_BLOCK ? (void *)&previous :
										NULL,
				      &batch.records[i]);
		}
	}
	/* Two threads may share one of the mock's CPUs. */
	for (size_t i = 0; (problem = addrtrace_trace_problem_at(trace, i)); i++) {
		if (problem->code != ADDRTRACE_PROBLEM_OUT_OF_ORDER)
			errx(EXIT_FAILURE, "%s", problem->message);
	}
	printf("%u %u %u\n", right, wrong, unknown);
	return EXIT_SUCCESS;
}
