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
#include "stream/endpoint.h"

static int __init addrtrace_init(void)
{
	int error;

	at_endpoints_init();
	error = at_power_init();
	if (error)
		return error;
	error = at_netlink_family_init();
	if (error)
		goto exit_power;
	error = at_device_nodes_init();
	if (error)
		goto exit_netlink;
	return 0;

exit_netlink:
	at_session_shut_down();
	at_netlink_family_exit();
exit_power:
	at_power_exit();
	return error;
}

static void __exit addrtrace_exit(void)
{
	/* An open file would have kept us loaded, but a session begun by netlink does not. */
	at_device_nodes_exit();
	at_session_shut_down();
	at_netlink_family_exit();
	at_power_exit();
}

module_init(addrtrace_init);
module_exit(addrtrace_exit);

MODULE_DESCRIPTION("Sampled data addresses from AMD IBS and Intel PEBS");
MODULE_LICENSE("GPL");
