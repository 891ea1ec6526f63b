// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "abi.h"

static bool report(bool passed, const char *name, va_list arguments)
{
	printf("%s - %s", passed ? "ok" : "not ok", sizeof(long) == 4 ? "32-bit: " : "");
	vprintf(name, arguments);
	putchar('\n');
	return passed;
}

bool check(bool passed, const char *name, ...)
{
	va_list arguments;

	va_start(arguments, name);
	report(passed, name, arguments);
	va_end(arguments);
	return passed;
}

bool check_error(int error, int expected, const char *name, ...)
{
	va_list arguments;

	va_start(arguments, name);
	if (!report(error == expected, name, arguments))
		printf("# got %s, not %s\n", strerrorname_np(error), strerrorname_np(expected));
	va_end(arguments);
	return error == expected;
}

void check_audit(const struct audit *audit, enum addrtrace_end end, const char *name)
{
	const char *fault = audit_verdict(audit);

	if (!check(!fault && audit->samples && audit->state.end == end, "%s", name))
		printf("# %s; %llu samples, end %u\n", fault ?: "well formed", audit->samples,
		       audit->state.end);
}

long must(long result, const char *what)
{
	if (result < 0)
		err(EXIT_FAILURE, "%s", what);
	return result;
}
