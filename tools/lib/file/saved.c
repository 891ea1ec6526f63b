// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the streams in files that cat saved. A file may hold several, any may be cut off at any
 * byte, and one CPU has several if one reader took over from another.
 */
#include <errno.h>
#include <string.h>

#include "lib/file/trace.h"

#define MAX_EXTENTS  65536
#define MAGIC_OFFSET offsetof(struct addrtrace_start, magic)

/* What one reader of one CPU saved. */
struct extent {
	__u64 session;
	__u64 time; /* of the first record after START and RANGE, or 0 */
	__u64 offset;
	__u64 count;
	__u32 source;
	__u32 cpu;
};

bool saved_recognise(const void *first, size_t size)
{
	struct addrtrace_start start = {};

	memcpy(&start, first, MIN(size, sizeof(start)));
	return start.type == ADDRTRACE_RECORD_START && start.magic == ADDRTRACE_MAGIC;
}

static const char *name_of_source(const struct addrtrace_trace *trace, __u32 source)
{
	return trace->sources.list[source].name;
}

static bool load_records(struct addrtrace_trace *trace, struct decoder *decoder G_GNUC_UNUSED,
			 struct piece piece, __u32 skip, union addrtrace_record *records,
			 size_t count)
{
	return source_read(&trace->sources, piece.source, piece.offset + skip * sizeof(*records),
			   records, count * sizeof(*records));
}

static void complain(struct addrtrace_trace *trace, __u32 cpu, struct piece piece, int code)
{
	trace_complain(trace, ADDRTRACE_PROBLEM_UNREADABLE, cpu, "cannot read %s at byte %llu: %s",
		       name_of_source(trace, piece.source), piece.offset, g_strerror(code));
}

static const struct container saved = { load_records, complain };

/* The offset of the next START after the one at @offset, or the file's size. */
static __u64 find_next_start(struct addrtrace_trace *trace, __u32 source, __u64 offset)
{
	__u64 size = trace->sources.list[source].size;
	struct addrtrace_start start;

	do {
		offset = source_find(&trace->sources, source, offset + MAGIC_OFFSET + 1,
				     ADDRTRACE_MAGIC);
		if (offset == size)
			return size;
		offset -= MAGIC_OFFSET;
		/* An address may spell the magic number, but not these bytes around it as well. */
	} while (!source_read(&trace->sources, source, offset, &start, sizeof(start)) ||
		 !saved_recognise(&start, sizeof(start)) ||
		 start.record_size != ADDRTRACE_RECORD_SIZE || start.cpu >= ADDRTRACE_MAX_CPUS ||
		 !start.version || start.reserved);
	return offset;
}

static int describe_extent(struct addrtrace_trace *trace, struct extent *extent,
			   struct addrtrace_error *error)
{
	const char *name = name_of_source(trace, extent->source);
	union addrtrace_record first[3] = {};
	const struct addrtrace_start *start = &first->start;

	if (!source_read(&trace->sources, extent->source, extent->offset, first,
			 MIN(extent->count, G_N_ELEMENTS(first)) * sizeof(*first)))
		return addrtrace_fail(error, errno, "cannot read %s: %m", name);
	if (start->version != ADDRTRACE_ABI_VERSION || start->record_size != sizeof(*first))
		return addrtrace_fail(
			error, EPROTONOSUPPORT,
			"%s holds %u-byte records of version %u, and this program reads version %d: use the addrtrace that came with the module",
			name, start->record_size, start->version, ADDRTRACE_ABI_VERSION);
	if (start->cpu >= ADDRTRACE_MAX_CPUS)
		return addrtrace_fail(error, ERANGE, "%s is of CPU %u, but CPU numbers end at %d",
				      name, start->cpu, ADDRTRACE_MAX_CPUS - 1);
	extent->cpu = start->cpu;
	extent->session = start->time;
	extent->time = first[first[1].type == ADDRTRACE_RECORD_RANGE ? 2 : 1].sample.time;
	return 0;
}

static int find_extents(struct addrtrace_trace *trace, __u32 source, GArray *extents,
			struct addrtrace_error *error)
{
	const struct source *file = &trace->sources.list[source];

	for (__u64 offset = 0, end; offset < file->size; offset = end) {
		struct extent extent = { .offset = offset, .source = source };
		int err;

		end = find_next_start(trace, source, offset);
		extent.count = (end - offset) / ADDRTRACE_RECORD_SIZE;
		if ((end - offset) % ADDRTRACE_RECORD_SIZE)
			trace_complain(trace, ADDRTRACE_PROBLEM_CUT_OFF, NO_CPU,
				       "%s: a stream is cut off within a record, at byte %llu",
				       file->name, end);
		if (!extent.count)
			continue;
		if (extents->len == MAX_EXTENTS)
			return addrtrace_fail(
				error, E2BIG,
				"%s: a trace holds at most %d streams, so read fewer at a time",
				file->name, MAX_EXTENTS);
		err = describe_extent(trace, &extent, error);
		if (err)
			return err;
		g_array_append_val(extents, extent);
	}
	return 0;
}

static int by_cpu_and_time(const void *left, const void *right)
{
	const struct extent *a = left, *b = right;

	return compare(a->cpu, b->cpu) ?: compare(a->time, b->time);
}

static int check_neighbours(struct addrtrace_trace *trace, const struct extent *a,
			    const struct extent *b, struct addrtrace_error *error)
{
	const char *first = name_of_source(trace, a->source);
	const char *second = name_of_source(trace, b->source);

	if (a->session != b->session)
		return addrtrace_fail(
			error, EINVAL,
			"CPU %u in %s and CPU %u in %s are from different sessions: read them apart",
			a->cpu, first, b->cpu, second);
	if (a->cpu == b->cpu && a->time == b->time && a->time)
		return addrtrace_fail(error, EINVAL,
				      "%s and %s hold the same stream of CPU %u: name it once",
				      first, second, a->cpu);
	return 0;
}

static int index_extent(struct addrtrace_trace *trace, const struct extent *extent,
			struct addrtrace_error *error)
{
	int err = 0;

	for (__u64 done = 0; done < extent->count && !err; done += MAX_CHUNK_RECORDS) {
		struct piece piece = { extent->offset + done * ADDRTRACE_RECORD_SIZE,
				       MIN(extent->count - done, MAX_CHUNK_RECORDS),
				       extent->source };

		err = index_add(trace, extent->cpu, piece, error);
	}
	return err;
}

int saved_open(struct addrtrace_trace *trace, struct addrtrace_error *error)
{
	g_autoptr(GArray) extents = g_array_new(FALSE, FALSE, sizeof(struct extent));
	int err = 0;

	trace->container = &saved;
	for (__u32 source = 0; source < trace->sources.count && !err; source++)
		err = find_extents(trace, source, extents, error);
	g_array_sort(extents, by_cpu_and_time);
	for (size_t i = 0; i < extents->len && !err; i++) {
		const struct extent *extent = &g_array_index(extents, struct extent, i);

		if (i)
			err = check_neighbours(trace, extent - 1, extent, error);
		if (!err)
			err = index_extent(trace, extent, error);
	}
	return err;
}
