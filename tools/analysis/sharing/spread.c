// SPDX-License-Identifier: GPL-2.0
#include "analysis/sharing/spread.h"

/* With so many, a line that is fought over in a tenth of the accesses shows in most traces. */
#define ENOUGH_SAMPLES 100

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

bool spread_add(struct spread *spread, const struct view *view, const struct group *group)
{
	if (!spread->first.type)
		spread->first = *group->accesses->sample;
	for_each_access(access, group) {
		const struct addrtrace_sample *sample = access->sample;

		spread->several_threads |= sample->tid != spread->first.tid;
		spread->several_processes |= sample->pid != spread->first.pid;
		histogram_add(&spread->cpus, access->cpu);
		if (!view->options.physical || sample->flags & ADDRTRACE_SAMPLE_HAS_PADDR)
			histogram_add(&spread->threads, sample->tid);
	}
	spread->several_cpus = spread->cpus.total > spread->cpus.busiest;
	spread->enough = has_enough_beside_busiest(&spread->threads) &&
			 has_enough_beside_busiest(&spread->cpus);
	return spread->enough && (spread->several_processes || !may_lack_mappings(view));
}
