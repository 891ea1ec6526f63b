/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Numbers and names as text, faster than printf(). Each put_*() writes at @at and returns the end
 * of its text. It adds no terminator, and may scribble on WORD_SIZE bytes past that end.
 */
#ifndef ADDRTRACE_PUT_H
#define ADDRTRACE_PUT_H

#include <glib.h>
#include <linux/types.h>
#include <string.h>

#include "base/enums.h"

#define WORD_SIZE 16

/* A name, ready to be copied in one move. */
struct word {
	char text[WORD_SIZE - 1];
	__u8 length;
};

/* Takes the text up to @end, or as much as fits. */
void word_set(struct word *word, const char *text, const char *end);
/* A word for each value of a byte: @absent for 0. */
void words_init(struct word words[G_MAXUINT8 + 1], namer names, const char *absent);

char *put_decimal(char *at, __u64 value);
/* Without "0x", in at least @digits digits, of 1 to 16. */
char *put_hex(char *at, __u64 value, unsigned int digits);
/* Right-aligned in at least @width columns, at most 9, with @fill before it. */
char *put_padded(char *at, __u64 value, unsigned int width, char fill);

static inline char *put_text(char *at, const char *literal)
{
	return mempcpy(at, literal, strlen(literal));
}

static inline char *put_word(char *at, const struct word *word)
{
	memcpy(at, word, sizeof(*word));
	return at + word->length;
}

static inline char *put_address(char *at, __u64 address)
{
	return put_hex(put_text(at, "0x"), address, 1);
}

#endif
