/* SPDX-License-Identifier: GPL-2.0 */
/* Holds one CPU's stream to what the uapi header promises. Needs nothing but that header. */
#ifndef TESTS_AUDIT_H
#define TESTS_AUDIT_H

#include <linux/addrtrace.h>
#include <stdbool.h>
#include <string.h>

#include "base/books.h"

#define KERNEL_HALF 0xffff800000000000ULL

struct audit {
	const char *fault; /* the first */
	struct addrtrace_start start;
	struct addrtrace_state state;
	struct addrtrace_books books;
	__u8 last_type;
	__u64 time;
	__u64 samples;
	__u64 lost;
	__u64 kernel_words;
};

/* Looks at every word, whatever the record says that it is. */
static inline unsigned int count_kernel_words(const void *bytes, size_t size)
{
	unsigned int count = 0;
	__u64 word;

	for (size_t at = 0; at < size; at += sizeof(word)) {
		memcpy(&word, bytes + at, sizeof(word));
		count += word >= KERNEL_HALF;
	}
	return count;
}

static inline const char *audit_order(const struct audit *audit, __u8 type)
{
	bool ended = audit->state.halted & ADDRTRACE_HALTED_ENDED;
	bool owes_raw = audit->last_type == ADDRTRACE_RECORD_SAMPLE &&
			(audit->start.flags & ADDRTRACE_FLAG_RAW);

	if (type < ADDRTRACE_RECORD_START || type > ADDRTRACE_RECORD_WEIGHT)
		return "a record of no known type";
	if (type == ADDRTRACE_RECORD_START ? audit->last_type : !audit->last_type)
		return "START is not the first record, or not the only one";
	if (type == ADDRTRACE_RECORD_RANGE && audit->last_type != ADDRTRACE_RECORD_START)
		return "RANGE does not follow START";
	if (type == ADDRTRACE_RECORD_RAW ? !owes_raw : owes_raw)
		return "a sample and its RAW record are apart";
	if ((type == ADDRTRACE_RECORD_TOTALS ? !ended : ended) ||
	    audit->last_type == ADDRTRACE_RECORD_TOTALS)
		return "the stream does not close with STATE and TOTALS";
	return NULL;
}

static inline const char *audit_content(struct audit *audit, const union addrtrace_record *record)
{
	if (record->type == ADDRTRACE_RECORD_TOTALS) {
		audit->books = record->totals.books;
		return books_balance(&audit->books) ? NULL : "the books do not balance";
	}
	if (record->sample.time < audit->time)
		return "time runs backwards";
	audit->time = record->sample.time;
	if (record->type == ADDRTRACE_RECORD_START)
		audit->start = record->start;
	if (record->type == ADDRTRACE_RECORD_STATE)
		audit->state = record->state;
	if (record->type == ADDRTRACE_RECORD_LOST)
		audit->lost += record->lost.count;
	if (record->type != ADDRTRACE_RECORD_SAMPLE)
		return NULL;
	audit->samples++;
	return audit->state.halted ? "a sample while the CPU is said to be halted" : NULL;
}

static inline void audit_record(struct audit *audit, const union addrtrace_record *record)
{
	const char *misplaced = audit_order(audit, record->type);
	const char *wrong = audit_content(audit, record);

	audit->fault = audit->fault ?: misplaced ?: wrong;
	audit->last_type = record->type;
	audit->kernel_words += count_kernel_words(record, sizeof(*record));
}

/* Returns what is wrong with a stream that one reader has read from end to end, or NULL. */
static inline const char *audit_verdict(const struct audit *audit)
{
	if (audit->fault)
		return audit->fault;
	if (audit->last_type != ADDRTRACE_RECORD_TOTALS)
		return "the stream has no TOTALS";
	if (audit->samples != audit->books.written || audit->lost != audit->books.lost)
		return "the books disagree with the records";
	return NULL;
}

#endif
