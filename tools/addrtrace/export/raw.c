// SPDX-License-Identifier: GPL-2.0
/* The records themselves, as cat would have saved them: one CPU's stream after another. */
#include "export.h"

/* What has been exported of the present stream. */
struct kept {
	const struct addrtrace_stream *stream;
	__u64 samples;
	__u64 lost;
};

/* What the filters dropped is booked as filtered, so that the result balances as the trace did. */
static void amend_books(struct addrtrace_books *books, const struct kept *kept)
{
	__u64 samples = kept->stream->seen.samples - kept->samples;
	__u64 lost = kept->stream->seen.lost - kept->lost;

	books->written -= samples;
	books->lost -= lost;
	books->filtered += samples + lost;
}

static void begin_stream(struct exporter *export, struct kept *kept, __u32 cpu, __u8 first_type)
{
	const struct addrtrace_summary *summary = export->input.summary;
	/* Without a START, a stream would pass for more of the one before it. */
	struct addrtrace_start stand_in = { .type = ADDRTRACE_RECORD_START,
					    .version = ADDRTRACE_ABI_VERSION,
					    .record_size = ADDRTRACE_RECORD_SIZE,
					    .magic = ADDRTRACE_MAGIC,
					    .time = summary->start_time,
					    .cpu = cpu };

	*kept = (struct kept){ kept->stream ?: summary->streams };
	while (kept->stream->start.cpu != cpu)
		kept->stream++;
	if (first_type != ADDRTRACE_RECORD_START)
		sink_write(export->sink, &stand_in, sizeof(stand_in));
}

void export_raw(struct exporter *export)
{
	struct addrtrace_batch batch;
	struct kept kept = {};

	input_start(&export->input, (struct trace_pass){ ADDRTRACE_ORDER_CPU });
	while (input_next(&export->input, &batch)) {
		if (!kept.stream || kept.stream->start.cpu != *batch.cpus)
			begin_stream(export, &kept, *batch.cpus, batch.records->type);
		for (size_t i = 0; i < batch.count; i++) {
			union addrtrace_record record = batch.records[i];

			if (record.type == ADDRTRACE_RECORD_SAMPLE)
				kept.samples++;
			else if (record.type == ADDRTRACE_RECORD_LOST)
				kept.lost += record.lost.count;
			else if (record.type == ADDRTRACE_RECORD_TOTALS && filter_active())
				amend_books(&record.totals.books, &kept);
			sink_commit(export->sink,
				    mempcpy(sink_reserve(export->sink), &record, sizeof(record)));
		}
	}
}
