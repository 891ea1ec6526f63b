// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: stream-age READS <DEVICE
 *
 * For each of so many reads that begin with a sample, prints how many milliseconds old that
 * sample was, and the number of records that came with it.
 */
#include <err.h>
#include <linux/addrtrace.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clocks.h"

static union addrtrace_record records[1 << 16];

int main(int argc, char **argv)
{
	if (argc != 2)
		errx(EXIT_FAILURE, "give the number of reads");

	for (unsigned long left = strtoul(argv[1], NULL, 0); left;) {
		ssize_t bytes = read(STDIN_FILENO, records, sizeof(records));
		__u64 now = clock_ns(CLOCK_MONOTONIC_RAW);

		if (bytes <= 0)
			errx(EXIT_FAILURE, "the stream ended or failed");
		/* A weight has the time of the sample that follows it. */
		if (records[0].type != ADDRTRACE_RECORD_SAMPLE &&
		    records[0].type != ADDRTRACE_RECORD_WEIGHT)
			continue;
		printf("%llu %zu\n", (now - records[0].sample.time) / NS_PER_MS,
		       bytes / sizeof(*records));
		left--;
	}
	return EXIT_SUCCESS;
}
