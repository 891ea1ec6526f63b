/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Writes a trace file, front to back, so that a pipe will do. Any thread may call the writer. An
 * encoder belongs to one thread at a time, and all of a CPU's records go through the same encoder.
 *
 * After a write has failed, every later one fails with the same error, so the file stays readable
 * up to that point. The caller ignores SIGPIPE and SIGXFSZ.
 */
#ifndef ADDRTRACE_WRITER_H
#define ADDRTRACE_WRITER_H

#include "trace.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

struct addrtrace_writer;
struct addrtrace_encoder;

/* For addrtrace_writer_open(), which tells it how much of a machine the caller knows. */
int addrtrace_writer_open_sized(struct addrtrace_writer **writer, int fd, const char *name,
				const struct addrtrace_machine *machine, size_t machine_size,
				bool compress, struct addrtrace_error *error);

/* Writes the header. @fd stays the caller's; @name is for messages. */
static inline int addrtrace_writer_open(struct addrtrace_writer **writer, int fd, const char *name,
					const struct addrtrace_machine *machine, bool compress,
					struct addrtrace_error *error)
{
	return addrtrace_writer_open_sized(writer, fd, name, machine, sizeof(*machine), compress,
					   error);
}

/* Copies an entry. They may come in any order, and name may be NULL. */
int addrtrace_writer_add_sideband(struct addrtrace_writer *writer,
				  const struct addrtrace_sideband *entry,
				  struct addrtrace_error *error);
/* Writes the sideband that is held back. Call it once a second. */
int addrtrace_writer_flush(struct addrtrace_writer *writer, struct addrtrace_error *error);

typedef void addrtrace_records_handler(void *context, const union addrtrace_record *records,
				       size_t count);
/* Has @handler see all records as they are written, on each encoder's thread. Call it first. */
void addrtrace_writer_watch_records(struct addrtrace_writer *writer,
				    addrtrace_records_handler *handler, void *context);
/* Bytes written so far. */
__u64 addrtrace_writer_size(struct addrtrace_writer *writer);
/* Marks the file complete and frees the writer, also on failure. Flush the encoders first. */
int addrtrace_writer_close(struct addrtrace_writer *writer, const struct addrtrace_clocks *end,
			   struct addrtrace_error *error);

/* Costs about 2 MB, so make one per thread, not per CPU. */
struct addrtrace_encoder *addrtrace_encoder_new(struct addrtrace_writer *writer);
/*
 * Takes the next records of a CPU's stream, START to TOTALS; they may be released on return. A long
 * span is encoded where it lies. A short one is copied and held back until more has come. Spans
 * of ADDRTRACE_MAX_BATCH records or more compress best.
 */
int addrtrace_encoder_add(struct addrtrace_encoder *encoder, __u32 cpu,
			  const union addrtrace_record *records, size_t count,
			  struct addrtrace_error *error);
/* Writes the records that are held back. Call it once a second, and at the end. */
int addrtrace_encoder_flush(struct addrtrace_encoder *encoder, struct addrtrace_error *error);
/* Has @note called for each note that the encoder writes from now on. Samples cost it nothing. */
void addrtrace_encoder_watch_notes(struct addrtrace_encoder *encoder, addrtrace_note_handler *note,
				   void *context);
void addrtrace_encoder_free(struct addrtrace_encoder *encoder);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
