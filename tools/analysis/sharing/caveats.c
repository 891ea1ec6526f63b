// SPDX-License-Identifier: GPL-2.0
#include "analysis/sharing/caveats.h"
#include "analysis/sharing/contention.h"

#define EVENT_SET(name) (1U << ADDRTRACE_EVENT_##name)
#define LOAD_EVENTS                                                                       \
	(EVENT_SET(LOADS) | EVENT_SET(L1_MISS) | EVENT_SET(L2_HIT) | EVENT_SET(L2_MISS) | \
	 EVENT_SET(L3_MISS))
#define OTHER_PARTIAL_EVENTS (EVENT_SET(STORES) | EVENT_SET(TLB_MISS) | EVENT_SET(RAW))

struct caveats {
	struct section *section;
	const struct view *view;
	const struct driver *driver;
	json_t *names;
};

static void add(struct caveats *caveats, const char *name, const char *sentence)
{
	json_array_append_new(caveats->names, json_string(name));
	section_note(caveats->section, "%s", sentence);
}

static void check_event(struct caveats *caveats)
{
	const struct driver *driver = caveats->driver;
	const struct addrtrace_start *settings = driver_settings(driver);
	__u32 event = 1U << MIN(settings->event, ADDRTRACE_EVENT_COUNT);
	__u32 fields = input_fields(driver->input);
	bool has_stores = !(event & LOAD_EVENTS) && !settings->min_latency &&
			  fields & ADDRTRACE_FIELD_OP;

	if (has_stores && event & OTHER_PARTIAL_EVENTS)
		add(caveats, "partial_event",
		    "This trace's event leaves out some of the loads or stores that make sharing; record with the default event.");
	else if (!has_stores && fields & ADDRTRACE_FIELD_HITM && evidence_of(driver).hitm_is_write)
		add(caveats, "no_stores",
		    "This trace has no stores, so a thread that only writes is unseen, and true and false are judged from loads; record with the default event.");
	else if (!has_stores)
		add(caveats, "no_writes",
		    "This trace has no stores, and no HitM that proves a write; record with the default event.");
}

static bool covers_all_cpus(const struct addrtrace_summary *summary)
{
	size_t present = 0;

	for (size_t cpu = 0; summary->machine && cpu < summary->machine->nr_cpus; cpu++)
		present += summary->machine->cpu_nodes[cpu] >= 0;
	return summary->nr_streams >= present;
}

static void check_filters(struct caveats *caveats)
{
	const struct input *input = caveats->driver->input;
	const struct addrtrace_stream *stream = input_settings(input);

	if (filter_active(&input->filter))
		add(caveats, "filtered",
		    "The filters may leave out one side of a shared line, or its stores; report without them.");
	if (stream && (stream->range.from || stream->range.to))
		add(caveats, "some_addresses",
		    "Only a range of addresses was recorded; record without --range.");
	if (!covers_all_cpus(input->summary))
		add(caveats, "some_cpus",
		    "The trace has only some of the CPUs, so threads on the others are unseen; record on all of them.");
}

static void check_spread(struct caveats *caveats, const struct spread *spread)
{
	if (!spread->several_threads && caveats->driver->totals.samples)
		add(caveats, "one_thread",
		    "Only one thread was sampled, and sharing takes two; record for longer, or record the other processes too.");
	else if (!spread->several_cpus && caveats->driver->totals.samples)
		add(caveats, "one_cpu",
		    "All samples are from one CPU, where threads take turns and no line moves; let the program run on several.");
	else if (!spread->enough)
		add(caveats, "few_samples",
		    "Too few samples are from a second thread and CPU; record for longer, or with a shorter period (-c).");
}

static void check_processes(struct caveats *caveats, const struct spread *spread,
			    const struct shared_memory *memory)
{
	const struct view *view = caveats->view;
	const char *name = shared_memory_with_one_user(memory);

	if (may_lack_mappings(view) && spread->several_processes)
		add(caveats, "no_mappings",
		    "The trace lacks mappings, so memory that processes share is unseen; use 'addrtrace record', or --phys on both commands.");
	else if (!view->options.physical && shared_memory_unidentified(memory))
		add(caveats, "unknown_files",
		    "The trace does not say which files its shared mappings map, so sharing between processes may be unseen; record again, or use --phys on both commands.");
	if (name && driver_settings(caveats->driver)->target != ADDRTRACE_TARGET_ALL) {
		g_autofree char *sentence = g_strdup_printf(
			"Only one process was sampled in the shared memory %s; if untraced ones use it too, record with -a.",
			name);

		add(caveats, "untraced_processes", sentence);
	}
}

static const char *conclusion(bool conclusive)
{
	if (conclusive)
		return "No cache line was seen to be fought over.";
	return "This trace cannot show whether cache lines are fought over, for the reasons above.";
}

void caveats_note(struct section *section, const struct spread *spread,
		  const struct shared_memory *memory, bool any_contended)
{
	json_auto_t *names = json_array();
	struct caveats caveats = { section, section->view, section->view->driver, names };
	bool conclusive;

	check_event(&caveats);
	check_filters(&caveats);
	check_spread(&caveats, spread);
	check_processes(&caveats, spread, memory);
	conclusive = !json_array_size(names);
	if (!any_contended)
		section_note(section, "%s", conclusion(conclusive));
	json_object_set_new(section->facts, "conclusive", json_boolean(conclusive));
	json_object_set(section->facts, "caveats", names);
}
