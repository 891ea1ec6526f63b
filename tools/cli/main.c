// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <string.h>

#include "cli/descriptors.h"
#include "cli/help.h"

static int dispatch(int argc, char **argv)
{
	if (!argc || !strcmp(argv[0], "-h")) {
		help_print_overview();
		return argc ? EXIT_SUCCESS : EXIT_USAGE;
	}
	if (!strcmp(argv[0], "--version") || !strcmp(argv[0], "-V") ||
	    !strcmp(argv[0], "version")) {
		puts("addrtrace " PACKAGE_VERSION);
		return EXIT_SUCCESS;
	}
	return command_run(argc, argv);
}

int main(int argc, char **argv)
{
	int status;

	descriptors_raise_limit();
	status = dispatch(argc - 1, argv + 1);
	flush_stdout();
	return status;
}
