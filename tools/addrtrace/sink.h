/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Output by the million lines, too many for printf(). A line is built in place:
 *
 *	char *at = sink_reserve(sink);
 *	at = put_address(put_text(at, "LD "), address);
 *	sink_commit(sink, at);
 *
 * Any failure to write is fatal.
 */
#ifndef ADDRTRACE_SINK_H
#define ADDRTRACE_SINK_H

#include <glib.h>
#include <linux/types.h>
#include <string.h>

#include "names.h"

#define SINK_SIZE (64 << 10) /* that of a pipe */
#define SINK_LINE 1024 /* room that sink_reserve() promises; put_*() scribble on a little of it */
#define WORD_SIZE 16

struct sink {
	int fd;
	const char *name;
	__u64 flushed; /* bytes */
	size_t used;
	char data[SINK_SIZE];
};

/* A name, ready to be copied in one move. */
struct word {
	char text[WORD_SIZE - 1];
	__u8 length;
};

/* @path may be NULL or "-" for standard output. A file is made private to its owner. */
struct sink *sink_open(const char *path);
void sink_close(struct sink *sink);
void sink_flush(struct sink *sink);
void sink_write(struct sink *sink, const void *data, size_t size);
void sink_printf(struct sink *sink, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Only for a regular file that was empty and is not being appended to. */
void sink_overwrite_start(struct sink *sink, const void *data, size_t size);

static inline char *sink_reserve(struct sink *sink)
{
	if (sink->used > SINK_SIZE - SINK_LINE)
		sink_flush(sink);
	return sink->data + sink->used;
}

static inline void sink_commit(struct sink *sink, const char *end)
{
	sink->used = end - sink->data;
}

/* Takes the text up to @end, or as much as fits. */
void word_set(struct word *word, const char *text, const char *end);
/* A word for each value of a byte: @absent for 0. */
void words_init(struct word words[G_MAXUINT8 + 1], namer names, const char *absent);

/* The decimal ones work once a sink has been opened. */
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
