// SPDX-License-Identifier: GPL-2.0
/* Prints the build id that the recorder finds in each file, or an empty line. */
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/build-id.h"

int main(int argc, char **argv)
{
	for (int file = 1; file < argc; file++) {
		int fd = open(argv[file], O_RDONLY);
		__u8 id[ADDRTRACE_BUILD_ID_SIZE];
		size_t size;

		if (fd < 0) {
			perror(argv[file]);
			return 1;
		}
		size = build_id_read(fd, id);
		for (size_t i = 0; i < size; i++)
			printf("%02x", id[i]);
		putchar('\n');
		close(fd);
	}
	return 0;
}
