// SPDX-License-Identifier: GPL-2.0
#include <emmintrin.h>
#include <string.h>

#include "lib/file/planes.h"

#define MAX_WIDTH sizeof(__u64)

/* These run for every sample: with the width a constant they become straight-line code. */
#define SPECIALISED __attribute__((always_inline))

/*
 * Seen as one array of 16 x @width bytes, a perfect shuffle rotates the bits of each byte's index
 * left by one. Four of them turn (value, byte) into (byte, value); log2(@width) turn it back.
 */
static inline SPECIALISED void shuffle(__m128i *block, size_t width, size_t times)
{
#pragma GCC unroll 8
	for (size_t round = 0; round < times; round++) {
		__m128i before[MAX_WIDTH];

#pragma GCC unroll 8
		for (size_t i = 0; i < width; i++)
			before[i] = block[i];
#pragma GCC unroll 8
		for (size_t i = 0; i < width / 2; i++) {
			block[2 * i] = _mm_unpacklo_epi8(before[i], before[i + width / 2]);
			block[2 * i + 1] = _mm_unpackhi_epi8(before[i], before[i + width / 2]);
		}
	}
}

static inline SPECIALISED __u8 planes_in_use(const __m128i_u *column, size_t width,
					     size_t nr_blocks)
{
	__m128i any = _mm_setzero_si128();
	unsigned int mask;

	for (size_t block = 0; block < nr_blocks; block++) {
#pragma GCC unroll 8
		for (size_t i = 0; i < width; i++)
			any |= column[block * width + i];
	}
	mask = (__u16)~_mm_movemask_epi8(_mm_cmpeq_epi8(any, _mm_setzero_si128()));
	for (size_t half = sizeof(any) / 2; half >= width; half /= 2)
		mask = (mask | mask >> half) & ((1U << half) - 1);
	return mask;
}

static inline SPECIALISED __u8 split(__u8 *planes, __m128i_u *column, size_t width, size_t count)
{
	size_t nr_blocks = (count + PLANES_BLOCK - 1) / PLANES_BLOCK;
	__u8 unused[MAX_CHUNK_RECORDS], *plane[MAX_WIDTH], mask;

	memset((__u8 *)column + count * width, 0, PLANES_BLOCK * width);
	mask = planes_in_use(column, width, nr_blocks);
	if (!mask)
		return 0;
	for (size_t i = 0; i < width; i++)
		plane[i] = mask >> i & 1 ? planes + planes_size(mask & ~(~0U << i), count) : unused;
	/* Backwards, because a partial last block spills into the start of the next plane. */
	while (nr_blocks--) {
		__m128i block[MAX_WIDTH];

#pragma GCC unroll 8
		for (size_t i = 0; i < width; i++)
			block[i] = column[nr_blocks * width + i];
		shuffle(block, width, __builtin_ctz(PLANES_BLOCK));
#pragma GCC unroll 8
		for (size_t i = 0; i < width; i++)
			((__m128i_u *)plane[i])[nr_blocks] = block[i];
	}
	return mask;
}

static inline SPECIALISED void join(__m128i_u *column, size_t width, size_t count,
				    const __u8 *planes, __u8 mask)
{
	static const __u8 zeros[MAX_CHUNK_RECORDS];
	const __u8 *plane[MAX_WIDTH];

	for (size_t i = 0; i < width; i++)
		plane[i] = mask >> i & 1 ? planes + planes_size(mask & ~(~0U << i), count) : zeros;
	for (size_t n = 0; n * PLANES_BLOCK < count; n++) {
		__m128i block[MAX_WIDTH];

#pragma GCC unroll 8
		for (size_t i = 0; i < width; i++)
			block[i] = ((const __m128i_u *)plane[i])[n];
		shuffle(block, width, __builtin_ctz(width));
#pragma GCC unroll 8
		for (size_t i = 0; i < width; i++)
			column[n * width + i] = block[i];
	}
}

__u8 planes_split(__u8 *planes, void *column, size_t width, size_t count)
{
	if (width == sizeof(__u16))
		return split(planes, column, sizeof(__u16), count);
	return split(planes, column, sizeof(__u64), count);
}

void planes_join(void *column, size_t width, size_t count, const __u8 *planes, __u8 mask)
{
	if (!mask)
		memset(column, 0, width * count);
	else if (width == sizeof(__u16))
		join(column, sizeof(__u16), count, planes, mask);
	else
		join(column, sizeof(__u64), count, planes, mask);
}
