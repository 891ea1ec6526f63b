/* SPDX-License-Identifier: GPL-2.0 */
/* What surrounds the records of a perf.data: the header, the event and the machine's features. */
#ifndef ADDRTRACE_PERF_HEADER_H
#define ADDRTRACE_PERF_HEADER_H

#include <linux/perf_event.h>

#include "output/export/export.h"

/* Detail samples have an event of their own, so that perf does not add them to the others. */
#define PERF_EVENT_ID  1
#define PERF_DETAIL_ID 2
#define PERF_SAMPLE_FIELDS                                                              \
	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | \
	 PERF_SAMPLE_ADDR | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD | PERF_SAMPLE_WEIGHT | \
	 PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_DATA_PAGE_SIZE)

/* Record types of the perf tool's own, which the kernel's header lacks. */
#define PERF_RECORD_HEADER_ATTR	   64
#define PERF_RECORD_FINISHED_ROUND 68
#define PERF_RECORD_EVENT_UPDATE   78

/* Is there an event for PERF_DETAIL_ID? */
bool perf_has_detail(const struct input *input);
/* A file that can be rewound gets perf's file layout, anything else its pipe layout. */
bool perf_is_seekable(const struct sink *sink);
void perf_begin(const struct exporter *export, bool seekable);
void perf_finish_file(const struct exporter *export);

#endif
