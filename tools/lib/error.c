// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

#include <addrtrace/error.h>

int addrtrace_fail(struct addrtrace_error *error, int code, const char *format, ...)
{
	va_list arguments;

	if (!error)
		return -code;
	error->code = code;
	error->attribute = 0;
	errno = code;
	va_start(arguments, format);
	vsnprintf(error->message, sizeof(error->message), format, arguments);
	va_end(arguments);
	return -code;
}
