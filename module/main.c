// SPDX-License-Identifier: GPL-2.0
/*
 * addrtrace: sampled data addresses from AMD IBS and Intel PEBS.
 *
 * Loading touches no hardware and succeeds on any x86-64 processor, so that the module can say
 * why one cannot sample.
 */
#include <linux/module.h>

#include "control/device.h"
#include "control/netlink.h"
#include "control/power.h"
#include "control/session.h"
#include "stream/port.h"

static int __init addrtrace_init(void)
{
	int error;

	ports_init();
	error = power_init();
	if (error)
		return error;
	error = netlink_family_init();
	if (error)
		goto exit_power;
	error = device_nodes_init();
	if (error)
		goto exit_netlink;
	return 0;

exit_netlink:
	session_shut_down();
	netlink_family_exit();
exit_power:
	power_exit();
	return error;
}

static void __exit addrtrace_exit(void)
{
	/* An open file would have kept us loaded, but a session begun by netlink does not. */
	device_nodes_exit();
	session_shut_down();
	netlink_family_exit();
	power_exit();
}

module_init(addrtrace_init);
module_exit(addrtrace_exit);

MODULE_DESCRIPTION("Sampled data addresses from AMD IBS and Intel PEBS");
MODULE_LICENSE("GPL");
