// SPDX-License-Identifier: GPL-2.0
/* The parts of the recorder that need no module. */
#include <errno.h>
#include <poll.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cmocka.h>

#include "cli/descriptors.h"
#include "lib/session/loader.h"
#include "lib/host/memory-map.h"
#include "record/child.h"
#include "record/drain.h"
#include "record/quota.h"
#include "lib/watcher/perf-ring.h"

#define SAMPLE(when)                                                \
	{                                                           \
		.sample = { ADDRTRACE_RECORD_SAMPLE, .time = when } \
	}
#define RAW                                  \
	{                                    \
		.type = ADDRTRACE_RECORD_RAW \
	}
#define TOTALS(n)                                                        \
	{                                                                \
		.totals = { ADDRTRACE_RECORD_TOTALS, .books = { n, n } } \
	}
#define HOLD(quota, cpu, ...)                                             \
	do {                                                              \
		const union addrtrace_record records[] = { __VA_ARGS__ }; \
		quota_hold(quota, cpu, records, G_N_ELEMENTS(records));   \
	} while (0)

static int spell_out(void *text, unsigned int cpu, const union addrtrace_record *record,
		     size_t count)
{
	g_string_append_printf(text, " cpu%u", cpu);
	for (; count--; record++) {
		if (record->type == ADDRTRACE_RECORD_SAMPLE)
			g_string_append_printf(text, " %llu", record->sample.time);
		else if (record->type == ADDRTRACE_RECORD_RAW)
			g_string_append(text, "r");
		else
			g_string_append_printf(text, " %llu=%llu+%llu", record->totals.books.taken,
					       record->totals.books.written,
					       record->totals.books.filtered);
	}
	return 0;
}

static void expect_release(struct quota *quota, const char *expected)
{
	g_autoptr(GString) text = g_string_new(NULL);

	assert_int_equal(quota_release(quota, spell_out, text), 0);
	assert_string_equal(text->str, expected);
}

static void quota_keeps_the_earliest_samples_of_all_cpus(void **state G_GNUC_UNUSED)
{
	struct quota *quota = quota_new(5);

	HOLD(quota, 0, SAMPLE(1));
	expect_release(quota, " cpu0 1");
	assert_false(quota_is_spent(quota));
	HOLD(quota, 0, RAW, SAMPLE(3), RAW, SAMPLE(5), RAW, SAMPLE(7), RAW, SAMPLE(9));
	HOLD(quota, 1, SAMPLE(2), RAW, SAMPLE(4), RAW, SAMPLE(6), RAW);
	expect_release(quota, " cpu0r 3r 5r cpu1 2r 4r");
	assert_true(quota_is_spent(quota));
	HOLD(quota, 0, RAW, SAMPLE(11), RAW, TOTALS(6));
	HOLD(quota, 1, TOTALS(3));
	expect_release(quota, " cpu0 6=3+3 cpu1 3=2+1");
	quota_free(quota);
}

static void quota_is_exact_among_equal_times(void **state G_GNUC_UNUSED)
{
	struct quota *quota = quota_new(3);

	HOLD(quota, 0, SAMPLE(8), SAMPLE(8), SAMPLE(8));
	HOLD(quota, 1, SAMPLE(7), SAMPLE(8));
	expect_release(quota, " cpu0 8 8 cpu1 7");
	quota_free(quota);
}

static void few_cpus_get_one_reader(void **state G_GNUC_UNUSED)
{
	struct addrtrace_machine machine = {};
	struct cpus cpus = { { 0xff } };
	g_autoptr(GArray) shares = drain_plan(&cpus, &machine);

	assert_int_equal(shares->len, 1);
	assert_memory_equal(shares->data, &cpus, sizeof(cpus));
}

static void many_cpus_are_shared_out_by_node(void **state G_GNUC_UNUSED)
{
	__s32 nodes[1024];
	struct addrtrace_machine machine = { .cpu_nodes = nodes, .nr_cpus = G_N_ELEMENTS(nodes) };
	struct cpus cpus = {}, covered = {};
	g_autoptr(GArray) shares = NULL;

	for (size_t cpu = 0; cpu < machine.nr_cpus; cpu++) {
		nodes[cpu] = cpu % 4;
		cpus_add(&cpus, cpu);
	}
	shares = drain_plan(&cpus, &machine);
	assert_int_equal(shares->len, 64);
	for (guint i = 0; i < shares->len; i++) {
		const struct cpus *share = &g_array_index(shares, struct cpus, i);

		for_each_cpu(cpu, share) {
			assert_int_equal(nodes[cpu], nodes[cpus_next(share, 0)]);
			assert_false(cpus_has(&covered, cpu));
			cpus_add(&covered, cpu);
		}
	}
	assert_memory_equal(&covered, &cpus, sizeof(cpus));
}

/* Adds up this process's mappings and everyone's losses. */
static void count_entries(struct perf_ring *ring, __u64 *mapped, __u64 *lost)
{
	g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(struct addrtrace_sideband));

	perf_ring_take(ring, G_MAXUINT64, entries);
	for (guint i = 0; i < entries->len; i++) {
		const struct addrtrace_sideband *entry = (void *)entries->data;

		if (entry[i].type == ADDRTRACE_SIDEBAND_LOST)
			*lost += entry[i].length;
		else if (entry[i].type == ADDRTRACE_SIDEBAND_MMAP)
			*mapped += entry[i].pid == (__u32)getpid();
		g_free((void *)entry[i].name);
	}
}

static void map_pages(int count)
{
	while (count--)
		munmap(mmap(NULL, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1);
}

static void lost_mappings_are_reported_at_once_and_once(void **state G_GNUC_UNUSED)
{
	const int too_many = 20000;
	__u64 mapped = 0, lost = 0, lost_later = 0;
	int cpu = sched_getcpu();
	struct perf_ring ring;

	assert_int_equal(cpus_run_on_one(cpu), 0);
	if (perf_ring_open(&ring, cpu, -1))
		skip();
	map_pages(too_many);
	count_entries(&ring, &mapped, &lost);
	assert_in_range(mapped, 1, too_many - 1);
	assert_in_range(mapped + lost, too_many, G_MAXUINT64);
	map_pages(1);
	count_entries(&ring, &mapped, &lost_later);
	assert_in_range(lost_later, 0, lost - 1);
	perf_ring_close(&ring);
}

static void nodes_that_share_a_block_meet_where_the_second_begins(void **state G_GNUC_UNUSED)
{
	static const char zones[] = "Node 0, zone DMA\n  pages free 0\n"
				    "Node 0, zone Normal\n  start_pfn:   21\n"
				    "Node 1, zone DMA\n  start_pfn:   1\n"
				    "Node 1, zone DMA32\n  start_pfn:   18\n"
				    "Node 2, zone Normal\n  start_pfn:   48\n";
	static const struct addrtrace_memory blocks[] = {
		{ 0x20000, 0x30000, 0 }, { 0x10000, 0x20000, 0 }, { 0x10000, 0x20000, 1 },
		{ 0, 0x10000, 1 },	 { 0x30000, 0x40000, 2 }, { 0x50000, 0x60000, 2 },
	};
	static const struct addrtrace_memory expected[] = {
		{ 0, 0x15000, 1 },
		{ 0x15000, 0x30000, 0 },
		{ 0x30000, 0x40000, 2 },
		{ 0x50000, 0x60000, 2 },
	};
	g_autoptr(GArray) map = g_array_new(FALSE, FALSE, sizeof(*blocks));

	g_array_append_vals(map, blocks, G_N_ELEMENTS(blocks));
	memory_map_join(map, zones);
	assert_int_equal(map->len, G_N_ELEMENTS(expected));
	assert_memory_equal(map->data, expected, sizeof(expected));
}

static void failures_to_load_are_explained(void **state G_GNUC_UNUSED)
{
	static const struct {
		int code;
		const char *remedy;
	} cases[] = {
		{ EKEYREJECTED, "mokutil" },  { ENOKEY, "mokutil" }, { ENOEXEC, "another kernel" },
		{ EPERM, "locked down" },     { ENOMEM, "dmesg" },   { ENOENT, "another kernel" },
		{ EINVAL, "another kernel" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		struct addrtrace_error error;

		assert_true(module_explain(cases[i].code, &error) < 0);
		assert_non_null(strstr(error.message, cases[i].remedy));
	}
}

static void the_command_gets_the_inherited_descriptor_limit(void **state G_GNUC_UNUSED)
{
	struct child_setup setup = { (char *[]){ "sh", "-c", "exit $(ulimit -Sn)", NULL } };
	const rlim_t low = 42;
	struct rlimit limit;
	struct child child;

	getrlimit(RLIMIT_NOFILE, &limit);
	limit.rlim_cur = low;
	assert_int_equal(setrlimit(RLIMIT_NOFILE, &limit), 0);
	descriptors_raise_limit();
	getrlimit(RLIMIT_NOFILE, &limit);
	assert_true(limit.rlim_cur > low);
	setup.descriptors = descriptors_inherited_limit();
	assert_int_equal(child_prepare(&child, &setup, false, NULL), 0);
	assert_int_equal(child_release(&child), 0);
	while (child.pid && poll(&(struct pollfd){ child.exits, POLLIN }, 1, -1) > 0)
		child_reap(&child);
	assert_int_equal(child.status, low);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(quota_keeps_the_earliest_samples_of_all_cpus),
		cmocka_unit_test(quota_is_exact_among_equal_times),
		cmocka_unit_test(few_cpus_get_one_reader),
		cmocka_unit_test(many_cpus_are_shared_out_by_node),
		cmocka_unit_test(lost_mappings_are_reported_at_once_and_once),
		cmocka_unit_test(nodes_that_share_a_block_meet_where_the_second_begins),
		cmocka_unit_test(failures_to_load_are_explained),
		cmocka_unit_test(the_command_gets_the_inherited_descriptor_limit),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
