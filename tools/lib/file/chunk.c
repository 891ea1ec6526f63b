// SPDX-License-Identifier: GPL-2.0
#define ZSTD_STATIC_LINKING_ONLY /* for one constant; no unstable function is called */

#include <xxhash.h>
#include <zstd.h>

#include "lib/file/chunk.h"
#include "lib/file/planes.h"

/* A part has a frame and a Huffman table to pay for. */
#define MIN_PART 256

/*
 * Nearly all the gain on a byte plane is the Huffman stage's. Short matches cost more than half the
 * work and save nothing, so the match finder strides, and catches only long runs. zstd would drop
 * the Huffman stage at such a stride unless told to keep it.
 */
static const struct {
	ZSTD_cParameter parameter;
	int value;
} tuning[] = {
	{ ZSTD_c_compressionLevel, 1 },
	{ ZSTD_c_minMatch, 7 },
	{ ZSTD_c_hashLog, 10 },
	{ ZSTD_c_targetLength, 64 },
	{ ZSTD_c_literalCompressionMode, 1 },
};

struct packer {
	ZSTD_CCtx *zstd; /* NULL for no compression */
	__u8 stored[MAX_PAYLOAD];
};

struct unpacker {
	ZSTD_DCtx *zstd;
	size_t room; /* in each of these */
	__u8 *stored;
	__u8 *payload;
	const __u8 *next_frame; /* in stored */
	const __u8 *end;
};

void payload_extend(struct payload *payload, size_t size)
{
	size_t begin = payload->nr_breaks ? payload->breaks[payload->nr_breaks - 1] : 0;

	if (size >= MIN_PART && payload->size > begin)
		payload->breaks[payload->nr_breaks++] = payload->size;
	payload->size += size;
	if (size >= MIN_PART)
		payload->breaks[payload->nr_breaks++] = payload->size;
}

struct packer *packer_new(bool compress)
{
	struct packer *packer = g_new(struct packer, 1);

	packer->zstd = compress ? ZSTD_createCCtx() : NULL;
	for (size_t i = 0; packer->zstd && i < G_N_ELEMENTS(tuning); i++)
		ZSTD_CCtx_setParameter(packer->zstd, tuning[i].parameter, tuning[i].value);
	return packer;
}

void packer_free(struct packer *packer)
{
	ZSTD_freeCCtx(packer->zstd);
	g_free(packer);
}

/* One frame for each part. Returns their size, or 0 if nothing would be saved. */
static size_t compress(struct packer *packer, const struct payload *payload)
{
	size_t size = 0, begin = 0;

	for (size_t part = 0; begin < payload->size; part++) {
		size_t end = part < payload->nr_breaks ? payload->breaks[part] : payload->size;
		size_t frame = ZSTD_compress2(packer->zstd, packer->stored + size,
					      sizeof(packer->stored) - size, payload->data + begin,
					      end - begin);

		if (ZSTD_isError(frame))
			return 0;
		size += frame;
		begin = end;
	}
	return size < payload->size ? size : 0;
}

static __u32 header_sum(struct chunk_header header)
{
	header.header_sum = 0;
	return XXH3_64bits(&header, sizeof(header));
}

void chunk_seal(struct chunk_header *header, const void *stored)
{
	header->magic = CHUNK_MAGIC;
	header->payload_sum = XXH3_64bits(stored, header->stored_size);
	header->header_sum = header_sum(*header);
}

const void *chunk_pack(struct packer *packer, struct chunk_header *header,
		       const struct payload *payload)
{
	size_t compressed = packer->zstd ? compress(packer, payload) : 0;
	const void *stored = compressed ? packer->stored : payload->data;

	header->compression = compressed ? CHUNK_ZSTD : CHUNK_PLAIN;
	header->size = payload->size;
	header->stored_size = compressed ?: payload->size;
	chunk_seal(header, stored);
	return stored;
}

bool chunk_header_valid(const struct chunk_header *header)
{
	return header->magic == CHUNK_MAGIC && header->header_sum == header_sum(*header) &&
	       header->size <= MAX_PAYLOAD && header->stored_size <= header->size &&
	       header->cpu < ADDRTRACE_MAX_CPUS && header->count <= MAX_CHUNK_RECORDS;
}

struct unpacker *unpacker_new(void)
{
	struct unpacker *unpacker = g_new0(struct unpacker, 1);

	unpacker->zstd = ZSTD_createDCtx();
	if (!unpacker->zstd)
		g_error("no memory for a zstd decoder");
	return unpacker;
}

void unpacker_free(struct unpacker *unpacker)
{
	ZSTD_freeDCtx(unpacker->zstd);
	g_free(unpacker->stored);
	g_free(unpacker->payload);
	g_free(unpacker);
}

void *unpacker_input(struct unpacker *unpacker, const struct chunk_header *header)
{
	if (unpacker->room < header->size + PLANES_BLOCK) {
		unpacker->room = header->size + PLANES_BLOCK;
		unpacker->stored = g_realloc(unpacker->stored, unpacker->room);
		unpacker->payload = g_realloc(unpacker->payload, unpacker->room);
	}
	return unpacker->stored;
}

bool chunk_open(struct unpacker *unpacker, const struct chunk_header *header,
		struct unpacked *payload)
{
	if (header->payload_sum != XXH3_64bits(unpacker->stored, header->stored_size))
		return false;
	if (header->compression == CHUNK_PLAIN) {
		*payload = (struct unpacked){ unpacker->stored, header->size, header->size };
		return header->stored_size == header->size;
	}
	unpacker->next_frame = unpacker->stored;
	unpacker->end = unpacker->stored + header->stored_size;
	*payload = (struct unpacked){ unpacker->payload, header->size, 0, unpacker };
	return header->compression == CHUNK_ZSTD;
}

/* The last frames are taken together, so that anything after them is noticed. */
static bool decompress(struct unpacked *payload, bool to_the_end)
{
	struct unpacker *unpacker = payload->unpacker;
	size_t stored = unpacker->end - unpacker->next_frame, size;

	if (!to_the_end)
		stored = ZSTD_findFrameCompressedSize(unpacker->next_frame, stored);
	if (!stored || ZSTD_isError(stored))
		return false;
	size = ZSTD_decompressDCtx(unpacker->zstd, unpacker->payload + payload->ready,
				   payload->size - payload->ready, unpacker->next_frame, stored);
	if (ZSTD_isError(size))
		return false;
	unpacker->next_frame += stored;
	payload->ready += size;
	return true;
}

bool chunk_unpack(struct unpacked *payload, size_t size)
{
	if (size > payload->size)
		return false;
	while (payload->ready < size) {
		if (!decompress(payload, size == payload->size))
			return false;
	}
	return true;
}
