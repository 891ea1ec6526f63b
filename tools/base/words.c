// SPDX-License-Identifier: GPL-2.0
#include "base/words.h"

#include <glib.h>
#include <stdio.h>

static const char *const events[] = {
	[ADDRTRACE_EVENT_MEM] = "loads and stores",
	[ADDRTRACE_EVENT_LOADS] = "loads",
	[ADDRTRACE_EVENT_STORES] = "stores",
	[ADDRTRACE_EVENT_L1_MISS] = "loads that missed L1",
	[ADDRTRACE_EVENT_L2_HIT] = "loads that hit L2",
	[ADDRTRACE_EVENT_L2_MISS] = "loads that missed L2",
	[ADDRTRACE_EVENT_L3_MISS] = "loads that missed L3",
	[ADDRTRACE_EVENT_TLB_MISS] = "accesses that missed the TLB",
	[ADDRTRACE_EVENT_FULL] = "loads and stores",
};

struct words count_words(__u64 count)
{
	struct words digits, words = {};
	int length = snprintf(digits.text, sizeof(digits.text), "%llu", count);
	char *next = words.text;

	for (int i = 0; i < length; i++) {
		if (i && (length - i) % 3 == 0)
			*next++ = ',';
		*next++ = digits.text[i];
	}
	return words;
}

/* Three significant digits, in the largest unit that fits. */
static struct words scaled(__u64 number, double step, const char *const *units)
{
	double value = (double)number;
	struct words words;

	for (; value >= step - 0.5 && units[1]; units++)
		value /= step;
	snprintf(words.text, sizeof(words.text), "%.*g%s", value < 999.5 ? 3 : 6,
		 value < 999.5 ? value : (double)(__u64)(value + 0.5), *units);
	return words;
}

struct words rounded_words(__u64 count)
{
	return scaled(count, 1000, (const char *[]){ "", "k", "M", "G", "T", "P", "E", NULL });
}

struct words size_words(__u64 bytes)
{
	return scaled(bytes, 1024,
		      (const char *[]){ " B", " KiB", " MiB", " GiB", " TiB", " PiB", " EiB",
					NULL });
}

struct words time_words(__u64 ns)
{
	return scaled(ns, 1000, (const char *[]){ " ns", " us", " ms", " s", NULL });
}

struct words event_words(const struct addrtrace_start *settings)
{
	struct words words;
	int length;

	if ((settings->event == ADDRTRACE_EVENT_MEM || settings->event == ADDRTRACE_EVENT_FULL) &&
	    settings->min_latency)
		length = snprintf(words.text, sizeof(words.text), "loads");
	else if (settings->event < G_N_ELEMENTS(events) && events[settings->event])
		length = snprintf(words.text, sizeof(words.text), "%s", events[settings->event]);
	else
		length = snprintf(words.text, sizeof(words.text), "events of raw:%#x",
				  settings->raw_event);
	if (settings->min_latency)
		snprintf(words.text + length, sizeof(words.text) - length,
			 " with a latency of %u cycles or more", settings->min_latency);
	return words;
}

static size_t character_width(const char *text)
{
	gunichar c = g_utf8_get_char(text);

	return g_unichar_iszerowidth(c) ? 0 : 1 + g_unichar_iswide(c);
}

size_t display_width(const char *text)
{
	size_t width = 0;

	for (; *text; text = g_utf8_next_char(text))
		width += character_width(text);
	return width;
}

char *shorten(const char *text, size_t width)
{
	static const char mark[] = "..";
	size_t used = sizeof(mark) - 1;
	const char *end = text;

	if (display_width(text) <= width)
		return g_strdup(text);
	for (; (used += character_width(end)) <= width; end = g_utf8_next_char(end))
		;
	return g_strdup_printf("%.*s%s", (int)(end - text), text, mark);
}
