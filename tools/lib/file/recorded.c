// SPDX-License-Identifier: GPL-2.0
/* Finds and reads the chunks of a file that the recorder wrote. */
#include <errno.h>
#include <string.h>

#include "lib/file/trace.h"

bool recorded_recognise(const void *first, size_t size)
{
	return size >= sizeof(__u64) && !memcmp(first, &(__u64){ FILE_MAGIC }, sizeof(__u64));
}

static const struct source *file_of(const struct addrtrace_trace *trace)
{
	return trace->sources.list;
}

bool recorded_header(struct addrtrace_trace *trace, __u64 offset, struct chunk_header *header)
{
	return source_read(&trace->sources, 0, offset, header, sizeof(*header)) &&
	       chunk_header_valid(header);
}

static struct unpacker *unpacker_of(struct decoder *decoder)
{
	if (!decoder->unpacker)
		decoder->unpacker = unpacker_new();
	return decoder->unpacker;
}

void decoder_clear(struct decoder *decoder)
{
	g_clear_pointer(&decoder->unpacker, unpacker_free);
	g_clear_pointer(&decoder->codec, g_free);
	g_clear_pointer(&decoder->whole, g_free);
}

bool recorded_open_payload(struct addrtrace_trace *trace, struct unpacker *unpacker, __u64 offset,
			   size_t max_size, struct unpacked *payload)
{
	struct chunk_header header;

	return recorded_header(trace, offset, &header) && header.size <= max_size &&
	       source_read(&trace->sources, 0, offset + sizeof(header),
			   unpacker_input(unpacker, &header), header.stored_size) &&
	       chunk_open(unpacker, &header, payload);
}

struct remainder recorded_payload(struct addrtrace_trace *trace, __u64 offset)
{
	struct unpacked payload;

	if (!recorded_open_payload(trace, unpacker_of(&trace->decoder), offset, MAX_PAYLOAD,
				   &payload) ||
	    !chunk_unpack(&payload, payload.size))
		return (struct remainder){};
	return (struct remainder){ payload.data, payload.size };
}

static bool load_chunk(struct addrtrace_trace *trace, struct decoder *decoder, struct piece piece,
		       union addrtrace_record *records)
{
	struct unpacked payload;

	if (!decoder->codec)
		decoder->codec = codec_new();
	return recorded_open_payload(trace, unpacker_of(decoder), piece.offset,
				     codec_max_size(piece.count), &payload) &&
	       codec_decode(decoder->codec, &payload, trace->pass.omit, records, piece.count);
}

static bool load_records(struct addrtrace_trace *trace, struct decoder *decoder, struct piece piece,
			 __u32 skip, union addrtrace_record *records, size_t count)
{
	if (count == piece.count)
		return load_chunk(trace, decoder, piece, records);
	if (!decoder->whole)
		decoder->whole = g_new(union addrtrace_record, MAX_CHUNK_RECORDS);
	if (!load_chunk(trace, decoder, piece, decoder->whole))
		return false;
	memcpy(records, decoder->whole + skip, count * sizeof(*records));
	return true;
}

static void complain(struct addrtrace_trace *trace, __u32 cpu, struct piece piece,
		     int code G_GNUC_UNUSED)
{
	trace_complain(trace, ADDRTRACE_PROBLEM_DAMAGED, cpu,
		       "%s: the chunk at byte %llu is damaged: %u records are skipped",
		       file_of(trace)->name, piece.offset, piece.count);
}

static const struct container recorded = { load_records, complain };

static int refuse_expansion(const struct addrtrace_trace *trace, __u64 limit, const char *what,
			    struct addrtrace_error *error)
{
	return addrtrace_fail(
		error, E2BIG,
		"%s unpacks to more than %llu %s, the limit for a file of its size: if it is a real recording, make it again with --no-compress",
		file_of(trace)->name, limit, what);
}

/*
 * Records and embedded files have limits of their own, but what is stored counts: damaged chunks
 * may overlap.
 */
static int check_unpacked_size(struct addrtrace_trace *trace, const struct chunk_header *header,
			       struct addrtrace_error *error)
{
	__u64 limit = UNPACKED_ALLOWANCE + UNPACKED_PER_BYTE * file_of(trace)->size;
	bool limited = header->kind == CHUNK_RECORDS || header->kind == CHUNK_CONTENT;

	trace->unpacked_size += limited ? header->stored_size : header->size;
	if (trace->unpacked_size > limit)
		return refuse_expansion(trace, limit, "bytes of names and mappings", error);
	return 0;
}

/* A window that is shorter than a chunk costs a decoding of the chunk each time that it moves. */
static int check_nr_records(const struct addrtrace_trace *trace, struct addrtrace_error *error)
{
	__u64 decodings = MAX(trace->longest_piece / window_size(trace), 1);
	__u64 limit = (RECORDS_ALLOWANCE + RECORDS_PER_BYTE * file_of(trace)->size) / decodings;

	if (trace->summary.nr_records > limit)
		return refuse_expansion(trace, limit, "records", error);
	return 0;
}

static bool index_facts(struct addrtrace_trace *trace, __u64 offset, enum chunk_kind kind)
{
	struct addrtrace_summary *summary = &trace->summary;
	struct remainder payload = recorded_payload(trace, offset);

	if (!payload.data)
		return false;
	if (kind == CHUNK_SIDEBAND)
		return sideband_index(trace, offset, payload);
	if (kind == CHUNK_MACHINE && !summary->machine) {
		if (!machine_decode(payload, &trace->machine))
			return false;
		summary->machine = &trace->machine.machine;
	} else if (kind == CHUNK_END) {
		if (payload.size < sizeof(summary->end_clocks))
			return false;
		memcpy(&summary->end_clocks, payload.data, sizeof(summary->end_clocks));
	}
	return true;
}

static int index_chunk(struct addrtrace_trace *trace, __u64 offset,
		       const struct chunk_header *header, struct addrtrace_error *error)
{
	static const char *const losses[G_MAXUINT8 + 1] = {
		[CHUNK_MACHINE] = ": the description of the machine is skipped",
		[CHUNK_SIDEBAND] = ": some names and mappings are skipped",
	};
	struct piece piece = { .offset = offset, .count = header->count };
	int err = check_unpacked_size(trace, header, error);

	if (err)
		return err;
	if (header->kind == CHUNK_FILE || header->kind == CHUNK_CONTENT)
		return embedded_index(trace, offset, header, error);
	trace->past_embedded = true;
	if (header->kind == CHUNK_RECORDS)
		return index_add(trace, header->cpu, piece, error);
	if (!index_facts(trace, offset, header->kind))
		trace_complain(trace, ADDRTRACE_PROBLEM_DAMAGED, NO_CPU,
			       "%s: the chunk at byte %llu is damaged%s", file_of(trace)->name,
			       offset, losses[header->kind] ?: "");
	return 0;
}

/* The offset of the next intact header, or the file's size. */
static __u64 find_header(struct addrtrace_trace *trace, __u64 from, struct chunk_header *header)
{
	for (;; from++) {
		from = source_find(&trace->sources, 0, from, CHUNK_MAGIC);
		if (from == file_of(trace)->size || recorded_header(trace, from, header))
			return from;
	}
}

static void report_cut(struct addrtrace_trace *trace, __u64 offset)
{
	trace_complain(trace, ADDRTRACE_PROBLEM_CUT_OFF, NO_CPU,
		       "%s is cut off, or still being written: it is read up to byte %llu of %llu",
		       file_of(trace)->name, offset, file_of(trace)->size);
	trace->cut_reported = true;
}

static int index_chunks(struct addrtrace_trace *trace, struct addrtrace_error *error)
{
	__u64 size = file_of(trace)->size, offset = sizeof(struct file_header), payload = offset;
	struct chunk_header header;

	for (;;) {
		int err;

		if (!recorded_header(trace, offset, &header)) {
			/* Search the last payload too: it may be short, not this header wrong. */
			__u64 found = find_header(trace, payload, &header);

			if (found == size) {
				report_cut(trace,
					   offset > size ? payload - sizeof(header) : offset);
				return 0;
			}
			if (found > offset)
				trace_complain(trace, ADDRTRACE_PROBLEM_DAMAGED, NO_CPU,
					       "%s: bytes %llu to %llu are damaged, and skipped",
					       file_of(trace)->name, offset, found - 1);
			offset = found;
		}
		payload = offset + sizeof(header);
		if (payload + header.stored_size <= size) {
			err = index_chunk(trace, offset, &header, error);
			if (err)
				return err;
			if (header.kind == CHUNK_END)
				break;
		}
		offset = payload + header.stored_size;
	}
	if (payload + header.stored_size < size)
		trace_complain(trace, ADDRTRACE_PROBLEM_TRAILING_DATA, NO_CPU,
			       "%s: the recording ends at byte %llu, and what follows is skipped",
			       file_of(trace)->name, payload + header.stored_size);
	return 0;
}

int recorded_open(struct addrtrace_trace *trace, struct addrtrace_error *error)
{
	const char *name = file_of(trace)->name;
	struct file_header header;

	if (!source_read(&trace->sources, 0, 0, &header, sizeof(header)))
		return addrtrace_fail(error, ENODATA, "%s is cut off within its header", name);
	if (!header.version || header.version > FILE_VERSION)
		return addrtrace_fail(
			error, EPROTONOSUPPORT,
			"%s is in format version %u, and this program reads up to version %d: %s",
			name, header.version, FILE_VERSION,
			header.version ? "use a newer addrtrace" : "its header is damaged");
	trace->summary.version = header.version;
	trace->container = &recorded;
	return index_chunks(trace, error) ?: check_nr_records(trace, error);
}
