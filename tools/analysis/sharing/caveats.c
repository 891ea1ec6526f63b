// SPDX-License-Identifier: GPL-2.0
#include "analysis/sharing/caveats.h"

#include "analysis/sharing/contention.h"

/* With so many, a line that is fought over in a tenth of the accesses shows in most traces. */
#define ENOUGH_SAMPLES 100

#define EVENT_SET(name) (1U << ADDRTRACE_EVENT_##name)
#define LOAD_EVENTS                                                                       \
	(EVENT_SET(LOADS) | EVENT_SET(L1_MISS) | EVENT_SET(L2_HIT) | EVENT_SET(L2_MISS) | \
	 EVENT_SET(L3_MISS))
#define OTHER_PARTIAL_EVENTS (EVENT_SET(STORES) | EVENT_SET(TLB_MISS) | EVENT_SET(RAW))

/* Samples by the id of a CPU or a thread. Threads that share a slot only make the rest smaller. */
struct histogram {
	__u64 counts[ADDRTRACE_MAX_CPUS];
	__u64 busiest;
	__u64 total;
};

struct caveats {
	struct report *report;
	json_t *names;
};

static void histogram_add(struct histogram *histogram, __u32 id)
{
	__u64 count = ++histogram->counts[id % G_N_ELEMENTS(histogram->counts)];

	histogram->busiest = MAX(histogram->busiest, count);
	histogram->total++;
}

static bool has_enough_beside_busiest(const struct histogram *histogram)
{
	return histogram->total - histogram->busiest >= ENOUGH_SAMPLES;
}

static bool may_lack_mappings(const struct report *report)
{
	const struct addrtrace_summary *summary = report->scan.input.summary;

	return !report->physical && (!summary->version || summary->lost_sideband);
}

static bool is_settled(const struct spread *spread, const struct report *report)
{
	return spread->enough && (spread->several_processes || !may_lack_mappings(report));
}

struct spread spread_measure(struct report *report)
{
	struct histogram threads = {}, cpus = {};
	struct scan *scan = &report->scan;
	struct addrtrace_sample first = {};
	struct spread spread = {};

	scan_start(scan, SCAN_IN_TIME | (report->physical ? SCAN_PADDR : 0));
	while (!is_settled(&spread, report) && scan_next(scan)) {
		for (struct access *access = scan->group; access < scan->group_end; access++) {
			const struct addrtrace_sample *sample = access->sample;

			if (!first.type)
				first = *sample;
			spread.several_threads |= sample->tid != first.tid;
			spread.several_processes |= sample->pid != first.pid;
			histogram_add(&cpus, access->cpu);
			if (!report->physical || sample->flags & ADDRTRACE_SAMPLE_HAS_PADDR)
				histogram_add(&threads, sample->tid);
		}
		spread.enough = has_enough_beside_busiest(&threads) &&
				has_enough_beside_busiest(&cpus);
	}
	spread.several_cpus = cpus.total > cpus.busiest;
	return spread;
}

static void add(struct caveats *caveats, const char *name, const char *sentence)
{
	json_array_append_new(caveats->names, json_string(name));
	report_note(caveats->report, "%s", sentence);
}

static void check_event(struct caveats *caveats)
{
	const struct scan *scan = &caveats->report->scan;
	const struct addrtrace_start *settings = scan_settings(scan);
	__u32 event = 1U << MIN(settings->event, ADDRTRACE_EVENT_COUNT);
	__u32 fields = input_fields(&scan->input);
	bool has_stores = !(event & LOAD_EVENTS) && !settings->min_latency &&
			  fields & ADDRTRACE_FIELD_OP;

	if (has_stores && event & OTHER_PARTIAL_EVENTS)
		add(caveats, "partial_event",
		    "This trace's event leaves out some of the loads or stores that make sharing; record with the default event.");
	else if (!has_stores && fields & ADDRTRACE_FIELD_HITM && evidence_of(scan).hitm_is_write)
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
	const struct input *input = &caveats->report->scan.input;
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
	if (!spread->several_threads && caveats->report->scan.samples)
		add(caveats, "one_thread",
		    "Only one thread was sampled, and sharing takes two; record for longer, or record the other processes too.");
	else if (!spread->several_cpus && caveats->report->scan.samples)
		add(caveats, "one_cpu",
		    "All samples are from one CPU, where threads take turns and no line moves; let the program run on several.");
	else if (!spread->enough)
		add(caveats, "few_samples",
		    "Too few samples are from a second thread and CPU; record for longer, or with a shorter period (-c).");
}

static void check_processes(struct caveats *caveats, const struct spread *spread,
			    const struct shared_memory *memory)
{
	const struct report *report = caveats->report;
	const char *name = shared_memory_with_one_user(memory);

	if (may_lack_mappings(report) && spread->several_processes)
		add(caveats, "no_mappings",
		    "The trace lacks mappings, so memory that processes share is unseen; use 'addrtrace record', or --phys on both commands.");
	else if (!report->physical && shared_memory_unidentified(memory))
		add(caveats, "unknown_files",
		    "The trace does not say which files its shared mappings map, so sharing between processes may be unseen; record again, or use --phys on both commands.");
	if (name && scan_settings(&report->scan)->target != ADDRTRACE_TARGET_ALL) {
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

void caveats_print(struct report *report, const struct spread *spread,
		   const struct shared_memory *memory, bool any_contended)
{
	json_auto_t *names = json_array();
	struct caveats caveats = { report, names };
	bool conclusive;

	check_event(&caveats);
	check_filters(&caveats);
	check_spread(&caveats, spread);
	check_processes(&caveats, spread, memory);
	conclusive = !json_array_size(names);
	if (!any_contended)
		report_note(report, "%s", conclusion(conclusive));
	if (report->json)
		print_members(json_pack("{sbsO}", "conclusive", conclusive, "caveats", names),
			      false);
}
