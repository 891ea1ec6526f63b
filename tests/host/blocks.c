// SPDX-License-Identifier: GPL-2.0
/* The recorder's table of live blocks, against a plain list of all that there ever were. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "record/heap/blocks.h"

#define BASE	 0x7f0000ff0000ULL
#define SPAN	 (600 << 10)
#define NR_STEPS 4000
#define TICKS	 (1 << 17) /* between two steps, which is more than a cell can tell apart */
#define MEMORY	 (64 << 20)
#define ALIVE	 G_MAXUINT64

struct life {
	struct block block;
	__u64 born;
	__u64 died;
};

static struct life lives[NR_STEPS];
static size_t nr_lives;
static unsigned int nr_found, nr_doubted;

static struct block random_block(GRand *random)
{
	static const int most[] = { 16, 200, 1100, 5000 }, alignments[] = { 16, 16, 8, 1 };

	return (struct block){
		(BASE + g_rand_int_range(random, 0, SPAN)) & -alignments[g_rand_int(random) % 4],
		g_rand_int_range(random, 1, nr_lives % 50 ? most[g_rand_int(random) % 4] : 150000),
		nr_lives + 1
	};
}

static void replace(struct blocks *blocks, struct block block, __u64 now)
{
	for (struct life *life = lives; life < lives + nr_lives; life++) {
		if (life->died != ALIVE || !(block_holds(&block, life->block.start) ||
					     block_holds(&life->block, block.start)))
			continue;
		life->died = now;
		if (!blocks_set_small(blocks, life->block.start, 0, 0, now))
			assert_int_equal(blocks_take(blocks, life->block.start, now).site,
					 life->block.site);
	}
	lives[nr_lives++] = (struct life){ block, now, ALIVE };
	if (!blocks_set_small(blocks, block.start, block.size, block.site, now))
		blocks_add(blocks, block, now);
}

/* There may be doubt where there was no change, but only about the past. */
static void check_address(const struct blocks *blocks, __u64 address, __u64 since, __u64 now)
{
	struct finding finding = {};
	struct block expected = {};
	bool changed = false;

	for (const struct life *life = lives; life < lives + nr_lives; life++) {
		if (!block_holds(&life->block, address) || life->born > now || life->died <= since)
			continue;
		changed |= life->born > since || life->died <= now;
		expected = life->block;
	}
	blocks_find(blocks, address, since, now, &finding);
	nr_doubted += changed;
	if (changed || since == now)
		assert_int_equal(finding.in_doubt, changed);
	if (finding.in_doubt)
		return;
	nr_found += !!expected.site;
	assert_int_equal(finding.block.site, expected.site);
	assert_int_equal(finding.block.start, expected.start);
	assert_int_equal(finding.block.size, expected.size);
}

static void finds_what_lay_there(void **state G_GNUC_UNUSED)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	struct allowance allowance = { MEMORY };
	struct blocks *blocks = blocks_new(&allowance), *child = NULL;
	__u64 now = 1ULL << 40, forked = 0;

	for (int step = 0; step < NR_STEPS; step++, now += TICKS) {
		replace(blocks, random_block(random), now);
		check_address(blocks, random_block(random).start, now, now);
		check_address(blocks, random_block(random).start, now - step % 100 * TICKS, now);
		if (step == NR_STEPS / 2) {
			child = blocks_fork(blocks);
			forked = now;
		}
		if (child)
			check_address(child, random_block(random).start, forked, forked);
	}
	assert_in_range(nr_found, NR_STEPS / 4, G_MAXUINT);
	assert_in_range(nr_doubted, NR_STEPS / 40, G_MAXUINT);
	blocks_free(blocks);
	blocks_free(child);
	assert_int_equal(allowance.left, MEMORY);
}

static void doubts_a_block_whose_free_was_missed(void **state G_GNUC_UNUSED)
{
	struct allowance allowance = { MEMORY };
	struct blocks *blocks = blocks_new(&allowance);
	struct finding finding = {};

	blocks_add(blocks, (struct block){ BASE + 64, 32, 2 }, TICKS);
	blocks_add(blocks, (struct block){ BASE, 4096, 3 }, TICKS);
	blocks_find(blocks, BASE + 70, TICKS, TICKS, &finding);
	assert_true(finding.in_doubt);
	blocks_free(blocks);
}

static void keeps_to_its_allowance(void **state G_GNUC_UNUSED)
{
	struct allowance allowance = { 1 << 20 };
	struct blocks *blocks = blocks_new(&allowance);

	for (__u64 i = 0; i < 1000; i++)
		blocks_add(blocks, (struct block){ i << 30, 8, 2 }, TICKS);
	assert_in_range(-allowance.left, 1, 64 << 10);
	blocks_free(blocks);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(finds_what_lay_there),
		cmocka_unit_test(doubts_a_block_whose_free_was_missed),
		cmocka_unit_test(keeps_to_its_allowance),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
