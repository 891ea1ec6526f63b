/* SPDX-License-Identifier: GPL-2.0 */
/* /dev/addrtrace/control */
#ifndef ADDRTRACE_IOCTL_H
#define ADDRTRACE_IOCTL_H

#include <linux/fs.h>

extern const struct file_operations at_ioctl_operations;

#endif
