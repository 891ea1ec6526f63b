// SPDX-License-Identifier: GPL-2.0
/* Names that stay text, and numbers that come out as printf() would have them. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <linux/addrtrace.h>

#include "base/json.h"
#include "output/sink.h"
#include "base/text.h"

static void check(char *(*escape)(const char *), const char *text, const char *expected)
{
	g_autofree char *escaped = escape(text);

	assert_string_equal(escaped, expected);
}

static void a_terminal_gets_no_control_characters(void **state G_GNUC_UNUSED)
{
	check(text_printable, "caf\xc3\xa9 \xe6\x97\xa5", "caf\xc3\xa9 \xe6\x97\xa5");
	check(text_printable, "\033[2J\n\t\x7f", "\\x1b[2J\\x0a\\x09\\x7f");
	check(text_printable, "\xc2\x9b", "\\xc2\\x9b"); /* CSI */
	check(text_printable, "\xe2\x80\xa8", "\\xe2\\x80\\xa8"); /* line separator */
	check(text_printable, "\xe2\x80\x8f", "\\xe2\\x80\\x8f"); /* right-to-left mark */
	check(text_printable, "\xff\xe6\x97", "\\xff\\xe6\\x97"); /* cut within a character */
}

static void a_spreadsheet_gets_no_formula(void **state G_GNUC_UNUSED)
{
	check(text_csv, "kworker/0:1", "kworker/0:1");
	check(text_csv, "", "");
	check(text_csv, "=1+1", "'=1+1");
	check(text_csv, "  @x", "'  @x");
	check(text_csv, "-bash", "'-bash");
	check(text_csv, "+\"a\",b", "\"'+\"\"a\"\",b\"");
	check(text_csv, "\t=1", "\\x09=1");
	check(text_csv, "a;=1", "\"a;'=1\"");
}

static void xml_and_json_get_no_markup(void **state G_GNUC_UNUSED)
{
	json_auto_t *string = text_json("\"\xff");

	check(text_xml, "<a b=\"&\">\001", "&lt;a b=&quot;&amp;&quot;&gt;\\x01");
	assert_string_equal(json_string_value(string), "\"\\xff");
}

static void check_number(__u64 value)
{
	char got[SINK_LINE], expected[SINK_LINE], *at = got;

	at = put_text(put_decimal(at, value), " ");
	at = put_text(put_address(at, value), " ");
	at = put_text(put_hex(at, value, 8), " ");
	at = put_text(put_padded(at, value, 9, '0'), " ");
	*put_padded(at, value, 4, ' ') = '\0';
	g_snprintf(expected, sizeof(expected), "%llu 0x%llx %08llx %09llu %4llu", value, value,
		   value, value, value);
	assert_string_equal(got, expected);
}

static void numbers_are_those_of_printf(void **state G_GNUC_UNUSED)
{
	for (__u64 value = 0; value < 20000; value++) {
		check_number(value);
		check_number(value * 10001);
		check_number(value * 0x9e3779b97f4a7c15ULL >> value % 64);
	}
	for (__u64 power = 1, n = 0; n < 20; power *= 10, n++) {
		check_number(power - 1);
		check_number(power);
	}
	check_number(G_MAXUINT64);
}

static void the_names_match_the_uapi(void **state G_GNUC_UNUSED)
{
	assert_string_equal(addrtrace_event_name(ADDRTRACE_EVENT_RAW), "raw");
	assert_null(addrtrace_event_name(ADDRTRACE_EVENT_COUNT));
	assert_string_equal(addrtrace_level_name(ADDRTRACE_LEVEL_DRAM), "dram");
	assert_string_equal(addrtrace_level_name(ADDRTRACE_LEVEL_L3_MISS), "l3-miss");
	assert_null(addrtrace_level_name(ADDRTRACE_LEVEL_COUNT));
	assert_string_equal(addrtrace_op_name(ADDRTRACE_SAMPLE_STORE), "store");
	assert_string_equal(addrtrace_unit_name(ADDRTRACE_UNIT_CYCLES), "cycles");
	assert_string_equal(addrtrace_target_name(ADDRTRACE_TARGET_CGROUP), "cgroup");
	assert_string_equal(addrtrace_end_name(ADDRTRACE_END_SHUTDOWN), "shutdown");
	assert_string_equal(addrtrace_field_name(__builtin_ctz(ADDRTRACE_FIELD_EXACT_IP)),
			    "exact-ip");
	assert_string_equal(addrtrace_halted_name(__builtin_ctz(ADDRTRACE_HALTED_ENDED)), "ended");
	assert_string_equal(name_of(addrtrace_level_name, 200), "unknown");
}

static void settings_have_one_form_in_json(void **state G_GNUC_UNUSED)
{
	const struct addrtrace_config config = {
		.event = ADDRTRACE_EVENT_RAW,
		.raw_event = 0x81d0,
		.min_latency = 30,
		.target = ADDRTRACE_TARGET_ALL,
		.flags = ADDRTRACE_FLAG_PHYS,
		.max_overhead = 5,
	};
	json_auto_t *object = json_with_settings(json_object(), &config);
	g_autofree char *text = json_dumps(object, JSON_COMPACT);

	assert_string_equal(
		g_strdelimit(text, "\"", '\''),
		"{'event':'raw','raw_event':33232,'target':'all','flags':['phys'],'min_latency':30,'max_overhead':5}");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_terminal_gets_no_control_characters),
		cmocka_unit_test(a_spreadsheet_gets_no_formula),
		cmocka_unit_test(xml_and_json_get_no_markup),
		cmocka_unit_test(numbers_are_those_of_printf),
		cmocka_unit_test(the_names_match_the_uapi),
		cmocka_unit_test(settings_have_one_form_in_json),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
