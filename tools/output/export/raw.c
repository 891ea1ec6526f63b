// SPDX-License-Identifier: GPL-2.0
/* The records themselves, as cat would have saved them: one CPU's stream after another. */
#include "output/export/export.h"

/* What has been exported of the present stream. */
struct kept {
	const struct addrtrace_stream *stream;
	__u64 samples;
	__u64 lost;
	struct addrtrace_weigher weigher; /* as a reader of the export will have it */
	__u8 causes; /* of the latest WEIGHT record */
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
	const struct addrtrace_summary *summary = export->input->summary;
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

static void write_record(struct exporter *export, const union addrtrace_record *record)
{
	sink_commit(export->sink, mempcpy(sink_reserve(export->sink), record, sizeof(*record)));
}

/*
 * The filter has dropped the loads that did the counting. So that the export weighs what the
 * filtered trace does, its detail samples become plain ones, each under a WEIGHT that fits it.
 */
static void make_plain(struct exporter *export, struct kept *kept, __u32 cpu,
		       union addrtrace_record *record)
{
	union addrtrace_record note = { .weight = { ADDRTRACE_RECORD_WEIGHT, kept->causes } };

	if (record->type != ADDRTRACE_RECORD_SAMPLE) {
		if (record->type == ADDRTRACE_RECORD_START)
			record->start.fields &= ~ADDRTRACE_FIELD_DETAIL;
		else if (record->type == ADDRTRACE_RECORD_WEIGHT)
			kept->causes = record->weight.causes;
		addrtrace_weigher_update(&kept->weigher, record);
		return;
	}
	note.weight.time = record->sample.time;
	note.weight.weight = input_weight(export->input, cpu, &record->sample);
	record->sample.flags &= ~ADDRTRACE_SAMPLE_DETAIL;
	if (note.weight.weight != kept->weigher.weight) {
		addrtrace_weigher_update(&kept->weigher, &note);
		write_record(export, &note);
	}
}

void export_raw(struct exporter *export)
{
	struct addrtrace_batch batch;
	struct kept kept = {};

	input_start(export->input, ADDRTRACE_ORDER_CPU, ADDRTRACE_OMIT_NOTHING);
	while (export_next(export, &batch)) {
		if (!kept.stream || kept.stream->start.cpu != *batch.cpus)
			begin_stream(export, &kept, *batch.cpus, batch.records->type);
		for (size_t i = 0; i < batch.count; i++) {
			union addrtrace_record record = batch.records[i];

			if (record.type == ADDRTRACE_RECORD_SAMPLE)
				kept.samples++;
			else if (record.type == ADDRTRACE_RECORD_LOST)
				kept.lost += record.lost.count;
			else if (record.type == ADDRTRACE_RECORD_TOTALS &&
				 filter_active(&export->input->filter))
				amend_books(&record.totals.books, &kept);
			if (record.type != ADDRTRACE_RECORD_SAMPLE)
				input_note(export->input, *batch.cpus, &record);
			if (export->input->by_detail)
				make_plain(export, &kept, *batch.cpus, &record);
			write_record(export, &record);
		}
	}
}
