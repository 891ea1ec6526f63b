/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A library function that can fail returns 0 or a negative errno, and takes as its last argument
 * a struct addrtrace_error, or NULL, in which it says why. It prints nothing.
 */
#ifndef ADDRTRACE_ERROR_H
#define ADDRTRACE_ERROR_H

#define ADDRTRACE_ERROR_SIZE 1024

struct addrtrace_error {
	int code; /* a positive errno */
	unsigned int attribute; /* enum addrtrace_attr: the setting at fault, or 0 */
	char message[ADDRTRACE_ERROR_SIZE]; /* cause and remedy, without a final full stop */
};

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Fills in @error and returns -@code. In @format, %m stands for the text of @code. */
int addrtrace_fail(struct addrtrace_error *error, int code, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
