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

#include "base/books.h"
#include <addrtrace/trace.h>

/* Records in a full chunk. Spans of this length or more compress best. */
#define WRITER_CHUNK_RECORDS 8192

struct writer;
struct encoder;

/* Writes the header. @fd stays the caller's; @name is for messages. */
int writer_open(struct writer **writer, int fd, const char *name,
		const struct addrtrace_machine *machine, bool compress,
		struct addrtrace_error *error);
/* Copies an entry. They may come in any order, and name may be NULL. */
int writer_add_sideband(struct writer *writer, const struct addrtrace_sideband *entry,
			struct addrtrace_error *error);
/* Writes the sideband that is held back. Call it once a second. */
int writer_flush(struct writer *writer, struct addrtrace_error *error);
/* Bytes written so far. */
__u64 writer_size(struct writer *writer);
/* Marks the file complete and frees the writer, also on failure. Flush the encoders first. */
int writer_close(struct writer *writer, const struct addrtrace_clocks *end,
		 struct addrtrace_error *error);

/* Costs about 2 MB, so make one per thread, not per CPU. */
struct encoder *encoder_new(struct writer *writer);
/*
 * Takes the next records of a CPU's stream, START to TOTALS; they may be released on return. A long
 * span is encoded where it lies. A short one is copied and held back until more has come.
 */
int encoder_add(struct encoder *encoder, __u32 cpu, const union addrtrace_record *records,
		size_t count, struct addrtrace_error *error);
/* Writes the records that are held back. Call it once a second, and at the end. */
int encoder_flush(struct encoder *encoder, struct addrtrace_error *error);
/* Adds those of every record that it has written. */
void encoder_add_causes(const struct encoder *encoder, struct causes *causes);
void encoder_free(struct encoder *encoder);

#endif
