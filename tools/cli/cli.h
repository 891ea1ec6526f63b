/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How a subcommand joins the tool. Its file ends with, for example:
 *
 *	static bool json;
 *
 *	static const struct cli_option options[] = {
 *		{ "json", 0, NULL, parse_flag, &json, "Print JSON" },
 *		{},
 *	};
 *
 *	const struct command info_command = {
 *		.name = "info",
 *		.operands = "[FILE...]",
 *		.summary = "Show a trace's machine, settings and books",
 *		.example = "addrtrace info --json addrtrace.data",
 *		.options = { options },
 *		.run = run_info,
 *	};
 *
 * It is then listed in commands.h and commands.c. Parsing, --help, the manual page and the bash
 * completion all come from these tables.
 */
#ifndef ADDRTRACE_CLI_H
#define ADDRTRACE_CLI_H

#include <glib.h>
#include <stdbool.h>
#include <stdlib.h>

#include <addrtrace/error.h>

#include "cli/parse.h"

#define DEFAULT_TRACE "addrtrace.data"

/* Beside EXIT_SUCCESS and EXIT_FAILURE. */
#define EXIT_USAGE   2
#define EXIT_DAMAGED 3 /* a trace was read, but part of it is damaged or missing */

struct cli_option {
	const char *name; /* long name, without the dashes; NULL ends a table */
	char letter; /* or 0 */
	const char *value; /* "FILE", "SIZE"; NULL for a flag */
	value_parser *parse;
	void *target; /* handed to parse */
	const char *help; /* a phrase with a capital and no full stop */
	choice_lister *choices; /* if set, help and completion list the values */
};

#define MAX_OPTION_TABLES 4

struct command {
	const char *name;
	const char *operands; /* as the usage line shows them; NULL if it takes none */
	const char *summary; /* one line, no full stop */
	const char *details; /* optional paragraphs, unwrapped, with "\n" between them */
	const char *example; /* command lines, with "\n" between them */
	const struct cli_option *options[MAX_OPTION_TABLES]; /* its own, and shared ones */
	bool runs_command; /* the first operand ends the options */
	bool privileged; /* keeps root under sudo; the others become the caller for good */
	/* Gets the operands alone. Returns the exit status; the caller then checks stdout. */
	int (*run)(int argc, char **argv);
};

/* Each prints "addrtrace: ", the text with control characters escaped, and a newline to stderr. */
void cli_warn(const char *format, ...) G_GNUC_PRINTF(1, 2);
G_GNUC_NORETURN void die(const char *format, ...) G_GNUC_PRINTF(1, 2);
G_GNUC_NORETURN void die_error(const struct addrtrace_error *error);
/* Also points to --help, and exits with EXIT_USAGE. */
G_GNUC_NORETURN void die_usage(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* Dies if anything that was printed could not be written. */
void flush_stdout(void);

/* The subcommand that is running, or NULL. */
extern const struct command *current_command;

/* The options of all of a subcommand's tables; NULL past the last. */
const struct cli_option *option_at(const struct command *command, unsigned int index);
/* Runs the options' parsers and returns the index of the first operand. */
int options_parse(const struct command *command, int argc, char **argv);
/* What was last typed for the option with this long name: "" for a flag, NULL if not given. */
const char *option_given(const char *name);

#endif
