// SPDX-License-Identifier: GPL-2.0
/* "make recorder" links this in place of analysis/. These have a name, and nothing to run. */
#include "cli/commands.h"

const struct command info_command = { .name = "info" };
const struct command dump_command = { .name = "dump" };
const struct command report_command = { .name = "report" };
const struct command heatmap_command = { .name = "heatmap" };
const struct command export_command = { .name = "export" };
const struct command archive_command = { .name = "archive" };
