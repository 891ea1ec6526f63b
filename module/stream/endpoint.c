// SPDX-License-Identifier: GPL-2.0
#include <linux/mutex.h>
#include <linux/percpu.h>

#include "stream/endpoint.h"

static DEFINE_PER_CPU(struct endpoint, endpoints);
static DEFINE_MUTEX(endpoints_lock);
static bool session_is_running;

struct endpoint *at_endpoint_of(unsigned int cpu)
{
	return &per_cpu(endpoints, cpu);
}

void __init at_endpoints_init(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		init_waitqueue_head(&at_endpoint_of(cpu)->wait);
}

static void bind_stream(struct endpoint *endpoint)
{
	if (!endpoint->is_open || endpoint->bound || !(endpoint->offered || session_is_running))
		return;
	if (endpoint->offered)
		kref_get(&endpoint->offered->users);
	/* Pairs with at_endpoint_stream(). */
	smp_store_release(&endpoint->bound, endpoint->offered ?: ERR_PTR(-ENODATA));
	wake_up_interruptible(&endpoint->wait);
}

void at_endpoint_offer(struct endpoint *endpoint, struct stream *stream)
{
	mutex_lock(&endpoints_lock);
	endpoint->offered = stream;
	mutex_unlock(&endpoints_lock);
}

/* A session calls this after it has offered all of its streams, and again when it ends. */
void at_endpoints_set_running(bool running)
{
	unsigned int cpu;

	mutex_lock(&endpoints_lock);
	session_is_running = running;
	for_each_possible_cpu(cpu)
		bind_stream(at_endpoint_of(cpu));
	mutex_unlock(&endpoints_lock);
}

void at_endpoints_withdraw(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		at_endpoint_offer(at_endpoint_of(cpu), NULL);
}

int at_endpoint_open(struct endpoint *endpoint)
{
	bool was_open;

	mutex_lock(&endpoints_lock);
	was_open = endpoint->is_open;
	endpoint->is_open = true;
	if (!was_open)
		bind_stream(endpoint);
	mutex_unlock(&endpoints_lock);
	return was_open ? -EBUSY : 0;
}

void at_endpoint_close(struct endpoint *endpoint, bool has_read_all)
{
	struct stream *stream;

	mutex_lock(&endpoints_lock);
	stream = endpoint->bound;
	endpoint->bound = NULL;
	endpoint->is_open = false;
	/* Nothing is left of this stream, so the next reader waits for the next session. */
	if (has_read_all && endpoint->offered == stream)
		endpoint->offered = NULL;
	mutex_unlock(&endpoints_lock);
	if (!IS_ERR_OR_NULL(stream))
		at_stream_put(stream);
}
