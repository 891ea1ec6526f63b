/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Under sudo, root's rights are for sampling alone. Whatever the user names is reached with the
 * uid, gid and groups of the one who called sudo. Without sudo, and in a root shell, these
 * functions change nothing. They die if they fail.
 */
#ifndef ADDRTRACE_RIGHTS_H
#define ADDRTRACE_RIGHTS_H

#include <stdbool.h>

/* Call it first, and once. Unless @privileged, the process becomes the caller's for good. */
void rights_init(bool privileged);

/* Between these two, this thread has the caller's rights. Other threads keep root's. */
void rights_lower(void);
void rights_restore(void);

/* The caller's home, if those two change anything; else NULL. */
const char *rights_home(void);

/* What to add to the message of a failure with this errno; "" unless sudo explains it. */
const char *rights_advice(int code);

#endif
