/* SPDX-License-Identifier: GPL-2.0 */
/* Where a dump, an export or a picture goes; "-" is standard output. These die on failure. */
#ifndef ADDRTRACE_RESULTS_H
#define ADDRTRACE_RESULTS_H

#include "output/sink.h"

/* Refuses a file that could not be written, before the work for it is done. Changes nothing. */
void results_check(const char *path);
/* Refuses a file that is one of the traces which the operands name. */
void results_protect_traces(const char *path, int argc, char **argv);
/* A file is emptied, and made private to its owner. */
struct sink *results_open(const char *path);
void results_close(struct sink *sink, const char *path);

#endif
