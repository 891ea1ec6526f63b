/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Puts the symbols of the kernel and its modules into a trace. The whole table would add megabytes,
 * and disclose where everything is, so a trace gets only those that a sample fell in.
 */
#ifndef ADDRTRACE_RECORD_KERNEL_H
#define ADDRTRACE_RECORD_KERNEL_H

#include <addrtrace/writer.h>

struct kernel_names;

/*
 * Call it before any record is written. @text is the address of _text, or 0 if that is hidden, and
 * @time the start of the session.
 */
struct kernel_names *kernel_names_new(struct addrtrace_writer *writer, __u64 text, __u64 time);
/* Call it after the last record. It frees @names. */
int kernel_names_finish(struct kernel_names *names, struct addrtrace_error *error);

#endif
