// SPDX-License-Identifier: GPL-2.0
#include "output/export/comms.h"

struct named {
	__u32 pid;
	const GString *text; /* or NULL */
};

struct comms {
	struct addrtrace_trace *trace;
	comm_escaper *escape;
	GHashTable *by_name; /* owns the escaped texts */
	GHashTable *by_tid; /* of struct named */
	__u64 generation; /* of by_tid */
	/* A CPU's next sample is nearly always of the same thread. */
	struct latest {
		__u64 generation;
		__u32 pid;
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
	comms->by_tid = g_hash_table_new_full(NULL, NULL, NULL, g_free);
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

static const struct named *find_thread(const struct comms *comms, __u32 pid, __u32 tid)
{
	const struct named *named = g_hash_table_lookup(comms->by_tid, GUINT_TO_POINTER(tid));

	return named && named->pid == pid ? named : NULL;
}

static void name_thread(struct comms *comms, __u32 pid, __u32 tid, const GString *text)
{
	struct named named = { pid, text };

	g_hash_table_insert(comms->by_tid, GUINT_TO_POINTER(tid), g_memdup2(&named, sizeof(named)));
}

/* As in symbols/tasks.c, an unknown thread takes the name that its process has when it is met. */
static const GString *name_of_thread(struct comms *comms, __u32 pid, __u32 tid)
{
	const struct named *named = find_thread(comms, pid, tid);
	const GString *text;

	if (named)
		return named->text;
	named = find_thread(comms, pid, pid);
	text = named ? named->text : NULL;
	name_thread(comms, pid, tid, text);
	return text;
}

/* An exit changes nothing: samples that the hardware had buffered may be timed after it. */
static void apply(struct comms *comms, const struct addrtrace_sideband *entry)
{
	const GString *text;

	if (entry->type == ADDRTRACE_SIDEBAND_FORK)
		text = name_of_thread(comms, entry->parent_pid, entry->parent_tid);
	else if (entry->type == ADDRTRACE_SIDEBAND_COMM || entry->type == ADDRTRACE_SIDEBAND_EXEC)
		text = text_for(comms, entry->name);
	else
		return;
	name_thread(comms, entry->pid, entry->tid, text);
	comms->generation++;
}

const GString *comm_of(struct comms *comms, __u32 cpu, const struct addrtrace_sample *sample)
{
	struct latest *latest = &comms->latest[cpu];
	const struct addrtrace_sideband *entry;

	while ((entry = addrtrace_trace_next_sideband(comms->trace, sample->time)))
		apply(comms, entry);
	if (latest->generation != comms->generation || latest->tid != sample->tid ||
	    latest->pid != sample->pid)
		*latest = (struct latest){ comms->generation, sample->pid, sample->tid,
					   name_of_thread(comms, sample->pid, sample->tid) };
	return latest->text;
}
