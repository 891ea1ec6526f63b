// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <string.h>

#include "cli.h"

/* The linker gathers the dispatch table from each file's COMMAND(). */
extern const struct command *const commands_begin[] __asm__("__start_commands");
extern const struct command *const commands_end[] __asm__("__stop_commands");

const struct command *current_command;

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

static int dispatch(int argc, char **argv)
{
	int first;

	if (!argc || !strcmp(argv[0], "-h")) {
		help_overview();
		return argc ? EXIT_SUCCESS : EXIT_USAGE;
	}
	if (!strcmp(argv[0], "--version") || !strcmp(argv[0], "-V") ||
	    !strcmp(argv[0], "version")) {
		puts("addrtrace " PACKAGE_VERSION);
		return EXIT_SUCCESS;
	}
	current_command = command_named(argv[0]);
	first = options_parse(current_command, argc, argv);
	return current_command->run(argc - first, argv + first);
}

int main(int argc, char **argv)
{
	int status = dispatch(argc - 1, argv + 1);

	if (fflush(stdout) || ferror(stdout))
		die("cannot write to standard output: %m");
	return status;
}
