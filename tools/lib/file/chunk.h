/* SPDX-License-Identifier: GPL-2.0 */
/* The envelope around each part of a file: compression and checksums. */
#ifndef ADDRTRACE_CHUNK_H
#define ADDRTRACE_CHUNK_H

#include "lib/file/format.h"

#define MAX_PAYLOAD_PARTS 80

/* Bytes to be stored, in parts that differ in nature and so are compressed apart. */
struct payload {
	const __u8 *data;
	size_t size;
	size_t nr_breaks;
	__u32 breaks[MAX_PAYLOAD_PARTS]; /* where a part ends; the last part need have none */
};

/* Takes the next @size bytes of data into the payload, as a part if they are worth one. */
void payload_extend(struct payload *payload, size_t size);

struct packer;

struct packer *packer_new(bool compress);
void packer_free(struct packer *packer);
/*
 * Completes a header that has its kind, cpu and count. Returns the bytes to store after it, which
 * last until the next call.
 */
const void *chunk_pack(struct packer *packer, struct chunk_header *header,
		       const struct payload *payload);

/* Sets the magic number and both checksums. */
void chunk_seal(struct chunk_header *header, const void *stored);
/* Is it intact, and within the format's limits? */
bool chunk_header_valid(const struct chunk_header *header);

struct unpacker;

struct unpacker *unpacker_new(void);
void unpacker_free(struct unpacker *unpacker);
/* Where to put the stored payload of a valid header. */
void *unpacker_input(struct unpacker *unpacker, const struct chunk_header *header);

/* A payload that is decompressed only as far as it is read. It lasts until the next input. */
struct unpacked {
	const __u8 *data;
	size_t size;
	size_t ready; /* leading bytes of data */
	struct unpacker *unpacker;
};

/* Checks the input. These two return false if the chunk is damaged. */
bool chunk_open(struct unpacker *unpacker, const struct chunk_header *header,
		struct unpacked *payload);
/* Makes at least @size bytes ready. */
bool chunk_unpack(struct unpacked *payload, size_t size);

#endif
