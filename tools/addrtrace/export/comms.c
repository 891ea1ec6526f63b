// SPDX-License-Identifier: GPL-2.0
#include "comms.h"

struct comms {
	struct addrtrace_trace *trace;
	comm_escaper *escape;
	GHashTable *by_name; /* owns the escaped texts */
	GHashTable *by_tid;
	__u64 generation; /* of by_tid */
	/* A CPU's next sample is nearly always of the same thread. */
	struct latest {
		__u64 generation;
		__u32 tid;
		const GString *text;
	} latest[ADDRTRACE_MAX_CPUS];
};

static void free_text(void *text)
{
	g_string_free(text, TRUE);
}

struct comms *comms_new(struct addrtrace_trace *trace, comm_escaper *escape)
{
	struct comms *comms = g_new0(struct comms, 1);

	comms->trace = trace;
	comms->escape = escape;
	comms->by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_text);
	comms->by_tid = g_hash_table_new(NULL, NULL);
	return comms;
}

void comms_free(struct comms *comms)
{
	g_hash_table_unref(comms->by_tid);
	g_hash_table_unref(comms->by_name);
	g_free(comms);
}

static GString *text_for(struct comms *comms, const char *full_name)
{
	g_autofree char *name = g_strndup(full_name, MAX_COMM), *escaped = NULL;
	GString *text = g_hash_table_lookup(comms->by_name, name);

	if (!text) {
		escaped = comms->escape(name);
		text = g_string_new(escaped);
		g_hash_table_insert(comms->by_name, g_steal_pointer(&name), text);
	}
	return text;
}

/* An exit changes nothing: samples that the hardware had buffered may be timed after it. */
static void apply(struct comms *comms, const struct addrtrace_sideband *entry)
{
	GString *text;

	if (entry->type == ADDRTRACE_SIDEBAND_FORK)
		text = g_hash_table_lookup(comms->by_tid, GUINT_TO_POINTER(entry->parent_tid));
	else if (entry->type == ADDRTRACE_SIDEBAND_COMM || entry->type == ADDRTRACE_SIDEBAND_EXEC)
		text = text_for(comms, entry->name);
	else
		return;
	g_hash_table_insert(comms->by_tid, GUINT_TO_POINTER(entry->tid), text);
	comms->generation++;
}

const GString *comm_of(struct comms *comms, __u32 cpu, const struct addrtrace_sample *sample)
{
	struct latest *latest = &comms->latest[cpu];
	const struct addrtrace_sideband *entry;

	while ((entry = addrtrace_trace_next_sideband(comms->trace, sample->time)))
		apply(comms, entry);
	if (latest->generation != comms->generation || latest->tid != sample->tid) {
		latest->generation = comms->generation;
		latest->tid = sample->tid;
		latest->text = g_hash_table_lookup(comms->by_tid, GUINT_TO_POINTER(sample->tid));
	}
	return latest->text;
}
