/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A table of pages or cache lines can outgrow every cache. This scans a few samples ahead, so that
 * each one's slot is being fetched while the earlier ones are counted.
 */
#ifndef ADDRTRACE_QUEUE_H
#define ADDRTRACE_QUEUE_H

#include "scan.h"
#include "table.h"

#define QUEUE_LENGTH 16

struct queued {
	struct key key;
	struct access access;
	struct addrtrace_sample sample; /* its batch may be gone by the time it is counted */
	struct mapping *mapping; /* likewise its mapping; only if the queue's keyer sets it */
};

/* Sets the key from the access. A sample whose key has no owner is left out. */
typedef void keyer(struct queued *queued, const struct scan *scan, const void *context);

/* Set the first three members and zero the rest. */
struct queue {
	struct scan *scan;
	const struct table *table;
	const void *context;
	size_t head;
	size_t tail;
	bool ended;
	struct queued slots[QUEUE_LENGTH];
};

/* Takes the place of scan_next(). The result lasts until the next call, and is NULL at the end. */
static inline __attribute__((always_inline)) struct queued *queue_next(struct queue *queue,
								       keyer *set_key)
{
	while (queue->tail - queue->head < QUEUE_LENGTH && !queue->ended) {
		struct queued *last = &queue->slots[queue->tail % QUEUE_LENGTH];

		queue->ended = !scan_next(queue->scan, &last->access);
		if (queue->ended)
			break;
		set_key(last, queue->scan, queue->context);
		last->sample = *last->access.sample;
		last->access.sample = &last->sample;
		table_prefetch(queue->table, &last->key);
		queue->tail += !!last->key.owner;
	}
	return queue->head == queue->tail ? NULL : &queue->slots[queue->head++ % QUEUE_LENGTH];
}

#endif
