/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A stream has three kinds of record: samples, attachments and notes. An attachment, such as RAW,
 * says more about a sample. It comes straight after that sample or its other attachments, and
 * whatever keeps, drops or moves the sample does the same to it. A note stands alone.
 */
#ifndef ADDRTRACE_RECORDS_H
#define ADDRTRACE_RECORDS_H

#include <linux/addrtrace.h>
#include <stdbool.h>
#include <stddef.h>

/* Of one sample. */
#define ADDRTRACE_MAX_ATTACHMENTS 63

static inline bool addrtrace_is_attachment(const union addrtrace_record *record)
{
	return record->type == ADDRTRACE_RECORD_RAW;
}

static inline bool addrtrace_is_note(const union addrtrace_record *record)
{
	return record->type != ADDRTRACE_RECORD_SAMPLE && !addrtrace_is_attachment(record);
}

/* Gets the notes of each CPU in the order of its stream. */
typedef void addrtrace_note_handler(void *context, __u32 cpu, const union addrtrace_record *note);

/* How many attachments follow @sample in an array of one CPU's records that stops at @end. */
static inline size_t addrtrace_nr_attachments(const union addrtrace_record *sample,
					      const union addrtrace_record *end)
{
	const union addrtrace_record *next = sample + 1;

	while (next < end && addrtrace_is_attachment(next))
		next++;
	return (size_t)(next - sample) - 1;
}

#endif
