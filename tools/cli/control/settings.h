/* SPDX-License-Identifier: GPL-2.0 */
/* The options that record and start share, and the session that they describe. */
#ifndef ADDRTRACE_SETTINGS_H
#define ADDRTRACE_SETTINGS_H

#include <addrtrace/session.h>

#include "cli/cli.h"

extern const struct cli_option settings_options[];

/* The target is 0 if no option chose one. */
struct addrtrace_config *settings_config(void);
/* Dies if that is refused, with the option at fault if there is one. */
void settings_start(struct addrtrace_session *session);

#endif
