// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <string.h>

#include "cli/help.h"

#define WIDTH	    80
#define HELP_COLUMN 30

/* Prints words from column @at on, and starts each further line at @indent. */
static void print_wrapped(const char *text, int at, int indent)
{
	g_auto(GStrv) words = g_strsplit(text, " ", 0);

	for (char **word = words; *word; word++) {
		if (at < indent)
			at += printf("%*s", indent - at, "");
		else if (at + 1 + (int)strlen(*word) > WIDTH || (word == words && at))
			at = printf("\n%*s", indent, "") - 1;
		else if (word != words)
			at += printf(" ");
		at += printf("%s", *word);
	}
	putchar('\n');
}

char *help_for_option(const struct cli_option *option)
{
	g_autofree char *choices = option->choices ? join_choices(option->choices, ", ") : NULL;

	return choices ? g_strdup_printf("%s: %s", option->help, choices) : g_strdup(option->help);
}

static void print_option(const struct cli_option *option)
{
	g_autofree char *help = help_for_option(option);
	int at = option->letter ? printf("  -%c, ", option->letter) : printf("      ");

	at += printf("--%s", option->name);
	if (option->value)
		at += printf(" %s", option->value);
	print_wrapped(help, at, HELP_COLUMN);
}

void help_print_command(const struct command *command)
{
	g_auto(GStrv) paragraphs = g_strsplit(command->details ? command->details : "", "\n", 0);
	g_auto(GStrv) examples = g_strsplit(command->example, "\n", 0);

	printf("Usage: addrtrace %s [options]%s%s\n\n%s.\n", command->name,
	       command->operands ? " " : "", command->operands ? command->operands : "",
	       command->summary);
	for (char **paragraph = paragraphs; *paragraph; paragraph++) {
		putchar('\n');
		print_wrapped(*paragraph, 0, 0);
	}
	puts("\nOptions:");
	for (unsigned int i = 0; option_at(command, i); i++)
		print_option(option_at(command, i));
	puts("\nExample:");
	for (char **example = examples; *example; example++)
		printf("  %s\n", *example);
}

void help_print_overview(void)
{
	puts("Usage: addrtrace COMMAND [options]\n\n"
	     "Record which data addresses programs touch, with AMD IBS or Intel PEBS.\n\n"
	     "Commands:");
	for (unsigned int i = 0; command_at(i); i++)
		printf("  %-10s%s\n", command_at(i)->name, command_at(i)->summary);
	puts("\n'addrtrace COMMAND --help' gives its options and an example.");
}

static bool manual, completion;

static int run_help(int argc, char **argv)
{
	if (manual)
		manual_print();
	else if (completion)
		completion_print();
	else if (argc)
		help_print_command(command_named(argv[0]));
	else
		help_print_overview();
	return EXIT_SUCCESS;
}

static const struct cli_option options[] = {
	{ "man", 0, NULL, parse_flag, &manual, "Print the manual page, as roff", NULL },
	{ "bash", 0, NULL, parse_flag, &completion, "Print the completion script for bash", NULL },
	{},
};

const struct command help_command = {
	.name = "help",
	.operands = "[SUBCOMMAND]",
	.summary = "Explain a command",
	.example = "addrtrace help record",
	.options = { options },
	.run = run_help,
};
