// SPDX-License-Identifier: GPL-2.0
/* The driver feeds views from a live session, here a made-up one, as its records come. */
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/mman.h>

#include <cmocka.h>

#include "analysis/live.h"
#include "analysis/report.h"

#define PID    100
#define WEIGHT 10
#define START  1000
#define MEMORY 0x100000

struct fixture {
	struct live *live;
	struct input input;
	struct driver driver;
};

static void add_record(struct fixture *fixture, __u32 cpu, union addrtrace_record record)
{
	live_add_records(fixture->live, cpu, &record, 1);
}

static void add_samples(struct fixture *fixture, __u32 cpu, __u64 time, size_t count)
{
	g_autofree union addrtrace_record *records = g_new0(union addrtrace_record, count);

	for (size_t i = 0; i < count; i++)
		records[i].sample = (struct addrtrace_sample){ .type = ADDRTRACE_RECORD_SAMPLE,
							       .time = time,
							       .pid = PID,
							       .tid = PID + cpu,
							       .vaddr = MEMORY };
	live_add_records(fixture->live, cpu, records, count);
}

static void add_mapping(struct fixture *fixture, __u64 time, const char *name)
{
	live_add_sideband(fixture->live,
			  &(struct addrtrace_sideband){ .time = time,
							.type = ADDRTRACE_SIDEBAND_MMAP,
							.pid = PID,
							.tid = PID,
							.prot = PROT_READ,
							.flags = MAP_PRIVATE,
							.start = MEMORY,
							.length = PAGE_BYTES,
							.name = name });
}

static int set_up(void **state)
{
	struct fixture *fixture = g_new0(struct fixture, 1);

	fixture->live = live_new(NULL);
	for (__u32 cpu = 2; cpu--;)
		add_record(fixture, cpu,
			   (union addrtrace_record){ .start = { .type = ADDRTRACE_RECORD_START,
								.time = START,
								.cpu = cpu,
								.weight = WEIGHT,
								.unit = ADDRTRACE_UNIT_EVENTS } });
	input_open_live(&fixture->input, fixture->live, &(struct filter){});
	driver_init(&fixture->driver, &fixture->input, (struct driver_options){ .threads = 3 });
	*state = fixture;
	return 0;
}

static int tear_down(void **state)
{
	struct fixture *fixture = *state;

	driver_clear(&fixture->driver);
	input_close(&fixture->input);
	live_free(fixture->live);
	g_free(fixture);
	return 0;
}

/* @expected has "MEMBER=ESTIMATE " for each row. */
static void assert_rows(struct view *view, const char *member, const char *expected)
{
	struct section *section = section_new(view, "rows", NULL);
	g_autoptr(GString) rows = g_string_new(NULL);

	for (size_t i = 0; i < section->entries->len; i++) {
		json_auto_t *row = section_row(section, i);
		g_autofree char *value = json_dumps(json_object_get(row, member), JSON_ENCODE_ANY);

		g_string_append_printf(rows, "%s=%lld ", value,
				       json_integer_value(json_object_get(row, "estimate")));
	}
	section_free(section);
	assert_string_equal(rows->str, expected);
}

static void each_run_adds_what_has_come_since(void **state)
{
	struct fixture *fixture = *state;
	struct view *views[] = { view_new(&mapping_view, &fixture->driver, (struct view_options){}),
				 view_new(&thread_view, &fixture->driver,
					  (struct view_options){}) };

	add_mapping(fixture, START, "[heap]");
	add_samples(fixture, 0, START + 1, 30000);
	add_samples(fixture, 1, START + 1, 5);
	assert_int_equal(driver_run(&fixture->driver, views, 2, NULL), 0);
	assert_rows(views[0], "mapping", "\"[heap]\"=300050 ");
	assert_rows(views[1], "tid", "100=300000 101=50 ");

	add_mapping(fixture, START + 10, "[stack]");
	add_record(fixture, 1,
		   (union addrtrace_record){ .weight = { .type = ADDRTRACE_RECORD_WEIGHT,
							 .time = START + 11,
							 .weight = 4 * WEIGHT,
							 .detail_weight = 4 * WEIGHT } });
	add_samples(fixture, 1, START + 12, 20000);
	/* This one was taken before the mapping changed, and is delivered after. */
	add_samples(fixture, 0, START + 2, 1);
	assert_int_equal(driver_run(&fixture->driver, views, 2, NULL), 0);
	assert_rows(views[0], "mapping", "\"[stack]\"=800000 \"[heap]\"=300060 ");
	assert_rows(views[1], "tid", "101=800050 100=300010 ");
	assert_int_equal(fixture->driver.totals.samples, 50006);
	view_free(views[0]);
	view_free(views[1]);
}

static void the_head_tells_of_loss(void **state)
{
	struct fixture *fixture = *state;
	struct report report;

	add_samples(fixture, 0, START + 1, 3);
	add_record(fixture, 0,
		   (union addrtrace_record){ .lost = { .type = ADDRTRACE_RECORD_LOST,
						       .time = START + 2,
						       .until = START + 3,
						       .count = 7,
						       .causes = ADDRTRACE_LOST_RING_FULL } });
	assert_int_equal(report_make(&report, &fixture->driver, NULL, (struct view_options){},
				     NULL),
			 0);
	assert_int_equal(json_integer_value(json_object_get(report.head, "estimate")), 3 * WEIGHT);
	assert_int_equal(json_integer_value(json_object_get(report.head, "lost")), 7);
	report_clear(&report);
}

static void a_view_that_rereads_is_refused(void **state)
{
	struct fixture *fixture = *state;
	struct view *view = view_new(&sharing_view, &fixture->driver, (struct view_options){});

	assert_int_equal(driver_run(&fixture->driver, &view, 1, NULL), -ENOTSUP);
	view_free(view);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup_teardown(each_run_adds_what_has_come_since, set_up,
						tear_down),
		cmocka_unit_test_setup_teardown(the_head_tells_of_loss, set_up, tear_down),
		cmocka_unit_test_setup_teardown(a_view_that_rereads_is_refused, set_up, tear_down),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
