/* SPDX-License-Identifier: GPL-2.0 */
/* Where a CPU's stream and its one reader meet, whichever comes first. */
#ifndef ADDRTRACE_PORT_H
#define ADDRTRACE_PORT_H

#include "stream/stream.h"

struct port {
	wait_queue_head_t wait;
	struct stream *offered; /* the session's */
	struct stream *joined; /* the reader's: set once while the port is open */
	bool is_open;
};

void ports_init(void);
struct port *port_of(unsigned int cpu);

/* The session's side. It keeps a stream alive until it has withdrawn it. */
void port_offer(struct port *port, struct stream *stream);
void ports_set_running(bool running);
void ports_withdraw(void);

/* The reader's side. */
int port_open(struct port *port);
void port_close(struct port *port, bool has_read_all);

/* NULL until there is a session, and an ERR_PTR() if that leaves this CPU out. */
static inline struct stream *port_stream(const struct port *port)
{
	/* Pairs with join(). */
	return smp_load_acquire(&port->joined);
}

#endif
