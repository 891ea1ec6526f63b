// SPDX-License-Identifier: GPL-2.0
#include "json.h"

json_t *json_with_books(json_t *object, const struct addrtrace_books *books)
{
	json_object_update_new(object, json_pack("{sIsIsIsIsI}", "taken", books->taken, "written",
						 books->written, "filtered", books->filtered,
						 "invalid", books->invalid, "lost", books->lost));
	return object;
}

json_t *json_bit_names(namer *names, unsigned int bits)
{
	json_t *array = json_array();

	for (; bits; bits &= bits - 1)
		json_array_append_new(array, json_string(name_of(names, __builtin_ctz(bits))));
	return array;
}
