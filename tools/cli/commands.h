/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ADDRTRACE_COMMANDS_H
#define ADDRTRACE_COMMANDS_H

#include "cli/cli.h"

/* In control/. */
extern const struct command probe_command, list_command, selftest_command, record_command;
extern const struct command start_command, pause_command, resume_command, stop_command;
extern const struct command status_command;
/* In analysis/, or in no-analysis.c for the tool that only records. */
extern const struct command info_command, dump_command, report_command, heatmap_command;
extern const struct command export_command, archive_command;

extern const struct command help_command;

/* The subcommands that this build can run, in the order of the help; NULL past the last. */
const struct command *command_at(unsigned int index);
/* Dies if there is none of that name, or if this build lacks it. */
const struct command *command_named(const char *name);
/* @argv holds a subcommand's name and what follows it. Returns the exit status. */
int command_run(int argc, char **argv);

#endif
