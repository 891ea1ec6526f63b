// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: reusers ROUNDS
 *
 * Two sites take turns at one address, and a third block lasts. Each block is touched by a function
 * of its own, so a sample's instruction tells its site. For each, this prints the function's first
 * address, the first past it, and the last byte of the call that allocates.
 */
#include <stdio.h>
#include <stdlib.h>

#define WORDS	   16
#define CODE_BYTES 256

#define DEFINE_USER(name)                                                                       \
	static __attribute__((noipa, section("users"), aligned(CODE_BYTES))) void touch_##name( \
		volatile long *block)                                                           \
	{                                                                                       \
		for (int i = 0; i < WORDS; i++)                                                 \
			block[i] = block[WORDS - 1 - i] + 1;                                    \
	}

static void print_user(const char *name, const char *code, const char *call)
{
	printf("%s %p %p %zx\n", name, code, code + CODE_BYTES, (size_t)call - 1);
}

DEFINE_USER(first)
DEFINE_USER(second)
DEFINE_USER(lasting)

static __attribute__((noipa)) long *take(void **call)
{
	long *block = malloc(WORDS * sizeof(long));

	*call = __builtin_return_address(0);
	if (!block)
		abort();
	return block;
}

int main(int argc, char **argv)
{
	void *calls[3] = {};
	long *lasting = take(&calls[2]);

	for (long round = argc > 1 ? strtol(argv[1], NULL, 0) : 1; round > 0; round--) {
		long *block = take(&calls[0]);

		touch_first(block);
		free(block);
		block = take(&calls[1]);
		touch_second(block);
		free(block);
		touch_lasting(lasting);
	}
	print_user("first", (const char *)touch_first, calls[0]);
	print_user("second", (const char *)touch_second, calls[1]);
	print_user("lasting", (const char *)touch_lasting, calls[2]);
	free(lasting);
	return 0;
}
