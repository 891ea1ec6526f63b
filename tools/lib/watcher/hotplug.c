// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <glib.h>
#include <linux/netlink.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/clocks.h"
#include "lib/watcher/hotplug.h"

#define KERNEL_UEVENTS 1
#define ONLINE_UEVENT  "online@/devices/system/cpu/cpu"
#define SHORTEST_SLEEP ((__s64)NS_PER_MS)

/* Being preempted between the two readings can only make this too small. */
static __s64 time_asleep(void)
{
	__u64 with_sleep = clock_ns(CLOCK_BOOTTIME);

	return with_sleep - clock_ns(CLOCK_MONOTONIC);
}

int hotplug_open(struct hotplug *hotplug)
{
	struct sockaddr_nl address = { .nl_family = AF_NETLINK, .nl_groups = KERNEL_UEVENTS };

	hotplug->slept_ns = time_asleep();
	hotplug->fd = socket(AF_NETLINK, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC,
			     NETLINK_KOBJECT_UEVENT);
	if (hotplug->fd < 0 || bind(hotplug->fd, (struct sockaddr *)&address, sizeof(address)))
		return -errno;
	return 0;
}

void hotplug_returned(struct hotplug *hotplug, struct cpus *cpus)
{
	__s64 slept_ns = time_asleep();
	/* Suspending takes CPUs down and up without a uevent. */
	bool all = slept_ns > hotplug->slept_ns + SHORTEST_SLEEP;
	char heading[sizeof(ONLINE_UEVENT) + 16] = "";

	hotplug->slept_ns = MAX(hotplug->slept_ns, slept_ns);
	*cpus = (struct cpus){};
	for (;;) {
		if (recv(hotplug->fd, heading, sizeof(heading) - 1, 0) >= 0) {
			if (g_str_has_prefix(heading, ONLINE_UEVENT))
				cpus_parse(cpus, heading + strlen(ONLINE_UEVENT));
		} else if (errno == ENOBUFS) {
			all = true;
		} else {
			break;
		}
	}
	if (all)
		cpus_online(cpus);
}

void hotplug_close(struct hotplug *hotplug)
{
	if (hotplug->fd >= 0)
		close(hotplug->fd);
}
