// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>

#include "base/text.h"
#include "cli/cli.h"
#include "cli/rights.h"

const struct command *current_command;

static void G_GNUC_PRINTF(1, 0) say(const char *format, va_list arguments)
{
	g_autofree char *text = g_strdup_vprintf(format, arguments);
	g_autofree char *safe = text_printable(text);

	fprintf(stderr, "addrtrace: %s\n", safe);
}

void cli_warn(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	say(format, arguments);
	va_end(arguments);
}

void die(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	say(format, arguments);
	va_end(arguments);
	exit(EXIT_FAILURE);
}

void die_error(const struct addrtrace_error *error)
{
	die("%s%s", error->message, rights_advice(error->code));
}

void flush_stdout(void)
{
	if (fflush(stdout) || ferror(stdout))
		die("cannot write to standard output: %m");
}

void die_usage(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	say(format, arguments);
	va_end(arguments);
	if (current_command)
		fprintf(stderr, "Try 'addrtrace %s --help'.\n", current_command->name);
	else
		fprintf(stderr, "Try 'addrtrace --help'.\n");
	exit(EXIT_USAGE);
}
