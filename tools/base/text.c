// SPDX-License-Identifier: GPL-2.0
#include <glib.h>
#include <stdbool.h>
#include <string.h>

#include "base/text.h"

static bool is_shown(gunichar c)
{
	return g_unichar_validate(c) && g_unichar_isprint(c) &&
	       g_unichar_type(c) != G_UNICODE_LINE_SEPARATOR &&
	       g_unichar_type(c) != G_UNICODE_PARAGRAPH_SEPARATOR;
}

char *text_printable(const char *text)
{
	GString *safe = g_string_new(NULL);

	while (*text) {
		gunichar c = g_utf8_get_char_validated(text, -1);

		if (is_shown(c)) {
			g_string_append_unichar(safe, c);
			text = g_utf8_next_char(text);
		} else {
			g_string_append_printf(safe, "\\x%02x", *text++ & 0xff);
		}
	}
	return g_string_free(safe, FALSE);
}

char *text_csv(const char *text)
{
	g_autofree char *printable = text_printable(text);
	GString *cell = g_string_new(NULL);

	for (const char *c = printable; *c; c++) {
		char lead = c[strspn(c, " \"")];

		/* In many locales a semicolon begins a cell, even within our quotes. */
		if ((c == printable || c[-1] == ';') && lead && strchr("=+-@", lead))
			g_string_append_c(cell, '\'');
		g_string_append_c(cell, *c);
	}
	if (strpbrk(cell->str, "\",;")) {
		g_string_replace(cell, "\"", "\"\"", 0);
		g_string_prepend_c(cell, '"');
		g_string_append_c(cell, '"');
	}
	return g_string_free(cell, FALSE);
}

char *text_xml(const char *text)
{
	g_autofree char *printable = text_printable(text);

	return g_markup_escape_text(printable, -1);
}

json_t *text_json(const char *text)
{
	g_autofree char *printable = text_printable(text);

	return json_string(printable);
}
