/* SPDX-License-Identifier: GPL-2.0 */
/* Recording needs an ELF file's build id, and must build without libelf. */
#ifndef ADDRTRACE_BUILD_ID_H
#define ADDRTRACE_BUILD_ID_H

#include <addrtrace/trace.h>

/* @fd may hold anything. Returns the size of its GNU build id, or 0 if it has none that fits. */
size_t build_id_read(int fd, __u8 id[ADDRTRACE_BUILD_ID_SIZE]);
/* Likewise, for a file that holds only notes, as /sys has for the kernel and its modules. */
size_t build_id_in_notes(int fd, __u8 id[ADDRTRACE_BUILD_ID_SIZE]);

#endif
