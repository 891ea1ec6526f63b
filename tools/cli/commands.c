// SPDX-License-Identifier: GPL-2.0
/* Looks subcommands up in the dispatch table. */
#include "cli/cli.h"

const struct command *command_at(unsigned int index)
{
	for (enum command_rank rank = 0; rank <= RANK_HELP; rank++) {
		for (const struct command *const *c = commands_begin; c < commands_end; c++) {
			if ((*c)->rank == rank && !index--)
				return *c;
		}
	}
	return NULL;
}

static const char *command_name(unsigned int index)
{
	const struct command *command = command_at(index);

	return command ? command->name : NULL;
}

const struct command *command_named(const char *name)
{
	unsigned int index;
	const char *problem = parse_choice(name, command_name, &index);

	if (problem)
		die_usage("unknown command '%s': %s", name, problem);
	return command_at(index);
}
