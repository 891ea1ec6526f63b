// SPDX-License-Identifier: GPL-2.0
#include "analysis/weighing.h"

static void weigh(struct weighing *weighings, struct input *input, __u32 cpu,
		  const union addrtrace_record *record)
{
	struct weighing *weighing = &weighings[cpu];

	if (record->type != ADDRTRACE_RECORD_SAMPLE) {
		weighing->records += record->type == ADDRTRACE_RECORD_WEIGHT;
		input_note(input, cpu, record);
	} else if (record->sample.flags & ADDRTRACE_SAMPLE_DETAIL) {
		weighing->detail_samples++;
		weighing->detail_sum += input_detail_weight(input, cpu, &record->sample);
	} else {
		__u64 weight = input_weight(input, cpu, &record->sample);

		weighing->sum += weight;
		if (G_UNLIKELY(weight != weighing->least)) {
			weighing->least = MIN(weighing->least ?: weight, weight);
			weighing->most = MAX(weighing->most, weight);
		}
	}
}

struct weighing *weighings_of(struct input *input)
{
	struct weighing *weighings = g_new0(struct weighing, ADDRTRACE_MAX_CPUS);
	struct addrtrace_batch batch;

	input_start(input, ADDRTRACE_ORDER_CPU, ADDRTRACE_OMIT_NOTHING);
	while (input_next(input, &batch)) {
		for (size_t i = 0; i < batch.count; i++)
			weigh(weighings, input, batch.cpus[i], &batch.records[i]);
	}
	return weighings;
}
