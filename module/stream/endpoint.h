/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The state behind /dev/addrtrace/cpuN. It binds the file's one reader to the CPU's stream, whether
 * the file is opened before or after the session starts.
 */
#ifndef ADDRTRACE_ENDPOINT_H
#define ADDRTRACE_ENDPOINT_H

#include "stream/stream.h"

struct endpoint {
	wait_queue_head_t wait;
	struct stream *offered; /* the session's */
	struct stream *bound; /* the reader's: set once while the endpoint is open */
	bool is_open;
};

void at_endpoints_init(void);
struct endpoint *at_endpoint_of(unsigned int cpu);

/* The session's side. It keeps a stream alive until it has withdrawn it. */
void at_endpoint_offer(struct endpoint *endpoint, struct stream *stream);
void at_endpoints_set_running(bool running);
void at_endpoints_withdraw(void);

/* The reader's side. */
int at_endpoint_open(struct endpoint *endpoint);
void at_endpoint_close(struct endpoint *endpoint, bool has_read_all);

/* NULL until there is a session, and an ERR_PTR() if that leaves this CPU out. */
static inline struct stream *at_endpoint_stream(const struct endpoint *endpoint)
{
	/* Pairs with bind_stream(). */
	return smp_load_acquire(&endpoint->bound);
}

#endif
