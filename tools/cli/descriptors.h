/* SPDX-License-Identifier: GPL-2.0 */
/* A recording has every CPU's stream open, and a report every binary that the trace names. */
#ifndef ADDRTRACE_DESCRIPTORS_H
#define ADDRTRACE_DESCRIPTORS_H

void descriptors_raise_limit(void);
/* Back to what the tool was started with, for the user's command. */
void descriptors_restore_limit(void);

#endif
