// SPDX-License-Identifier: GPL-2.0
/*
 * Prints the ten hottest pages of a process, once a second.
 *
 *	cc hot-pages.c -o hot-pages $(pkg-config --cflags --libs addrtrace)
 *	sudo ./hot-pages PID SECONDS [PERIOD]
 */
#include <addrtrace/addrtrace.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/times.h>
#include <unistd.h>

#define SLOTS (1 << 18)
#define TOP   10

static struct page {
	__u64 address;
	__u64 loads;
} pages[SLOTS];
static size_t used;

static void count_page(__u64 address, __u64 loads)
{
	size_t slot = (address >> 12) * 0x9e3779b1 % SLOTS;

	while (pages[slot].loads && pages[slot].address != address)
		slot = (slot + 1) % SLOTS;
	if (!pages[slot].loads && ++used == SLOTS)
		errx(1, "too many pages in one second: raise the period");
	pages[slot].address = address;
	pages[slot].loads += loads;
}

static int consume(void *context, unsigned int cpu, const union addrtrace_record *records, size_t n)
{
	struct addrtrace_weigher *weigher = (struct addrtrace_weigher *)context + cpu;

	for (size_t i = 0; i < n; i++) {
		if (records[i].type == ADDRTRACE_RECORD_SAMPLE)
			count_page(records[i].sample.vaddr & ~0xfffULL,
				   addrtrace_weight_of(weigher, &records[i].sample));
		else
			addrtrace_weigher_update(weigher, &records[i]);
	}
	return 0;
}

static int hottest_first(const void *a, const void *b)
{
	const struct page *left = a, *right = b;

	return (left->loads < right->loads) - (left->loads > right->loads);
}

static void print_top(void)
{
	qsort(pages, SLOTS, sizeof(*pages), hottest_first);
	printf("%zu pages sampled\n", used);
	for (size_t i = 0; i < TOP && i < used; i++)
		printf("%#18llx %12llu loads\n", pages[i].address, pages[i].loads);
	fflush(stdout);
	memset(pages, 0, sizeof(pages));
	used = 0;
}

int main(int argc, char **argv)
{
	static struct addrtrace_weigher weighers[ADDRTRACE_MAX_CPUS];
	struct addrtrace_config config = { ADDRTRACE_EVENT_LOADS };
	struct addrtrace_session *session;
	struct addrtrace_streams *streams;
	struct addrtrace_error error;

	if (argc < 3)
		errx(2, "usage: hot-pages PID SECONDS [PERIOD]");
	config.target = ADDRTRACE_TARGET_PROCESS;
	config.target_id = strtoul(argv[1], NULL, 10);
	config.period = argc > 3 ? strtoul(argv[3], NULL, 10) : 0;
	if (addrtrace_session_open(&session, 0, &error) ||
	    addrtrace_session_start(session, &config, &error) ||
	    addrtrace_streams_open(&streams, NULL, &error))
		errx(1, "%s", error.message);
	for (long left = strtol(argv[2], NULL, 10), more = 1; left > 0 && more; left--) {
		clock_t end = times(NULL) + sysconf(_SC_CLK_TCK);

		while (more > 0 && times(NULL) < end)
			more = addrtrace_streams_read(streams, 100, consume, weighers, &error);
		if (more < 0)
			errx(1, "%s", error.message);
		print_top();
	}
	addrtrace_streams_close(streams);
	addrtrace_session_close(session);
	return 0;
}
