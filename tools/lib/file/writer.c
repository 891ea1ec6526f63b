// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#include <addrtrace/writer.h>

#include "lib/file/codec.h"
#include "lib/file/facts.h"
#include "lib/options.h"

#define SIDEBAND_CHUNK_SIZE (256 << 10)
#define MIN_CHUNK_RECORDS   1024

struct addrtrace_writer {
	int fd;
	char *name;
	bool compress;
	size_t chunk_records;
	addrtrace_records_handler *watch;
	void *context;

	GMutex file_lock; /* keeps each chunk in one piece; guards the next two */
	__u64 size;
	int failure;

	GMutex facts_lock; /* taken before file_lock; guards the rest */
	struct packer *packer;
	GByteArray *facts;
	__u32 nr_facts;
};

/* The start of a chunk that is not yet worth writing. */
struct held {
	size_t count;
	union addrtrace_record records[];
};

struct addrtrace_encoder {
	struct addrtrace_writer *writer;
	struct codec *codec;
	struct packer *packer;
	addrtrace_note_handler *note;
	void *context;
	size_t nr_held;
	struct held *held[ADDRTRACE_MAX_CPUS];
};

static int write_all(struct addrtrace_writer *writer, struct iovec *parts, int nr_parts)
{
	while (nr_parts) {
		ssize_t done = TEMP_FAILURE_RETRY(writev(writer->fd, parts, nr_parts));

		if (done < 0)
			return errno;
		writer->size += done;
		for (; nr_parts && (size_t)done >= parts->iov_len; parts++, nr_parts--)
			done -= parts->iov_len;
		if (nr_parts)
			*parts = (struct iovec){ parts->iov_base + done, parts->iov_len - done };
	}
	return 0;
}

static int append(struct addrtrace_writer *writer, struct iovec *parts, int nr_parts,
		  struct addrtrace_error *error)
{
	g_autoptr(GMutexLocker) lock G_GNUC_UNUSED = g_mutex_locker_new(&writer->file_lock);

	if (!writer->failure)
		writer->failure = write_all(writer, parts, nr_parts);
	if (writer->failure)
		return addrtrace_fail(error, writer->failure, "cannot write to %s: %m",
				      writer->name);
	return 0;
}

static int write_chunk(struct addrtrace_writer *writer, struct packer *packer,
		       struct chunk_header header, const struct payload *payload,
		       struct addrtrace_error *error)
{
	const void *stored = chunk_pack(packer, &header, payload);
	struct iovec parts[] = { { &header, sizeof(header) },
				 { (void *)stored, header.stored_size } };

	return append(writer, parts, G_N_ELEMENTS(parts), error);
}

static int write_facts(struct addrtrace_writer *writer, enum chunk_kind kind,
		       struct addrtrace_error *error)
{
	struct chunk_header header = { .kind = kind, .count = writer->nr_facts };
	struct payload payload = { .data = writer->facts->data, .size = writer->facts->len };
	int err = payload.size ? write_chunk(writer, writer->packer, header, &payload, error) : 0;

	g_byte_array_set_size(writer->facts, 0);
	writer->nr_facts = 0;
	return err;
}

static void writer_free(struct addrtrace_writer *writer)
{
	g_mutex_clear(&writer->file_lock);
	g_mutex_clear(&writer->facts_lock);
	g_byte_array_unref(writer->facts);
	packer_free(writer->packer);
	g_free(writer->name);
	g_free(writer);
}

static int check_machine(const struct addrtrace_machine *machine, struct addrtrace_error *error)
{
	if (machine->nr_cpus > ADDRTRACE_MAX_CPUS || machine->nr_memory > MAX_MEMORY_RANGES)
		return addrtrace_fail(error, E2BIG,
				      "a trace holds at most %d CPUs and %d ranges of memory",
				      ADDRTRACE_MAX_CPUS, MAX_MEMORY_RANGES);
	return 0;
}

int addrtrace_writer_open_sized(struct addrtrace_writer **result, int fd, const char *name,
				const struct addrtrace_machine *given, size_t machine_size,
				bool compress, struct addrtrace_error *error)
{
	struct file_header header = { FILE_MAGIC, FILE_VERSION };
	struct addrtrace_writer *writer;
	struct addrtrace_machine machine;
	int err = options_copy(&machine, sizeof(machine), given, machine_size, error) ?:
			  check_machine(&machine, error);

	if (err)
		return err;
	writer = g_new0(struct addrtrace_writer, 1);
	writer->fd = fd;
	writer->name = g_strdup(name);
	writer->compress = compress;
	/* A reader is fastest when it has room for one whole chunk of every CPU. */
	writer->chunk_records = CLAMP(MERGE_RECORDS / MAX(machine.nr_cpus, 1), MIN_CHUNK_RECORDS,
				      MAX_CHUNK_RECORDS);
	g_mutex_init(&writer->file_lock);
	g_mutex_init(&writer->facts_lock);
	writer->packer = packer_new(compress);
	writer->facts = g_byte_array_new();

	machine_encode(writer->facts, &machine);
	err = append(writer, &(struct iovec){ &header, sizeof(header) }, 1, error);
	if (!err)
		err = write_facts(writer, CHUNK_MACHINE, error);
	if (err)
		writer_free(writer);
	else
		*result = writer;
	return err;
}

int addrtrace_writer_add_sideband(struct addrtrace_writer *writer,
				  const struct addrtrace_sideband *entry,
				  struct addrtrace_error *error)
{
	g_autoptr(GMutexLocker) lock G_GNUC_UNUSED = g_mutex_locker_new(&writer->facts_lock);

	sideband_encode(writer->facts, entry);
	writer->nr_facts++;
	if (writer->facts->len < SIDEBAND_CHUNK_SIZE)
		return 0;
	return write_facts(writer, CHUNK_SIDEBAND, error);
}

int addrtrace_writer_flush(struct addrtrace_writer *writer, struct addrtrace_error *error)
{
	g_autoptr(GMutexLocker) lock G_GNUC_UNUSED = g_mutex_locker_new(&writer->facts_lock);

	return write_facts(writer, CHUNK_SIDEBAND, error);
}

void addrtrace_writer_watch_records(struct addrtrace_writer *writer,
				    addrtrace_records_handler *handler, void *context)
{
	writer->watch = handler;
	writer->context = context;
}

__u64 addrtrace_writer_size(struct addrtrace_writer *writer)
{
	g_autoptr(GMutexLocker) lock G_GNUC_UNUSED = g_mutex_locker_new(&writer->file_lock);

	return writer->size;
}

int addrtrace_writer_close(struct addrtrace_writer *writer, const struct addrtrace_clocks *end,
			   struct addrtrace_error *error)
{
	int err = addrtrace_writer_flush(writer, error);

	if (!err) {
		g_byte_array_append(writer->facts, (const guint8 *)end, sizeof(*end));
		err = write_facts(writer, CHUNK_END, error);
	}
	writer_free(writer);
	return err;
}

struct addrtrace_encoder *addrtrace_encoder_new(struct addrtrace_writer *writer)
{
	struct addrtrace_encoder *encoder = g_new0(struct addrtrace_encoder, 1);

	encoder->writer = writer;
	encoder->codec = codec_new();
	encoder->packer = packer_new(writer->compress);
	return encoder;
}

void addrtrace_encoder_free(struct addrtrace_encoder *encoder)
{
	if (!encoder)
		return;
	for (size_t cpu = 0; cpu < encoder->nr_held; cpu++)
		g_free(encoder->held[cpu]);
	packer_free(encoder->packer);
	g_free(encoder->codec);
	g_free(encoder);
}

void addrtrace_encoder_watch_notes(struct addrtrace_encoder *encoder, addrtrace_note_handler *note,
				   void *context)
{
	encoder->note = note;
	encoder->context = context;
}

static void report_notes(const struct addrtrace_encoder *encoder, __u32 cpu,
			 const union addrtrace_record *records, size_t count)
{
	if (!encoder->note || !codec_has_notes(encoder->codec))
		return;
	for (size_t i = 0; i < count; i++) {
		if (addrtrace_is_note(&records[i]))
			encoder->note(encoder->context, cpu, &records[i]);
	}
}

/* In chunks of equal length, so that none is left too short to compress. */
static int write_records(struct addrtrace_encoder *encoder, __u32 cpu,
			 const union addrtrace_record *records, size_t count,
			 struct addrtrace_error *error)
{
	size_t most = encoder->writer->chunk_records;
	int err = 0;

	for (size_t left = (count + most - 1) / most; left && !err; left--) {
		struct chunk_header header = { .kind = CHUNK_RECORDS,
					       .cpu = cpu,
					       .count = count / left };
		struct payload payload;

		codec_encode(encoder->codec, records, header.count, &payload);
		report_notes(encoder, cpu, records, header.count);
		if (encoder->writer->watch)
			encoder->writer->watch(encoder->writer->context, records, header.count);
		err = write_chunk(encoder->writer, encoder->packer, header, &payload, error);
		records += header.count;
		count -= header.count;
	}
	return err;
}

static int write_held(struct addrtrace_encoder *encoder, __u32 cpu, struct addrtrace_error *error)
{
	struct held *held = encoder->held[cpu];
	int err;

	if (!held)
		return 0;
	err = write_records(encoder, cpu, held->records, held->count, error);
	held->count = 0;
	return err;
}

static struct held *held_of(struct addrtrace_encoder *encoder, __u32 cpu)
{
	size_t room = encoder->writer->chunk_records * sizeof(union addrtrace_record);

	if (!encoder->held[cpu]) {
		encoder->held[cpu] = g_malloc(sizeof(struct held) + room);
		encoder->held[cpu]->count = 0;
		encoder->nr_held = MAX(encoder->nr_held, cpu + 1);
	}
	return encoder->held[cpu];
}

int addrtrace_encoder_add(struct addrtrace_encoder *encoder, __u32 cpu,
			  const union addrtrace_record *records, size_t count,
			  struct addrtrace_error *error)
{
	size_t most = encoder->writer->chunk_records, short_span = most / 4;
	struct held *held;

	if (cpu >= ADDRTRACE_MAX_CPUS)
		return addrtrace_fail(error, EINVAL, "CPU numbers end at %d",
				      ADDRTRACE_MAX_CPUS - 1);
	if (count >= short_span)
		return write_held(encoder, cpu, error) ?:
			       write_records(encoder, cpu, records, count, error);
	held = held_of(encoder, cpu);
	for (size_t i = 0; i < count; i++)
		held->records[held->count++] = records[i];
	return held->count + short_span > most ? write_held(encoder, cpu, error) : 0;
}

int addrtrace_encoder_flush(struct addrtrace_encoder *encoder, struct addrtrace_error *error)
{
	int err = 0;

	for (size_t cpu = 0; cpu < encoder->nr_held && !err; cpu++)
		err = write_held(encoder, cpu, error);
	return err;
}
