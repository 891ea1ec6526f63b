/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ADDRTRACE_DEVICE_H
#define ADDRTRACE_DEVICE_H

#include <addrtrace/error.h>

/* Returns a descriptor of /dev/addrtrace/@name, or a negative errno. */
int device_open(const char *name, int flags, struct addrtrace_error *error);

#endif
