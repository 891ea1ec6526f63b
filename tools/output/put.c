// SPDX-License-Identifier: GPL-2.0
#include <emmintrin.h>

#include "output/put.h"

#define HEX_DIGITS   16
#define GROUP_DIGITS 8
#define GROUP	     100000000ULL
#define HALF_GROUP   10000
#define EACH_BYTE    0x0101010101010101ULL

/* clang-format off */
#define ONES(n) { (n), (n) | 1 << 24, (n) | 2 << 24, (n) | 3 << 24, (n) | 4 << 24, \
	(n) | 5 << 24, (n) | 6 << 24, (n) | 7 << 24, (n) | 8 << 24, (n) | 9 << 24 }
#define TENS(n) { ONES(n), ONES((n) | 1 << 16), ONES((n) | 2 << 16), ONES((n) | 3 << 16), \
	ONES((n) | 4 << 16), ONES((n) | 5 << 16), ONES((n) | 6 << 16), ONES((n) | 7 << 16), \
	ONES((n) | 8 << 16), ONES((n) | 9 << 16) }
#define HUNDREDS(n) { TENS(n), TENS((n) | 1 << 8), TENS((n) | 2 << 8), TENS((n) | 3 << 8), \
	TENS((n) | 4 << 8), TENS((n) | 5 << 8), TENS((n) | 6 << 8), TENS((n) | 7 << 8), \
	TENS((n) | 8 << 8), TENS((n) | 9 << 8) }
/* clang-format on */

/* The digits of each number, one in each byte and the first lowest. */
static const union {
	__u32 by_digit[10][10][10][10];
	__u32 of[HALF_GROUP];
} four_digits = { {
	HUNDREDS(0),
	HUNDREDS(1),
	HUNDREDS(2),
	HUNDREDS(3),
	HUNDREDS(4),
	HUNDREDS(5),
	HUNDREDS(6),
	HUNDREDS(7),
	HUNDREDS(8),
	HUNDREDS(9),
} };

void word_set(struct word *word, const char *text, const char *end)
{
	*word = (struct word){ .length = MIN((size_t)(end - text), sizeof(word->text)) };
	memcpy(word->text, text, word->length);
}

void words_init(struct word words[G_MAXUINT8 + 1], namer names, const char *absent)
{
	for (unsigned int value = 0; value <= G_MAXUINT8; value++) {
		const char *name = value ? name_of(names, value) : absent;

		word_set(&words[value], name, name + strlen(name));
	}
}

/* The eight digits of a number below GROUP, one in each byte and the first lowest. */
static inline __u64 digits_of(__u32 value)
{
	return four_digits.of[value / HALF_GROUP] | (__u64)four_digits.of[value % HALF_GROUP] << 32;
}

static char *put_group(char *at, __u64 digits, unsigned int skip)
{
	digits = (digits + '0' * EACH_BYTE) >> 8 * skip;
	memcpy(at, &digits, sizeof(digits));
	return at + GROUP_DIGITS - skip;
}

static unsigned int leading_zeros(__u64 digits)
{
	return __builtin_ctzll(digits | 1ULL << 8 * (GROUP_DIGITS - 1)) / 8;
}

static char *put_leading_group(char *at, __u64 value)
{
	__u64 digits = digits_of(value);

	return put_group(at, digits, leading_zeros(digits));
}

char *put_decimal(char *at, __u64 value)
{
	if (value < GROUP)
		return put_leading_group(at, value);
	if (value < GROUP * GROUP) {
		at = put_leading_group(at, value / GROUP);
	} else {
		at = put_leading_group(at, value / (GROUP * GROUP));
		at = put_group(at, digits_of(value / GROUP % GROUP), 0);
	}
	return put_group(at, digits_of(value % GROUP), 0);
}

char *put_padded(char *at, __u64 value, unsigned int width, char fill)
{
	unsigned int skip, length;
	__u64 digits;

	if (value >= GROUP)
		return put_decimal(at, value);
	digits = digits_of(value);
	skip = leading_zeros(digits);
	length = GROUP_DIGITS - skip;
	memset(at, fill, WORD_SIZE);
	return put_group(at + MAX(width, length) - length, digits, skip);
}

char *put_hex(char *at, __u64 value, unsigned int digits)
{
	unsigned int length = MAX(HEX_DIGITS - __builtin_clzll(value | 1) / 4U, digits);
	__m128i bytes = _mm_cvtsi64_si128(GUINT64_TO_BE(value << 4 * (HEX_DIGITS - length)));
	__m128i nibbles = _mm_unpacklo_epi8(_mm_srli_epi64(bytes, 4), bytes) & _mm_set1_epi8(0xf);
	__m128i letters = _mm_cmpgt_epi8(nibbles, _mm_set1_epi8(9)) & _mm_set1_epi8('a' - '0' - 10);

	*(__m128i_u *)at = _mm_add_epi8(_mm_add_epi8(nibbles, _mm_set1_epi8('0')), letters);
	return at + length;
}
