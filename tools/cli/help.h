/* SPDX-License-Identifier: GPL-2.0 */
/* The option tables in other forms than --help. */
#ifndef ADDRTRACE_HELP_H
#define ADDRTRACE_HELP_H

#include "cli/cli.h"

/* Its phrase and its choices. Free the result with g_free(). */
char *help_for_option(const struct cli_option *option);
void manual_print(void);
void completion_print(void);

#endif
