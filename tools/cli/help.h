/* SPDX-License-Identifier: GPL-2.0 */
/* What is made from the tables of subcommands and options. */
#ifndef ADDRTRACE_HELP_H
#define ADDRTRACE_HELP_H

#include "cli/commands.h"

/* Its phrase and its choices. Free the result with g_free(). */
char *help_for_option(const struct cli_option *option);
void help_print_overview(void);
void help_print_command(const struct command *command);
void manual_print(void);
void completion_print(void);

#endif
