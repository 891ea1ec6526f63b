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

/* Types from 128 on are the recorder's. The module never writes them. */
#define ADDRTRACE_RECORD_BLOCK 128

/*
 * Under "record --heap": the heap block that held the sample's address at the sample's time. It is
 * the sample's first attachment. A sample without one was in no block, or in a process whose
 * allocations were not logged.
 */
struct addrtrace_block {
	__u8 type;
	__u8 reserved[7];
	__u64 time; /* the sample's */
	__u64 site; /* where it was allocated, from 1; 0 if there may or may not be a block */
	__u64 start;
	__u64 size; /* as the program asked for it */
	__u64 reserved2;
} __attribute__((may_alias));

static inline bool addrtrace_is_attachment(const union addrtrace_record *record)
{
	return record->type == ADDRTRACE_RECORD_RAW || record->type == ADDRTRACE_RECORD_BLOCK;
}

/* The block of @sample, in an array of one CPU's records that stops at @end; or NULL. */
static inline const struct addrtrace_block *addrtrace_block_of(const union addrtrace_record *sample,
							       const union addrtrace_record *end)
{
	return sample + 1 < end && sample[1].type == ADDRTRACE_RECORD_BLOCK ?
		       (const struct addrtrace_block *)(sample + 1) :
		       NULL;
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
