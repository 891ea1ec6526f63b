/* SPDX-License-Identifier: GPL-2.0 */
/* What a trace says about the machine that recorded it. */
#ifndef ADDRTRACE_MACHINE_H
#define ADDRTRACE_MACHINE_H

#include <time.h>

#include "trace.h"

#define NS_PER_MS     1000000ULL
#define NS_PER_SECOND 1000000000ULL

__u64 clock_ns(clockid_t clock);
/* For poll(): the milliseconds until CLOCK_MONOTONIC reads @deadline, or 0 if it has. */
int ms_until(__u64 deadline);
void clocks_read(struct addrtrace_clocks *clocks);

/* Gathers addresses only as far as @config asks for them. */
void machine_read(struct addrtrace_machine *machine, const struct addrtrace_config *config);
void machine_release(struct addrtrace_machine *machine);

/* A small file's text without outer blanks, or "". Free the result with g_free(). */
char *file_text(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
