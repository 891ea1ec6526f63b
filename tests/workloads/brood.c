// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: brood COUNT
 *
 * Forks that many children, a few at a time, each of which touches memory for a moment.
 */
#include <err.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define AT_A_TIME 4
#define ROUNDS	  3000

static void live_briefly(void)
{
	volatile unsigned int cell = 0;

	while (cell < ROUNDS)
		cell++;
	_exit(EXIT_SUCCESS);
}

int main(int argc, char **argv)
{
	if (argc != 2)
		errx(EXIT_FAILURE, "usage: brood COUNT");
	for (long born = 0; born < atol(argv[1]); born++) {
		pid_t child = fork();

		if (child < 0)
			err(EXIT_FAILURE, "fork");
		if (!child)
			live_briefly();
		if (born >= AT_A_TIME)
			wait(NULL);
	}
	while (wait(NULL) > 0)
		;
	return EXIT_SUCCESS;
}
