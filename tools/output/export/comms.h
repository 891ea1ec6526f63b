/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Each thread's name as an export moves through time, escaped once and ready to be copied. The
 * reports' replay, symbols/tasks.h, would hold all of the sideband and every mapping in memory.
 */
#ifndef ADDRTRACE_COMMS_H
#define ADDRTRACE_COMMS_H

#include <glib.h>

#include <addrtrace/trace.h>

/* Longer than any that Linux gives, and short enough to fit a line however it is escaped. */
#define MAX_COMM 64

/* Returns text to be freed with g_free(). */
typedef char *comm_escaper(const char *name);

struct comms;

struct comms *comms_new(struct addrtrace_trace *trace, comm_escaper *escape);
void comms_free(struct comms *comms);
/* NULL if it is not known. It takes the trace's sideband, so samples must come in time order. */
const GString *comm_of(struct comms *comms, __u32 cpu, const struct addrtrace_sample *sample);

#endif
