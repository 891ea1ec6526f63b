/* SPDX-License-Identifier: GPL-2.0 */
/* Tells the brackets of a C++ or Rust name from the operators that look like them. */
#ifndef ADDRTRACE_BRACKETS_H
#define ADDRTRACE_BRACKETS_H

#include <glib.h>
#include <stdbool.h>

/* Brackets that lie deeper than this count as plain text, which bounds the work on any name. */
#define MAX_BRACKET_DEPTH 32

static inline bool is_word_character(char c)
{
	return g_ascii_isalnum(c) || c == '_' || c & 0x80;
}

/* The length of the word, the name of an operator, the "->" or the single character at @text. */
size_t token_length(const char *text);

/*
 * For each byte of @name that opens a bracket, the distance to the one that closes it; else 0.
 * Free the result with g_free().
 */
unsigned int *brackets_match(const char *name);

#endif
