// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: movers HOW FILE
 *
 * Gets a block of memory in one of the ways below, and does little but read it. Prints the name,
 * address and size that it has in the end. FILE is mapped where the block comes to lie.
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <unistd.h>

#define MIB    (1UL << 20)
#define STRIDE 4160
#define READS  200000

static const char *path;

static void *checked(void *address)
{
	if (address == MAP_FAILED)
		err(EXIT_FAILURE, "cannot map");
	return address;
}

static char *anonymous(void *address, size_t size)
{
	return checked(mmap(address, size, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | (address ? MAP_FIXED : 0), -1, 0));
}

static char *file(size_t size)
{
	return checked(mmap(NULL, size, PROT_READ, MAP_PRIVATE, open(path, O_RDONLY), 0));
}

static void read_block(const volatile char *block, size_t size)
{
	for (size_t i = 0, at = 0; i < READS; i++, at = at + STRIDE < size ? at + STRIDE : 0)
		(void)block[at];
}

static void finish(const char *name, const char *block, size_t size)
{
	read_block(block, size);
	printf("%s %p %zu\n", name, block, size);
}

static void move(void)
{
	char *place = file(4 * MIB), *block = anonymous(NULL, MIB);

	read_block(block, MIB);
	finish("[anon]", checked(mremap(block, MIB, 4 * MIB, MREMAP_MAYMOVE | MREMAP_FIXED, place)),
	       4 * MIB);
}

static void grow(void)
{
	char *block = anonymous(file(4 * MIB), MIB);

	read_block(block, MIB);
	munmap(block + MIB, 3 * MIB);
	finish("[anon]", checked(mremap(block, MIB, 4 * MIB, 0)), 4 * MIB);
}

/* The block's tail is given up, and taken by a neighbour that the kernel merges with it. */
static void shrink(void)
{
	char *block = checked(mremap(anonymous(NULL, 4 * MIB), 4 * MIB, MIB, 0));

	finish("[anon]", anonymous(block + MIB, 3 * MIB), 3 * MIB);
}

static void copy(void)
{
	char *place = file(MIB), *block = anonymous(NULL, MIB);

	finish("[anon]",
	       checked(mremap(block, MIB, MIB, MREMAP_MAYMOVE | MREMAP_FIXED | MREMAP_DONTUNMAP,
			      place)),
	       MIB);
}

static void fail(void)
{
	char *block = anonymous(file(4 * MIB), MIB);

	if (mremap(block, MIB, 2 * MIB, 0) != MAP_FAILED)
		errx(EXIT_FAILURE, "the block grew into its neighbour");
	finish("[anon]", block, MIB);
}

static void reuse(void)
{
	char *place = file(4 * MIB);

	for (int i = 0; i < 4; i++)
		anonymous(place + i * MIB, MIB);
	munmap(place, 4 * MIB);
	finish("[anon]", anonymous(place, 4 * MIB), 4 * MIB);
}

static void move_file(void)
{
	char *place = anonymous(NULL, 4 * MIB), *view = file(MIB);

	read_block(view, MIB);
	finish(path, checked(mremap(view, MIB, 4 * MIB, MREMAP_MAYMOVE | MREMAP_FIXED, place)),
	       4 * MIB);
}

static void detach(void)
{
	int id = shmget(IPC_PRIVATE, MIB, 0600);
	char *place = checked(shmat(id, NULL, 0));

	shmctl(id, IPC_RMID, NULL);
	shmdt(place);
	finish("[anon]", anonymous(place, MIB), MIB);
}

static const struct {
	const char *name;
	void (*run)(void);
} ways[] = {
	{ "move", move }, { "grow", grow },   { "shrink", shrink },	  { "copy", copy },
	{ "fail", fail }, { "reuse", reuse }, { "move-file", move_file }, { "detach", detach },
};

int main(int argc, char **argv)
{
	for (size_t i = 0; argc == 3 && i < sizeof(ways) / sizeof(*ways); i++) {
		if (strcmp(argv[1], ways[i].name))
			continue;
		path = argv[2];
		ways[i].run();
		return EXIT_SUCCESS;
	}
	errx(EXIT_FAILURE, "usage: movers HOW FILE");
}
