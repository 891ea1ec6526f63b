/* SPDX-License-Identifier: GPL-2.0 */
/* The generic netlink family. */
#ifndef ADDRTRACE_NETLINK_H
#define ADDRTRACE_NETLINK_H

#include <linux/addrtrace.h>

int at_netlink_family_init(void);
void at_netlink_family_exit(void);
void at_netlink_notify(enum addrtrace_session_state state, enum addrtrace_end end);

#endif
