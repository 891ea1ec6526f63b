// SPDX-License-Identifier: GPL-2.0
/* The manual page: what is said here, around each subcommand's own table. */
#include <stdio.h>

#include "cli/help.h"

static const char opening[] =
	".TH ADDRTRACE 1 \"\" \"addrtrace " PACKAGE_VERSION "\"\n"
	".nh\n"
	".ad l\n"
	".SH NAME\n"
	"addrtrace \\- record which data addresses programs touch\n"
	".SH SYNOPSIS\n"
	".B addrtrace\n"
	".I command\n"
	".RI [ options ]\n"
	".SH DESCRIPTION\n"
	"addrtrace samples memory accesses with AMD IBS or Intel PEBS, through its own kernel\n"
	"module, which it loads when needed. A sample holds the time, task, instruction and data\n"
	"address of an access and, where the processor tells, the level that served it and its\n"
	"latency. Sampling needs root or CAP_PERFMON. Reading a trace needs neither privilege nor\n"
	"the module.\n"
	".PP\n"
	"Values take any letter case. Sizes are binary (64k is 65,536 bytes) and counts decimal\n"
	"(64k is 64,000). Times look like 2s or 500ms, and lists of CPUs like 0\\-3,8. Addresses\n"
	"are hexadecimal.\n"
	".SH COMMANDS\n";

static const char closing[] =
	".SH EXIT STATUS\n"
	"0 on success, 1 on failure, 2 for a wrong command line, and 3 when a trace was read but\n"
	"part of it is damaged or missing.\n"
	".B record\n"
	"otherwise exits as its command did, or with 126 or 127 if that could not be run.\n"
	".SH FILES\n"
	".TP\n"
	".I " DEFAULT_TRACE "\n"
	"The trace, when none is named.\n"
	".TP\n"
	".I /dev/addrtrace/control\n"
	"Takes the ioctls of <linux/addrtrace.h>.\n"
	".TP\n"
	".IR /dev/addrtrace/cpu N\n"
	"One CPU's stream of 48\\-byte records.\n"
	".SH SEE ALSO\n"
	".BR perf\\-mem (1),\n"
	".BR perf\\-c2c (1)\n";

/* Prints each line of @text as plain words, after the request @before. */
static void print_lines(const char *before, const char *text)
{
	g_auto(GStrv) lines = g_strsplit(text, "\n", 0);

	for (char **line = lines; *line; line++) {
		g_autoptr(GString) roff = g_string_new(*line);

		g_string_replace(roff, "\\", "\\e", 0);
		g_string_replace(roff, "-", "\\-", 0);
		g_string_replace(roff, "'", "\\(aq", 0);
		printf("%s\\&%s\n", before, roff->str);
	}
}

static void print_option(const struct cli_option *option)
{
	g_autofree char *name = g_strconcat("--", option->name, NULL);
	g_autofree char *help = help_for_option(option);
	g_autoptr(GString) names = g_string_new(NULL);

	if (option->letter)
		g_string_printf(names, "-%c, ", option->letter);
	g_string_append(names, name);
	if (option->value)
		g_string_append_printf(names, " %s", option->value);
	print_lines(".TP\n.B ", names->str);
	print_lines("", help);
}

static void print_command(const struct command *command)
{
	g_autofree char *usage = g_strjoin(" ", "addrtrace", command->name, command->operands,
					   NULL);

	print_lines(".SS ", usage);
	print_lines("", command->summary);
	if (command->details)
		print_lines(".PP\n", command->details);
	for (unsigned int i = 0; option_at(command, i); i++)
		print_option(option_at(command, i));
	puts(".PP\nExample:\n.RS\n.EX");
	print_lines("", command->example);
	puts(".EE\n.RE");
}

void manual_print(void)
{
	fputs(opening, stdout);
	for (unsigned int i = 0; command_at(i); i++)
		print_command(command_at(i));
	fputs(closing, stdout);
}
