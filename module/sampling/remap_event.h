/* SPDX-License-Identifier: GPL-2.0 */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM addrtrace

#if !defined(ADDRTRACE_REMAP_EVENT_H) || defined(TRACE_HEADER_MULTI_READ)
#define ADDRTRACE_REMAP_EVENT_H

#include <linux/tracepoint.h>

#include "shared/remap-actions.h"

/* clang-format off */
TRACE_EVENT(addrtrace_remap,
	TP_PROTO(enum remap_action action, u64 start, u64 length),
	TP_ARGS(action, start, length),
	TP_STRUCT__entry(
		__field(u64, action)
		__field(u64, start)
		__field(u64, length)
	),
	TP_fast_assign(
		__entry->action = action;
		__entry->start = start;
		__entry->length = length;
	),
	TP_printk("action=%llu start=%#llx length=%#llx",
		  __entry->action, __entry->start, __entry->length)
);
/* clang-format on */

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH sampling
#undef TRACE_INCLUDE_FILE
#define TRACE_INCLUDE_FILE remap_event
#include <trace/define_trace.h>
