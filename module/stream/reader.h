/* SPDX-License-Identifier: GPL-2.0 */
/* /dev/addrtrace/cpuN. The uapi header says how it behaves. */
#ifndef ADDRTRACE_READER_H
#define ADDRTRACE_READER_H

#include <linux/fs.h>

extern const struct file_operations at_reader_operations;

#endif
