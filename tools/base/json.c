// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>

#include "base/json.h"
#include "base/text.h"

void json_set_text(json_t *object, const char *member, const char *text)
{
	json_object_set_new(object, member, text ? text_json(text) : json_null());
}

void json_set_count(json_t *object, const char *member, __u64 count)
{
	json_object_set_new(object, member, json_integer((json_int_t)count));
}

json_t *json_with_books(json_t *object, const struct addrtrace_books *books)
{
	json_object_update_new(object, json_pack("{sIsIsIsIsI}", "taken", books->taken, "written",
						 books->written, "filtered", books->filtered,
						 "invalid", books->invalid, "lost", books->lost));
	return object;
}

json_t *json_with_settings(json_t *object, const struct addrtrace_config *config)
{
	json_set_text(object, "event", name_of(addrtrace_event_name, config->event));
	json_set_count(object, "raw_event", config->raw_event);
	json_set_text(object, "target", name_of(addrtrace_target_name, config->target));
	json_object_set_new(object, "flags", json_bit_names(addrtrace_flag_name, config->flags));
	json_set_count(object, "min_latency", config->min_latency);
	json_set_count(object, "max_overhead", config->max_overhead);
	return object;
}

json_t *json_bit_names(namer *names, unsigned int bits)
{
	json_t *array = json_array();

	for (; bits; bits &= bits - 1)
		json_array_append_new(array, json_string(name_of(names, __builtin_ctz(bits))));
	return array;
}

json_t *json_problems(const struct addrtrace_trace *trace)
{
	json_t *array = json_array();
	const char *problem;

	for (size_t i = 0; (problem = addrtrace_trace_problem(trace, i)); i++)
		json_array_append_new(array, text_json(problem));
	return array;
}

json_t *json_address(__u64 address)
{
	return json_sprintf("0x%llx", address);
}

void json_print(json_t *root)
{
	json_dumpf(root, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(10));
	putchar('\n');
	json_decref(root);
}
