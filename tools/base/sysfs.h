/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's small text files, in /sys and /proc. */
#ifndef ADDRTRACE_SYSFS_H
#define ADDRTRACE_SYSFS_H

#define SYSFS_CPUS	   "/sys/devices/system/cpu"
#define SYSFS_NODES	   "/sys/devices/system/node"
#define SYSFS_MODULE	   "/sys/module/addrtrace"
#define SYSFS_CLOCKSOURCE  "/sys/devices/system/clocksource/clocksource0/current_clocksource"
#define SYSFS_CLOCKSOURCES "/sys/devices/system/clocksource/clocksource0/available_clocksource"

/* Without outer blanks, or "" if it cannot be read. Free the result with g_free(). */
char *file_text(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
