// SPDX-License-Identifier: GPL-2.0
#include <linux/mutex.h>
#include <linux/percpu.h>

#include "stream/port.h"

static DEFINE_PER_CPU(struct port, ports);
static DEFINE_MUTEX(ports_lock);
static bool session_is_running;

struct port *port_of(unsigned int cpu)
{
	return &per_cpu(ports, cpu);
}

void __init ports_init(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		init_waitqueue_head(&port_of(cpu)->wait);
}

static void join(struct port *port)
{
	if (!port->is_open || port->joined || !(port->offered || session_is_running))
		return;
	if (port->offered)
		kref_get(&port->offered->users);
	/* Pairs with port_stream(). */
	smp_store_release(&port->joined, port->offered ?: ERR_PTR(-ENODATA));
	wake_up_interruptible(&port->wait);
}

void port_offer(struct port *port, struct stream *stream)
{
	mutex_lock(&ports_lock);
	port->offered = stream;
	mutex_unlock(&ports_lock);
}

/* After all of a session's offers. */
void ports_set_running(bool running)
{
	unsigned int cpu;

	mutex_lock(&ports_lock);
	session_is_running = running;
	for_each_possible_cpu(cpu)
		join(port_of(cpu));
	mutex_unlock(&ports_lock);
}

void ports_withdraw(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		port_offer(port_of(cpu), NULL);
}

int port_open(struct port *port)
{
	bool was_open;

	mutex_lock(&ports_lock);
	was_open = port->is_open;
	port->is_open = true;
	if (!was_open)
		join(port);
	mutex_unlock(&ports_lock);
	return was_open ? -EBUSY : 0;
}

void port_close(struct port *port, bool has_read_all)
{
	struct stream *stream;

	mutex_lock(&ports_lock);
	stream = port->joined;
	port->joined = NULL;
	port->is_open = false;
	/* The next reader is for the next session. */
	if (has_read_all && port->offered == stream)
		port->offered = NULL;
	mutex_unlock(&ports_lock);
	if (!IS_ERR_OR_NULL(stream))
		stream_put(stream);
}
