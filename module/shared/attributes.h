/* SPDX-License-Identifier: GPL-2.0 */
/* Netlink attributes as the fields of the uapi structures, for the module and the library alike. */
#ifndef ADDRTRACE_ATTRIBUTES_H
#define ADDRTRACE_ATTRIBUTES_H

#include <linux/addrtrace.h>

/* Where an attribute lives in a uapi structure. Each list ends with a zero attribute. */
struct field {
	__u16 attribute;
	__u16 offset;
	__u16 size;
};

#define FIELD(type, attribute, ...)                                                       \
	{                                                                                 \
		ADDRTRACE_ATTR_##attribute, __builtin_offsetof(struct type, __VA_ARGS__), \
			sizeof(((struct type *)0)->__VA_ARGS__)                           \
	}

static const struct field config_fields[] = { FIELD(addrtrace_config, EVENT, event),
					      FIELD(addrtrace_config, RAW_EVENT, raw_event),
					      FIELD(addrtrace_config, PERIOD, period),
					      FIELD(addrtrace_config, MIN_LATENCY, min_latency),
					      FIELD(addrtrace_config, TARGET, target),
					      FIELD(addrtrace_config, TARGET_ID, target_id),
					      FIELD(addrtrace_config, FLAGS, flags),
					      FIELD(addrtrace_config, MAX_OVERHEAD, max_overhead),
					      FIELD(addrtrace_config, BUFFER_SIZE, buffer_size),
					      FIELD(addrtrace_config, RANGE_FROM, range_from),
					      FIELD(addrtrace_config, RANGE_TO, range_to),
					      FIELD(addrtrace_config, CPUS, cpus),
					      {} };

static const struct field status_fields[] = { FIELD(addrtrace_status, STATE, state),
					      FIELD(addrtrace_status, END, end),
					      FIELD(addrtrace_status, START_TIME, start_time),
					      {} };

static const struct field cpu_fields[] = { FIELD(addrtrace_cpu_status, CPU, cpu),
					   FIELD(addrtrace_cpu_status, HALTED, halted),
					   FIELD(addrtrace_cpu_status, PERIOD, period),
					   FIELD(addrtrace_cpu_status, THROTTLED_NS, throttled_ns),
					   FIELD(addrtrace_cpu_status, UNREAD, unread),
					   FIELD(addrtrace_cpu_status, TAKEN, books.taken),
					   FIELD(addrtrace_cpu_status, WRITTEN, books.written),
					   FIELD(addrtrace_cpu_status, FILTERED, books.filtered),
					   FIELD(addrtrace_cpu_status, INVALID, books.invalid),
					   FIELD(addrtrace_cpu_status, LOST, books.lost),
					   {} };

#endif
