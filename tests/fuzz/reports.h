/* SPDX-License-Identifier: GPL-2.0 */
/* Reports of the trace at a path. Its binaries are looked for only under ./root. */
#ifndef FUZZ_REPORTS_H
#define FUZZ_REPORTS_H

#include <stdbool.h>

/* Aborts unless it is the same on one thread and on two. @choice picks the key and the form. */
void check_report(const char *path, unsigned int choice);
/* Whether it can be reported on, and has a sample that counts. */
bool has_weight(const char *path);

#endif
