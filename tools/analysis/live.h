/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A live session as a source. It holds copies of what it is given until the next driver_run(), and
 * takes nothing while that runs. Give it the streams' START records before driver_init(), and the
 * sideband up to a sample's time before the run that reads the sample.
 */
#ifndef ADDRTRACE_LIVE_H
#define ADDRTRACE_LIVE_H

#include "analysis/source.h"

struct live;

extern const struct source_type live_source;

/* @machine may be NULL, and must outlast it. */
struct live *live_new(const struct addrtrace_machine *machine);
void live_free(struct live *live);
/* Of all that it has been given. */
const struct addrtrace_summary *live_summary(const struct live *live);

/* An addrtrace_consumer. */
int live_add_records(void *live, unsigned int cpu, const union addrtrace_record *records,
		     size_t count);
void live_add_sideband(struct live *live, const struct addrtrace_sideband *entry);

#endif
