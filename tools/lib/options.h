/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ADDRTRACE_OPTIONS_H
#define ADDRTRACE_OPTIONS_H

#include <stddef.h>

#include <addrtrace/error.h>

/*
 * Copies a caller's struct into the library's version of it. Members
 * that the caller does not know become zero. Those that the library does not know must be zero.
 */
int options_copy(void *ours, size_t our_size, const void *theirs, size_t their_size,
		 struct addrtrace_error *error);

#endif
