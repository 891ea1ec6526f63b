// SPDX-License-Identifier: GPL-2.0
#include <glib.h>

#include <addrtrace/records.h>

#include "base/books.h"
#include "record/quota.h"

struct span {
	unsigned int cpu;
	size_t count;
};

struct quota {
	__u64 left;
	GArray *records;
	GArray *spans;
	__u64 dropped[ADDRTRACE_MAX_CPUS];
};

/* Samples pass if they are earlier than @time, and so do the first @ties at that time. */
struct cut {
	__u64 time;
	__u64 ties;
};

struct quota *quota_new(__u64 samples)
{
	struct quota *quota = g_new0(struct quota, 1);

	quota->left = samples;
	quota->records = g_array_new(FALSE, FALSE, sizeof(union addrtrace_record));
	quota->spans = g_array_new(FALSE, FALSE, sizeof(struct span));
	return quota;
}

void quota_free(struct quota *quota)
{
	g_array_unref(quota->records);
	g_array_unref(quota->spans);
	g_free(quota);
}

bool quota_is_spent(const struct quota *quota)
{
	return !quota->left;
}

int quota_hold(void *context, unsigned int cpu, const union addrtrace_record *records, size_t count)
{
	struct span span = { cpu, count };
	struct quota *quota = context;

	g_array_append_val(quota->spans, span);
	g_array_append_vals(quota->records, records, count);
	return 0;
}

static int by_value(const void *a, const void *b)
{
	const __u64 *left = a, *right = b;

	return (*left > *right) - (*left < *right);
}

static struct cut find_cut(const struct quota *quota)
{
	const union addrtrace_record *records = (void *)quota->records->data;
	struct cut cut = { quota->left ? G_MAXUINT64 : 0 };
	size_t count = 0;
	__u64 *times;

	if (!quota->left || quota->records->len <= quota->left)
		return cut;
	times = g_new(__u64, quota->records->len);
	for (guint i = 0; i < quota->records->len; i++) {
		if (records[i].type == ADDRTRACE_RECORD_SAMPLE)
			times[count++] = records[i].sample.time;
	}
	if (count > quota->left) {
		qsort(times, count, sizeof(*times), by_value);
		cut.time = times[quota->left - 1];
		for (size_t i = 0; i < quota->left; i++)
			cut.ties += times[i] == cut.time;
	}
	g_free(times);
	return cut;
}

static bool passes(struct quota *quota, struct cut *cut, unsigned int cpu,
		   union addrtrace_record *record)
{
	switch (record->type) {
	case ADDRTRACE_RECORD_SAMPLE:
		if (record->sample.time == cut->time && cut->ties) {
			cut->ties--;
		} else if (record->sample.time >= cut->time) {
			quota->dropped[cpu]++;
			return false;
		}
		quota->left--;
		return true;
	case ADDRTRACE_RECORD_TOTALS:
		books_filter(&record->totals.books, quota->dropped[cpu]);
		return true;
	default:
		/* After one sample of a CPU is dropped, so are all its later ones. */
		return !addrtrace_is_attachment(record) || !quota->dropped[cpu];
	}
}

int quota_release(struct quota *quota, addrtrace_consumer *consume, void *context)
{
	union addrtrace_record *records = (void *)quota->records->data;
	struct cut cut = find_cut(quota);
	int err = 0;

	for (guint i = 0; i < quota->spans->len && !err; i++) {
		const struct span *span = &g_array_index(quota->spans, struct span, i);
		size_t kept = 0;

		for (size_t at = 0; at < span->count; at++) {
			if (passes(quota, &cut, span->cpu, &records[at]))
				records[kept++] = records[at];
		}
		if (kept)
			err = consume(context, span->cpu, records, kept);
		records += span->count;
	}
	g_array_set_size(quota->records, 0);
	g_array_set_size(quota->spans, 0);
	return err;
}
