/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ADDRTRACE_EVENTS_H
#define ADDRTRACE_EVENTS_H

#include "cli/parse.h"

/* What addrtrace_config.event holds before the first call of parse_event(). */
#define EVENT_NOT_CHOSEN G_MAXUINT32

/* Sets event, and perhaps raw_event or min_latency, in a struct addrtrace_config. */
value_parser parse_event;
/* The events that have a name on every processor. */
choice_lister portable_event_name;

#endif
