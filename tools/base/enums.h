/* SPDX-License-Identifier: GPL-2.0 */
/* Helpers for the functions of <addrtrace/enums.h>, and for others of their shape. */
#ifndef ADDRTRACE_BASE_ENUMS_H
#define ADDRTRACE_BASE_ENUMS_H

#include <addrtrace/enums.h>

#define OP_MASK (ADDRTRACE_SAMPLE_LOAD | ADDRTRACE_SAMPLE_STORE)

typedef const char *namer(unsigned int value);

/* Never NULL: for a value from a file, which may be one that this version has no word for. */
const char *name_of(namer *names, unsigned int value);
/* The names of the bits that are set, or "". Free the result with g_free(). */
char *names_of_bits(namer *names, unsigned int bits, const char *separator);

#endif
