// SPDX-License-Identifier: GPL-2.0
#include <glib.h>

#include "base/sysfs.h"

char *file_text(const char *format, ...)
{
	g_autofree char *path = NULL;
	va_list arguments;
	char *text;

	va_start(arguments, format);
	path = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	return g_file_get_contents(path, &text, NULL, NULL) ? g_strstrip(text) : g_strdup("");
}
