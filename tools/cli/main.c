// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <string.h>

#include "cli/cli.h"
#include "cli/descriptors.h"
#include "cli/rights.h"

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
	rights_init(current_command->rank <= RANK_LAST_PRIVILEGED);
	/* An option's parser may open what the option names. */
	rights_lower();
	first = options_parse(current_command, argc, argv);
	rights_restore();
	return current_command->run(argc - first, argv + first);
}

int main(int argc, char **argv)
{
	int status;

	descriptors_raise_limit();
	status = dispatch(argc - 1, argv + 1);
	flush_stdout();
	return status;
}
