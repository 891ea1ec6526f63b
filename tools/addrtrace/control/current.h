/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ADDRTRACE_CURRENT_H
#define ADDRTRACE_CURRENT_H

#include "cli.h"
#include "session.h"

/* Connects in order to act on the session that there is. Never loads the module; may die. */
struct addrtrace_session *current_session(void);

#endif
