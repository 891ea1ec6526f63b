// SPDX-License-Identifier: GPL-2.0
#include <glib.h>

#include "base/enums.h"

const char *name_of(namer *names, unsigned int value)
{
	return names(value) ?: "unknown";
}

char *names_of_bits(namer *names, unsigned int bits, const char *separator)
{
	GString *text = g_string_new(NULL);

	for (; bits; bits &= bits - 1)
		g_string_append_printf(text, "%s%s", text->len ? separator : "",
				       name_of(names, __builtin_ctz(bits)));
	return g_string_free(text, FALSE);
}
