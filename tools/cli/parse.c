// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/clocks.h"
#include "base/cpus.h"
#include "cli/parse.h"

#define KIB 1024ULL
#define MIB (KIB * KIB)
#define GIB (MIB * KIB)
#define TIB (GIB * KIB)

struct unit {
	const char *names; /* each between blanks */
	__u64 factor;
};

struct quantity {
	const char *expected;
	__u64 bare_factor;
	bool whole; /* a fraction is refused, not rounded */
	struct unit units[8];
};

static const struct quantity counts = {
	"expected a whole number such as 4096 or 64k",
	1,
	true,
	{ { " k ", 1000 },
	  { " m ", 1000000 },
	  { " g ", 1000000000 },
	  { " ki ", KIB },
	  { " mi ", MIB },
	  { " gi ", GIB } },
};

static const struct quantity sizes = {
	"expected a size such as 64k or 1M",
	1,
	false,
	{ { " b byte bytes ", 1 },
	  { " k kb ki kib ", KIB },
	  { " m mb mi mib ", MIB },
	  { " g gb gi gib ", GIB },
	  { " t tb ti tib ", TIB } },
};

static const struct quantity durations = {
	"expected a time such as 2s or 500ms",
	NS_PER_SECOND,
	false,
	{ { " ns nsec ", 1 },
	  { " us usec µs μs ", NS_PER_SECOND / 1000000 },
	  { " ms msec ", NS_PER_MS },
	  { " s sec secs second seconds ", NS_PER_SECOND },
	  { " m min mins minute minutes ", 60 * NS_PER_SECOND },
	  { " h hr hour hours ", 3600 * NS_PER_SECOND } },
};

static const struct quantity percentages = {
	"expected a whole percentage such as 5 or 5%",
	1,
	true,
	{ { " % ", 1 } },
};

static const char too_large[] = "the number is too large";

const char *complaint(const char *format, ...)
{
	static char *text;
	va_list arguments;
	char *previous = text;

	va_start(arguments, format);
	text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	g_free(previous);
	return text;
}

static __u64 unit_factor(const struct quantity *quantity, const char *name)
{
	g_autofree char *word = g_strdup_printf(" %s ", name);

	if (!*name)
		return quantity->bare_factor;
	for (const struct unit *unit = quantity->units; unit->names; unit++) {
		if (!strchr(name, ' ') && strstr(unit->names, word))
			return unit->factor;
	}
	return 0;
}

/* Only separators of whole thousands go, so that the decimal comma in "1,5M" is refused. */
static void drop_separators(char *text)
{
	char *kept = text;

	for (const char *c = text; *c; c++) {
		if (!strchr(",_'", *c) || c == text || !g_ascii_isdigit(c[-1]) ||
		    strspn(c + 1, "0123456789") != 3 || (c == text + 1 && *text == '0'))
			*kept++ = *c;
	}
	*kept = '\0';
}

/* x86's long double holds every 64-bit integer exactly. */
typedef long double precise_t;

static const char *parse_quantity(const char *text, const struct quantity *quantity, __u64 *value)
{
	g_autofree char *clean = g_strstrip(g_ascii_strdown(text, -1));
	precise_t number;
	__u64 factor;
	char *unit;

	drop_separators(clean);
	if (!g_ascii_isdigit(clean[*clean == '.']))
		return quantity->expected;
	number = strtold(clean, &unit);
	factor = unit_factor(quantity, g_strchug(unit));
	if (!factor)
		return quantity->expected;
	number *= factor;
	if (number > G_MAXUINT64)
		return too_large;
	*value = number < G_MAXINT64 ? number + 0.5L : number;
	if (quantity->whole && ABS(number - (precise_t)*value) > 0.000001L)
		return quantity->expected;
	return NULL;
}

static const char *parse_above_zero(const char *text, const struct quantity *quantity, __u64 *value)
{
	const char *problem = parse_quantity(text, quantity, value);

	return problem || *value ? problem : "it must be above zero";
}

static const char *parse_narrow(const char *text, const struct quantity *quantity, __u32 *target)
{
	__u64 value = 0;
	const char *problem = parse_above_zero(text, quantity, &value);

	*target = value;
	return problem || value == *target ? problem : too_large;
}

const char *parse_flag(const char *text G_GNUC_UNUSED, void *target)
{
	*(bool *)target = true;
	return NULL;
}

const char *parse_text(const char *text, void *target)
{
	*(const char **)target = text;
	return *text ? NULL : "it must not be empty";
}

const char *parse_count(const char *text, void *target)
{
	return parse_quantity(text, &counts, target);
}

const char *parse_positive(const char *text, void *target)
{
	return parse_above_zero(text, &counts, target);
}

const char *parse_positive32(const char *text, void *target)
{
	return parse_narrow(text, &counts, target);
}

const char *parse_size(const char *text, void *target)
{
	return parse_above_zero(text, &sizes, target);
}

const char *parse_duration(const char *text, void *target)
{
	return parse_quantity(text, &durations, target);
}

const char *parse_percent(const char *text, void *target)
{
	return parse_narrow(text, &percentages, target);
}

const char *parse_pid(const char *text, void *target)
{
	g_autofree char *clean = g_strstrip(g_strdup(text));
	guint64 pid;

	if (!g_ascii_string_to_unsigned(clean, 10, 1, G_MAXINT32, &pid, NULL))
		return "expected one process id, such as 1234";
	*(__u32 *)target = pid;
	return NULL;
}

const char *parse_cpus(const char *text, void *target)
{
	int err = cpus_parse(target, text);

	if (err == -ERANGE)
		return complaint("CPU numbers end at %d", ADDRTRACE_MAX_CPUS - 1);
	return err ? "expected a list of CPUs such as 0-3,8" : NULL;
}

const char *parse_address(const char *text, void *target)
{
	g_autofree char *clean = g_strstrip(g_ascii_strdown(text, -1));
	const char *digits = g_str_has_prefix(clean, "0x") ? clean + 2 : clean;
	guint64 address;

	if (!g_ascii_string_to_unsigned(digits, 16, 0, G_MAXUINT64, &address, NULL))
		return "expected a hexadecimal address of at most 64 bits, such as 0x7f0000001000";
	*(__u64 *)target = address;
	return NULL;
}

const char *parse_range(const char *text, void *target)
{
	g_autofree char *from = g_strstrip(g_strdup(text));
	struct address_range *range = target;
	char *rest = strpbrk(from, "-+");
	const char *problem;
	bool sized;

	if (!rest)
		return "expected FROM-TO or FROM+SIZE, such as 0x1000-0x2000 or 0x1000+4k";
	sized = *rest == '+';
	*rest++ = '\0';
	range->to = 0;
	problem = parse_address(from, &range->from);
	if (problem || (!sized && !*rest))
		return problem;
	problem = sized ? parse_size(rest, &range->to) : parse_address(rest, &range->to);
	if (problem)
		return problem;
	if (sized)
		range->to += range->from;
	return range->to > range->from ? NULL : "the range must end after it begins";
}
