/* SPDX-License-Identifier: GPL-2.0 */
/* Gets the library in tools/heap into the command. */
#ifndef ADDRTRACE_HEAP_PRELOAD_H
#define ADDRTRACE_HEAP_PRELOAD_H

#include <addrtrace/error.h>

#include "record/child.h"

/* Sets the command's preload and environment. Fails if the library is not installed. */
int preload_set_up(struct child_setup *command, const char *invitation,
		   struct addrtrace_error *error);

#endif
