// SPDX-License-Identifier: GPL-2.0
/* The files in an archive. Each is a chunk with its size and name, and then chunks of content. */
#include <errno.h>
#include <string.h>
#include <unistd.h>
#include <zstd.h>

#include <addrtrace/archive.h>

#include "lib/file/trace.h"

#define COMPRESSION_LEVEL 3

struct embedded {
	struct addrtrace_embedded public;
	__u64 content; /* the offset of its first chunk */
	char name[];
};

struct archiver {
	int fd;
	int failure; /* an errno */
	__u64 written;
	__u64 unpacked;
	__u8 *buffer; /* of MAX_PAYLOAD bytes */
};

static __u64 unpacked_limit(__u64 file_size)
{
	return MIN(EMBEDDED_ALLOWANCE + EMBEDDED_PER_BYTE * file_size, MAX_EMBEDDED_BYTES);
}

static struct embedded *decode(struct remainder payload)
{
	size_t length = payload.size - sizeof(__u64);
	struct embedded *file;

	if (payload.size <= sizeof(__u64) || length > MAX_EMBEDDED_NAME + 1)
		return NULL;
	file = g_malloc0(sizeof(*file) + length + 1);
	memcpy(&file->public.size, payload.data, sizeof(__u64));
	file->public.name = memcpy(file->name, payload.data + sizeof(__u64), length);
	return file;
}

int embedded_index(struct addrtrace_trace *trace, __u64 offset, const struct chunk_header *header,
		   struct addrtrace_error *error)
{
	const struct source *source = trace->sources.list;
	__u64 limit = unpacked_limit(source->size);
	struct embedded *file;

	if (trace->past_embedded)
		return 0;
	trace->embedded_end = offset + sizeof(*header) + header->stored_size;
	if (header->kind == CHUNK_CONTENT)
		return 0;
	file = decode(recorded_payload(trace, offset));
	if (!file) {
		trace_complain(trace, ADDRTRACE_PROBLEM_DAMAGED, NO_CPU,
			       "%s: the chunk at byte %llu is damaged: an embedded file is skipped",
			       source->name, offset);
		return 0;
	}
	file->content = trace->embedded_end;
	g_ptr_array_add(trace->embedded, file);
	if (trace->embedded->len > MAX_EMBEDDED_FILES ||
	    file->public.size > limit - trace->embedded_size)
		return addrtrace_fail(
			error, E2BIG,
			"%s embeds more than %d files or %llu bytes, the limit for a file of its size: 'addrtrace archive' makes no such file, so ask for a new one",
			source->name, MAX_EMBEDDED_FILES, limit);
	trace->embedded_size += file->public.size;
	return 0;
}

const struct addrtrace_embedded *addrtrace_trace_embedded(const struct addrtrace_trace *trace,
							  size_t index)
{
	return index < trace->embedded->len ? trace->embedded->pdata[index] : NULL;
}

static bool read_content(struct addrtrace_trace *trace, struct unpacker *unpacker,
			 const struct embedded *file, __u8 *data)
{
	__u64 offset = file->content;
	struct chunk_header header;
	struct unpacked payload;

	for (__u64 left = file->public.size; left; left -= payload.size) {
		/* Every chunk but the last is full, so that many small ones cannot take long. */
		if (!recorded_header(trace, offset, &header) || header.kind != CHUNK_CONTENT ||
		    header.size != MIN(left, MAX_PAYLOAD) ||
		    !recorded_open_payload(trace, unpacker, offset, header.size, &payload) ||
		    !chunk_unpack(&payload, header.size))
			return false;
		data = mempcpy(data, payload.data, payload.size);
		offset += sizeof(header) + header.stored_size;
	}
	return true;
}

int addrtrace_trace_read_embedded(struct addrtrace_trace *trace, size_t index, void *data,
				  struct addrtrace_error *error)
{
	struct unpacker *unpacker;
	bool sound;

	if (index >= trace->embedded->len)
		return addrtrace_fail(error, ENOENT, "%s has no embedded file %zu",
				      trace->sources.list->name, index);
	unpacker = unpacker_new();
	sound = read_content(trace, unpacker, trace->embedded->pdata[index], data);
	unpacker_free(unpacker);
	if (!sound)
		return addrtrace_fail(error, EBADMSG, "a file in %s is damaged: get a new copy",
				      trace->sources.list->name);
	return 0;
}

static void put(struct archiver *archiver, const __u8 *data, size_t size)
{
	while (size && !archiver->failure) {
		ssize_t done = TEMP_FAILURE_RETRY(write(archiver->fd, data, size));

		if (done < 0) {
			archiver->failure = errno;
			return;
		}
		archiver->written += done;
		data += done;
		size -= done;
	}
}

/* What would shrink past the readers' limit, such as a large array of zeros, is stored as it is. */
static void put_chunk(struct archiver *archiver, enum chunk_kind kind, const void *data,
		      size_t size)
{
	size_t packed = ZSTD_compress(archiver->buffer, size, data, size, COMPRESSION_LEVEL);
	struct chunk_header header = { .kind = kind, .size = size, .stored_size = size };

	archiver->unpacked += size;
	if (!ZSTD_isError(packed) &&
	    archiver->unpacked <= unpacked_limit(archiver->written + packed)) {
		header.compression = CHUNK_ZSTD;
		header.stored_size = packed;
		data = archiver->buffer;
	}
	chunk_seal(&header, data);
	put(archiver, (const __u8 *)&header, sizeof(header));
	put(archiver, data, header.stored_size);
}

static void put_file(struct archiver *archiver, const struct addrtrace_embedded *file,
		     const __u8 *content)
{
	g_autoptr(GByteArray) label = g_byte_array_new();

	g_byte_array_append(label, (const __u8 *)&file->size, sizeof(file->size));
	g_byte_array_append(label, (const __u8 *)file->name, strlen(file->name) + 1);
	put_chunk(archiver, CHUNK_FILE, label->data, label->len);
	for (__u64 at = 0; at < file->size && !archiver->failure; at += MAX_PAYLOAD)
		put_chunk(archiver, CHUNK_CONTENT, content + at, MIN(file->size - at, MAX_PAYLOAD));
}

static int put_trace(struct archiver *archiver, struct addrtrace_trace *trace,
		     struct addrtrace_error *error)
{
	const struct source *source = trace->sources.list;

	for (__u64 at = MAX(trace->embedded_end, sizeof(struct file_header));
	     at < source->size && !archiver->failure; at += MAX_PAYLOAD) {
		size_t size = MIN(source->size - at, MAX_PAYLOAD);

		if (!source_read(&trace->sources, 0, at, archiver->buffer, size))
			return addrtrace_fail(error, errno, "cannot read %s: %m", source->name);
		put(archiver, archiver->buffer, size);
	}
	return 0;
}

static bool fits(const struct addrtrace_embedded *files, size_t count)
{
	__u64 left = MAX_EMBEDDED_BYTES;

	for (size_t i = 0; i < count; i++) {
		if (files[i].size > left || strlen(files[i].name) > MAX_EMBEDDED_NAME)
			return false;
		left -= files[i].size;
	}
	return count <= MAX_EMBEDDED_FILES;
}

int addrtrace_trace_write_archive(struct addrtrace_trace *trace, int fd, const char *name,
				  const struct addrtrace_embedded *files,
				  const void *const *contents, size_t count,
				  struct addrtrace_error *error)
{
	struct file_header header = { FILE_MAGIC, trace->summary.version };
	struct archiver archiver = { fd };
	int err;

	if (!header.version)
		return addrtrace_fail(
			error, EINVAL,
			"files that cat saved name no binaries: use 'addrtrace record'");
	if (!fits(files, count))
		return addrtrace_fail(
			error, E2BIG,
			"an archive holds at most %d files and %llu GiB, under names of %d bytes: record fewer programs",
			MAX_EMBEDDED_FILES, MAX_EMBEDDED_BYTES >> 30, MAX_EMBEDDED_NAME);
	archiver.buffer = g_malloc(MAX_PAYLOAD);
	put(&archiver, (const __u8 *)&header, sizeof(header));
	for (size_t i = 0; i < count; i++)
		put_file(&archiver, &files[i], contents[i]);
	err = put_trace(&archiver, trace, error);
	g_free(archiver.buffer);
	if (!err && archiver.failure)
		return addrtrace_fail(error, archiver.failure, "cannot write to %s: %m", name);
	return err;
}
