/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ADDRTRACE_DESCRIPTORS_H
#define ADDRTRACE_DESCRIPTORS_H

#include <sys/resource.h>

/* A recording has every CPU's stream open, and a report every binary that the trace names. */
void descriptors_raise_limit(void);
/* What the tool was started with, for the user's command. */
struct rlimit descriptors_inherited_limit(void);
/* If standard error is closed, a trace must not take its number, and with it the messages. */
void descriptors_reserve_standard(void);

#endif
