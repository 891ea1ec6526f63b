/* SPDX-License-Identifier: GPL-2.0 */
/* Turns a run of one CPU's records into a chunk's payload, and back, bit for bit. */
#ifndef ADDRTRACE_CODEC_H
#define ADDRTRACE_CODEC_H

#include "lib/file/chunk.h"

struct codec;

/* Only working space: nothing carries over from one run to the next. Free it with g_free(). */
struct codec *codec_new(void);

/* The most that the payload of so many records can be. */
size_t codec_max_size(size_t count);

/* @count is 1 to MAX_CHUNK_RECORDS. @payload lasts until the next call. */
void codec_encode(struct codec *codec, const union addrtrace_record *records, size_t count,
		  struct payload *payload);
/* Of the run last encoded, without another look at every record. */
bool codec_has_notes(const struct codec *codec);
/*
 * Returns false if @payload is malformed. Its data must have PLANES_BLOCK readable bytes past the
 * end. What may be omitted is neither decompressed nor decoded.
 */
bool codec_decode(struct codec *codec, struct unpacked *payload, enum addrtrace_omission omit,
		  union addrtrace_record *records, size_t count);

#endif
