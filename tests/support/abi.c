// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: abi SUITE [ARGUMENT...]
 *
 * Tests the module through its own interface, with nothing between but libc, so that it also
 * builds as abi32. Prints TAP. Needs root, two CPUs and no session.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include "abi/abi.h"

static const struct {
	const char *name;
	int arguments;
	void (*run)(char **arguments);
} suites[] = {
	{ "settings", 0, test_settings }, { "requests", 0, test_requests },
	{ "devices", 0, test_devices },	  { "mapping", 0, test_mapping },
	{ "guards", 0, test_guards },	  { "secrecy", 0, test_secrecy },
	{ "shuffle", 2, test_shuffle },	  { "starve", 2, test_starve },
};

int main(int argc, char **argv)
{
	setlinebuf(stdout);
	for (size_t i = 0; i < ARRAY_SIZE(suites); i++) {
		if (argc != suites[i].arguments + 2 || strcmp(argv[1], suites[i].name))
			continue;
		suites[i].run(argv + 2);
		return EXIT_SUCCESS;
	}
	errx(EXIT_FAILURE, "no such suite, or not with these arguments");
}
