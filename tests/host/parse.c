// SPDX-License-Identifier: GPL-2.0
/* Option values as people type them. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#include "cli/control/events.h"
#include "base/cpus.h"

#define SECOND 1000000000ULL

static void numbers_are_read(void **state G_GNUC_UNUSED)
{
	static const struct {
		value_parser *parse;
		const char *text;
		__u64 value;
	} cases[] = {
		{ parse_count, "0", 0 },
		{ parse_count, " 4096 ", 4096 },
		{ parse_count, "010", 10 },
		{ parse_count, "0X1000", 4096 },
		{ parse_count, "64k", 64000 },
		{ parse_count, "64Ki", 65536 },
		{ parse_count, "1.1M", 1100000 },
		{ parse_count, "1e6", 1000000 },
		{ parse_count, "1,234,567", 1234567 },
		{ parse_count, "400_000", 400000 },
		{ parse_count, "18446744073709551615", G_MAXUINT64 },
		{ parse_size, "64k", 65536 },
		{ parse_size, "64 KB", 65536 },
		{ parse_size, "1m", 1 << 20 },
		{ parse_size, "1.5GiB", 3ULL << 29 },
		{ parse_duration, "2s", 2 * SECOND },
		{ parse_duration, "500MS", SECOND / 2 },
		{ parse_duration, ".3", SECOND / 10 * 3 },
		{ parse_duration, "1.5 min", 90 * SECOND },
		{ parse_duration, "20µs", 20000 },
		{ parse_address, "7F00", 0x7f00 },
		{ parse_address, "0xffffffffffffffff", G_MAXUINT64 },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		__u64 value = 1;

		if (cases[i].parse(cases[i].text, &value) || value != cases[i].value)
			fail_msg("'%s' gave %llu", cases[i].text, value);
	}
}

static void bad_values_name_their_fault(void **state G_GNUC_UNUSED)
{
	static const struct {
		value_parser *parse;
		const char *text;
		const char *complaint;
	} cases[] = {
		{ parse_count, "", "whole number" },
		{ parse_count, "-1", "whole number" },
		{ parse_count, "1.5", "whole number" },
		{ parse_count, "nan", "whole number" },
		{ parse_count, "18446744073709551616", "too large" },
		{ parse_count, "1e9999", "too large" },
		{ parse_positive, "0", "above zero" },
		{ parse_positive32, "4294967296", "too large" },
		{ parse_size, "1,5M", "size such as" },
		{ parse_size, "0,500M", "size such as" },
		{ parse_size, "2s", "size such as" },
		{ parse_size, "2 k kb", "size such as" },
		{ parse_duration, "5k", "time such as" },
		{ parse_percent, "0.5%", "whole percentage" },
		{ parse_pid, "12,13", "one process id" },
		{ parse_pid, "0", "one process id" },
		{ parse_cpus, "3-1", "0-3,8" },
		{ parse_cpus, "", "0-3,8" },
		{ parse_cpus, "0-4000000000", "end at 8191" },
		{ parse_address, "0x10000000000000000", "64 bits" },
		{ parse_range, "1000", "FROM-TO" },
		{ parse_range, "2000-1000", "end after" },
		{ parse_range, "ffffffffffffff00+1M", "end after" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		struct cpus anything = {};
		const char *problem = cases[i].parse(cases[i].text, &anything);

		if (!problem || !strstr(problem, cases[i].complaint))
			fail_msg("'%s' gave: %s", cases[i].text, problem ?: "no complaint");
	}
}

static void ranges_are_read(void **state G_GNUC_UNUSED)
{
	static const char *const texts[] = { "0x1000-0x3000", "1000 - 3000", "0X1000+8K" };
	struct address_range range;

	for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
		assert_null(parse_range(texts[i], &range));
		assert_int_equal(range.from, 0x1000);
		assert_int_equal(range.to, 0x3000);
	}
	assert_null(parse_range("0x1000-", &range));
	assert_int_equal(range.to, 0);
}

static void cpu_lists_are_read_and_written(void **state G_GNUC_UNUSED)
{
	g_autofree char *text = NULL;
	struct cpus cpus = {};

	assert_null(parse_cpus("8, 0-3,63-65", &cpus));
	assert_null(parse_cpus("8191,2", &cpus));
	assert_int_equal(cpus_count(&cpus), 9);
	text = cpus_format(&cpus);
	assert_string_equal(text, "0-3,8,63-65,8191");
}

static void events_are_read(void **state G_GNUC_UNUSED)
{
	static const struct {
		const char *text;
		__u32 event, raw_event, min_latency;
	} cases[] = {
		{ "MEM", ADDRTRACE_EVENT_MEM },
		{ "ibs_op//", ADDRTRACE_EVENT_MEM },
		{ "ibs_op/cnt_ctl=1/p", ADDRTRACE_EVENT_MEM },
		{ "loads,stores", ADDRTRACE_EVENT_MEM },
		{ "cpu/mem-loads,ldlat=30/P,cpu/mem-stores/P", ADDRTRACE_EVENT_MEM, 0, 30 },
		{ "mem-loads:upp", ADDRTRACE_EVENT_LOADS },
		{ "cpu_core/mem-loads,ldlat=50/", ADDRTRACE_EVENT_LOADS, 0, 50 },
		{ "MEM_TRANS_RETIRED.LOAD_LATENCY_GT_128", ADDRTRACE_EVENT_LOADS, 0, 129 },
		{ "MEM_INST_RETIRED.ALL_STORES", ADDRTRACE_EVENT_STORES },
		{ "read", ADDRTRACE_EVENT_LOADS },
		{ "Writes", ADDRTRACE_EVENT_STORES },
		{ "L1-dcache-load-misses", ADDRTRACE_EVENT_L1_MISS },
		{ "mem_load_retired.l2_hit:pp", ADDRTRACE_EVENT_L2_HIT },
		{ "L2_miss", ADDRTRACE_EVENT_L2_MISS },
		{ "l3miss", ADDRTRACE_EVENT_L3_MISS },
		{ "LLC-load-misses", ADDRTRACE_EVENT_L3_MISS },
		{ "MEM_LOAD_UOPS_RETIRED.LLC_MISS", ADDRTRACE_EVENT_L3_MISS },
		{ "ibs_op/l3missonly=1/", ADDRTRACE_EVENT_L3_MISS },
		{ "dTLB-misses", ADDRTRACE_EVENT_TLB_MISS },
		{ "raw:0x20D1", ADDRTRACE_EVENT_RAW, 0x20d1 },
		{ "r81d0:pp", ADDRTRACE_EVENT_RAW, 0x81d0 },
		{ "0x8d1", ADDRTRACE_EVENT_RAW, 0x8d1 },
		{ "raw=8d1", ADDRTRACE_EVENT_RAW, 0x8d1 },
		{ "cpu/event=0xd1,umask=0x20/pp", ADDRTRACE_EVENT_RAW, 0x20d1 },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		struct addrtrace_config got = { EVENT_NOT_CHOSEN };

		if (parse_event(cases[i].text, &got) || got.event != cases[i].event ||
		    got.raw_event != cases[i].raw_event || got.min_latency != cases[i].min_latency)
			fail_msg("'%s' gave %u, %#x, %u", cases[i].text, got.event, got.raw_event,
				 got.min_latency);
	}
}

static void bad_events_get_advice(void **state G_GNUC_UNUSED)
{
	static const char *const cases[][2] = {
		{ "l3-mis", "did you mean 'l3-miss'" },
		{ "laods", "did you mean 'loads'" },
		{ "cycles", "the choices are full, mem, loads" },
		{ "", "the choices are" },
		{ "\xff\xfe", "the choices are" },
		{ "mem-loads:k", "--kernel" },
		{ "l2-hit,l2-miss", "one event" },
		{ "raw:0x12345", "raw:0x20d1" },
		{ "cpu/mem-loads,inv=1/", "'inv'" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		struct addrtrace_config config = { EVENT_NOT_CHOSEN };
		const char *problem = parse_event(cases[i][0], &config);

		if (!problem || !strstr(problem, cases[i][1]))
			fail_msg("'%s' gave: %s", cases[i][0], problem ?: "no complaint");
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(numbers_are_read),
		cmocka_unit_test(bad_values_name_their_fault),
		cmocka_unit_test(ranges_are_read),
		cmocka_unit_test(cpu_lists_are_read_and_written),
		cmocka_unit_test(events_are_read),
		cmocka_unit_test(bad_events_get_advice),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
