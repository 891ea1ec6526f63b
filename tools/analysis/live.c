// SPDX-License-Identifier: GPL-2.0
#include "analysis/live.h"
#include "names/names.h"

/* The first format with all the kinds of sideband that a session gives. */
#define SIDEBAND_VERSION 2

struct held_run {
	struct addrtrace_run run;
	union addrtrace_record records[];
};

struct live {
	struct addrtrace_summary summary;
	GArray *streams; /* in order of CPU */
	struct addrtrace_weigher weighers[ADDRTRACE_MAX_CPUS];
	GArray *sideband;
	GStringChunk *sideband_names;
	struct addrtrace_pass pass;
	GMutex lock; /* among readers, of the rest */
	GQueue runs;
	__u64 nr_held; /* records */
};

struct reader {
	struct live *live;
	struct held_run *latest;
};

struct live *live_new(const struct addrtrace_machine *machine)
{
	struct live *live = g_new0(struct live, 1);

	live->summary = (struct addrtrace_summary){ .machine = machine,
						    .version = SIDEBAND_VERSION };
	live->streams = g_array_new(FALSE, FALSE, sizeof(struct addrtrace_stream));
	live->sideband = g_array_new(FALSE, FALSE, sizeof(struct addrtrace_sideband));
	live->sideband_names = g_string_chunk_new(PAGE_BYTES);
	g_mutex_init(&live->lock);
	return live;
}

void live_free(struct live *live)
{
	g_queue_clear_full(&live->runs, g_free);
	g_mutex_clear(&live->lock);
	g_string_chunk_free(live->sideband_names);
	g_array_unref(live->sideband);
	g_array_unref(live->streams);
	g_free(live);
}

const struct addrtrace_summary *live_summary(const struct live *live)
{
	return &live->summary;
}

static struct addrtrace_stream *stream_of(struct live *live, __u32 cpu)
{
	struct addrtrace_stream fresh = { .start.cpu = cpu };
	size_t i = 0;

	while (i < live->summary.nr_streams && live->summary.streams[i].start.cpu < cpu)
		i++;
	if (i == live->summary.nr_streams || live->summary.streams[i].start.cpu != cpu) {
		g_array_insert_val(live->streams, i, fresh);
		live->summary.streams = (struct addrtrace_stream *)live->streams->data;
		live->summary.nr_streams++;
	}
	return &g_array_index(live->streams, struct addrtrace_stream, i);
}

static void summarize(struct addrtrace_summary *summary, struct addrtrace_stream *stream,
		      const union addrtrace_record *record)
{
	switch (record->type) {
	case ADDRTRACE_RECORD_SAMPLE:
		stream->seen.samples++;
		summary->end_time = MAX(summary->end_time, record->sample.time);
		break;
	case ADDRTRACE_RECORD_START:
		stream->start = record->start;
		summary->start_time = MIN(summary->start_time ?: G_MAXUINT64, record->start.time);
		break;
	case ADDRTRACE_RECORD_RANGE:
		stream->range = record->range;
		break;
	case ADDRTRACE_RECORD_LOST:
		stream->seen.lost += record->lost.count;
		break;
	default:
		break;
	}
}

static void hold_run(struct live *live, __u32 cpu, const union addrtrace_record *records,
		     size_t count)
{
	struct held_run *held = g_malloc(sizeof(*held) + count * sizeof(*records));
	struct addrtrace_stream *stream = stream_of(live, cpu);

	held->run = (struct addrtrace_run){ .records = held->records,
					    .count = count,
					    .cpu = cpu,
					    .position = live->summary.nr_records,
					    .weigher = live->weighers[cpu] };
	for (size_t i = 0; i < count; i++) {
		held->records[i] = records[i];
		addrtrace_weigher_update(&live->weighers[cpu], &records[i]);
		summarize(&live->summary, stream, &records[i]);
	}
	g_queue_push_tail(&live->runs, held);
	live->summary.nr_records += count;
	live->nr_held += count;
}

int live_add_records(void *live, unsigned int cpu, const union addrtrace_record *records,
		     size_t count)
{
	const union addrtrace_record *end = records + count;

	for (; records < end; records += count) {
		count = MIN(end - records, ADDRTRACE_MAX_BATCH);
		count += addrtrace_nr_attachments(&records[count - 1], end);
		hold_run(live, cpu, records, count);
	}
	return 0;
}

void live_add_sideband(struct live *live, const struct addrtrace_sideband *entry)
{
	struct addrtrace_sideband copy = *entry;

	copy.name = g_string_chunk_insert(live->sideband_names, entry->name ?: "");
	g_array_append_val(live->sideband, copy);
	live->summary.nr_sideband++;
	if (entry->type == ADDRTRACE_SIDEBAND_LOST)
		live->summary.lost_sideband += entry->length;
}

static int compare_times(const void *left, const void *right)
{
	const struct addrtrace_sideband *a = left, *b = right;

	return (a->time > b->time) - (a->time < b->time);
}

static int read_sideband(void *source, struct names *names, struct addrtrace_error *error)
{
	struct live *live = source;
	int err = 0;

	/* The CPUs' entries come in turns. The sort is stable. */
	g_array_sort(live->sideband, compare_times);
	for (guint i = 0; i < live->sideband->len && !err; i++)
		err = names_add(names, &g_array_index(live->sideband, struct addrtrace_sideband, i),
				error);
	g_array_set_size(live->sideband, 0);
	g_string_chunk_clear(live->sideband_names);
	return err;
}

static __u64 size(const void *source)
{
	return ((const struct live *)source)->nr_held;
}

static void start(void *source, const struct addrtrace_pass *pass)
{
	((struct live *)source)->pass = *pass;
}

static void *reader_new(void *source)
{
	return g_memdup2(&(struct reader){ source }, sizeof(struct reader));
}

static void reader_free(void *reader)
{
	g_free(((struct reader *)reader)->latest);
	g_free(reader);
}

static const struct addrtrace_run *next(void *context)
{
	struct reader *reader = context;
	struct live *live = reader->live;
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&live->lock);
	const struct addrtrace_run *run;

	g_free(reader->latest);
	reader->latest = g_queue_pop_head(&live->runs);
	if (!reader->latest)
		return NULL;
	run = &reader->latest->run;
	live->nr_held -= run->count;
	for (size_t i = 0; i < run->count; i++) {
		if (addrtrace_is_note(&run->records[i]))
			live->pass.note(live->pass.context, run->cpu, &run->records[i]);
	}
	return run;
}

const struct source_type live_source = {
	.read_sideband = read_sideband,
	.size = size,
	.start = start,
	.reader_new = reader_new,
	.reader_free = reader_free,
	.next = next,
};
