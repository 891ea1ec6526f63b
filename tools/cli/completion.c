// SPDX-License-Identifier: GPL-2.0
/* The bash completion script. Where it offers no word, bash falls back on file names. */
#include <stdio.h>

#include "cli/help.h"

static void print_values(const struct command *command, const struct cli_option *option)
{
	g_autofree char *choices = option->choices ? join_choices(option->choices, " ") : NULL;

	printf("\t%s:--%s:*", command->name, option->name);
	if (option->letter)
		printf(" | %s:-%c:*", command->name, option->letter);
	printf(") words='%s' ;;\n", choices ? choices : "");
}

static void print_command(const struct command *command)
{
	for (unsigned int i = 0; option_at(command, i); i++) {
		if (option_at(command, i)->value)
			print_values(command, option_at(command, i));
	}
	printf("\t%s:*:-*) words='", command->name);
	for (unsigned int i = 0; option_at(command, i); i++)
		printf("%s--%s", i ? " " : "", option_at(command, i)->name);
	puts("' ;;");
}

void completion_print(void)
{
	puts("# shellcheck shell=bash\n"
	     "_addrtrace() {\n"
	     "\tlocal command=help words=\n"
	     "\t((COMP_CWORD > 1)) && command=${COMP_WORDS[1]}\n"
	     "\tcase $command:$3:$2 in\n"
	     "\t*:--:*) words=$(compgen -c -- \"$2\") ;;");
	for (unsigned int i = 0; command_at(i); i++)
		print_command(command_at(i));
	printf("\thelp:*) words='");
	for (unsigned int i = 0; command_at(i); i++)
		printf("%s%s", i ? " " : "", command_at(i)->name);
	puts("' ;;\n"
	     "\tesac\n"
	     "\tmapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$2\")\n"
	     "}\n"
	     "complete -o default -F _addrtrace addrtrace");
}
