/* SPDX-License-Identifier: GPL-2.0 */
/* The nodes under /dev/addrtrace. */
#ifndef ADDRTRACE_DEVICE_H
#define ADDRTRACE_DEVICE_H

#include <linux/cpumask.h>

int at_device_nodes_init(void);
void at_device_nodes_exit(void);
const struct cpumask *at_device_cpus(void);

#endif
