/* SPDX-License-Identifier: GPL-2.0 */
/* How subcommands reach the module. These functions die if they fail. */
#ifndef ADDRTRACE_CONNECT_H
#define ADDRTRACE_CONNECT_H

#include <addrtrace/session.h>

/* @flags are ADDRTRACE_OPEN_*. */
struct addrtrace_session *session_open_or_die(unsigned int flags);
/* In order to act on the session that there is. Never loads the module. */
struct addrtrace_session *current_session(void);

#endif
