// SPDX-License-Identifier: GPL-2.0
/* Feeds a subcommand's option tables to getopt_long(). */
#include <getopt.h>
#include <string.h>

#include "cli/help.h"

#define MAX_OPTIONS 64
#define FIRST_CODE  256 /* of options without a letter */

static const char *given[MAX_OPTIONS];

static const char *show_help(const char *text G_GNUC_UNUSED, void *target G_GNUC_UNUSED)
{
	help_print_command(current_command);
	flush_stdout();
	exit(EXIT_SUCCESS);
}

const struct cli_option *option_at(const struct command *command, unsigned int index)
{
	static const struct cli_option help = {
		.name = "help",
		.letter = 'h',
		.parse = show_help,
		.help = "Show this help",
	};

	for (int table = 0; table < MAX_OPTION_TABLES && command->options[table]; table++) {
		for (const struct cli_option *o = command->options[table]; o->name; o++) {
			if (!index--)
				return o;
		}
	}
	return index ? NULL : &help;
}

static const char *option_name(unsigned int index)
{
	const struct cli_option *option = option_at(current_command, index);

	return option ? option->name : NULL;
}

const char *option_given(const char *name)
{
	for (unsigned int i = 0; option_name(i); i++) {
		if (!strcmp(option_name(i), name))
			return given[i];
	}
	return NULL;
}

static int index_of_code(const struct option *longs, int code)
{
	for (int i = 0; longs[i].name; i++) {
		if (longs[i].val == code)
			return i;
	}
	return -1;
}

/* getopt takes any unique abbreviation, so this finds none or several. */
static char *options_starting_with(const struct option *longs, const char *start)
{
	GString *list = g_string_new(NULL);

	for (; longs->name; longs++) {
		if (g_str_has_prefix(longs->name, start))
			g_string_append_printf(list, "%s--%s", list->len ? ", " : "", longs->name);
	}
	return g_string_free(list, FALSE);
}

static G_GNUC_NORETURN void reject(const struct option *longs, const char *word)
{
	g_autofree char *name = g_strndup(word, strcspn(word, "="));
	g_autofree char *meanings = options_starting_with(longs, name + strspn(name, "-"));
	int known = index_of_code(longs, optopt);
	const char *closest = closest_choice(name, option_name);

	if (known >= 0)
		die_usage("--%s %s", longs[known].name,
			  longs[known].has_arg ? "needs a value" : "takes no value");
	if (optopt)
		die_usage("unknown option -%c", optopt);
	if (strchr(meanings, ','))
		die_usage("%s is ambiguous: it could be %s", name, meanings);
	if (closest)
		die_usage("unknown option %s: did you mean --%s?", name, closest);
	die_usage("unknown option %s", name);
}

static void apply(const struct command *command, int index)
{
	const struct cli_option *option = option_at(command, index);
	const char *problem;

	given[index] = option->value ? optarg : "";
	problem = option->parse(given[index], option->target);
	if (problem && option->value)
		die_usage("--%s '%s': %s", option->name, given[index], problem);
	if (problem)
		die_usage("--%s: %s", option->name, problem);
}

int options_parse(const struct command *command, int argc, char **argv)
{
	g_autoptr(GString) letters = g_string_new(command->runs_command ? "+" : "");
	struct option longs[MAX_OPTIONS + 1] = {};
	int code;

	for (int i = 0; option_at(command, i); i++) {
		const struct cli_option *option = option_at(command, i);

		g_assert(i < MAX_OPTIONS);
		longs[i].name = option->name;
		longs[i].has_arg = option->value ? required_argument : no_argument;
		longs[i].val = option->letter ? option->letter : FIRST_CODE + i;
		if (option->letter)
			g_string_append_printf(letters, option->value ? "%c:" : "%c",
					       option->letter);
	}
	opterr = 0;
	while ((code = getopt_long(argc, argv, letters->str, longs, NULL)) != -1) {
		if (code == '?')
			reject(longs, argv[optind - 1]);
		apply(command, index_of_code(longs, code));
	}
	if (optind < argc && !command->operands)
		die_usage("unexpected argument '%s'", argv[optind]);
	return optind;
}
