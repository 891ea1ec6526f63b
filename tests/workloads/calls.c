// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: calls getppid|munmap|mremap COUNT
 *
 * Makes one system call over and over, in a way that changes nothing and so costs the least.
 */
#include <err.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define PAGE 4096

int main(int argc, char **argv)
{
	char *page = mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	bool unmaps, remaps;

	if (argc != 3)
		errx(EXIT_FAILURE, "usage: calls getppid|munmap|mremap COUNT");
	/* What strcmp() costs depends on where the arguments lie, so it stays out of the loop. */
	unmaps = !strcmp(argv[1], "munmap");
	remaps = !strcmp(argv[1], "mremap");
	for (long left = strtol(argv[2], NULL, 0); left > 0; left--) {
		if (unmaps)
			munmap(page, PAGE);
		else if (remaps)
			page = mremap(page, PAGE, PAGE, 0);
		else
			getppid();
	}
	return page == MAP_FAILED;
}
