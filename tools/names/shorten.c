// SPDX-License-Identifier: GPL-2.0
/* Leaves out of a long name what tells least about it. */
#include <string.h>

#include "base/words.h"
#include "names/brackets.h"
#include "names/spelling.h"

#define MARK ".."

/* Not so the brackets of "<T as Trait>::method" and "(anonymous namespace)". */
static bool opens_list(const char *name, size_t at)
{
	if (!at || (name[at] != '<' && name[at] != '('))
		return false;
	if (name[at - 1] == ':')
		return name[at] == '<' && strncmp(name + at, "<impl ", strlen("<impl "));
	if (name[at - 1] == ' ')
		return at > 1 && name[at - 2] == '<';
	return is_word_character(name[at - 1]) || strchr(">)]=+-/", name[at - 1]) ||
	       (name[at] == '(' && strchr("<*&", name[at - 1]) && name[at + 1] != 'a');
}

/*
 * Empties the lists that lie within @levels others. With @parameters, an outermost list of
 * parameters stays all the same.
 */
static char *empty_lists(const char *name, unsigned int levels, bool parameters)
{
	g_autofree unsigned int *distances = brackets_match(name);
	size_t ends[MAX_BRACKET_DEPTH], depth = 0;
	GString *out = g_string_new(NULL);

	for (size_t at = 0; name[at]; at++) {
		g_string_append_c(out, name[at]);
		if (depth && at == ends[depth - 1])
			depth--;
		if (distances[at] <= strlen(MARK) + 1 || !opens_list(name, at))
			continue;
		if (depth < levels || (parameters && !depth && name[at] == '(')) {
			ends[depth++] = at + distances[at];
		} else {
			g_string_append(out, MARK);
			at += distances[at] - 1;
		}
	}
	return g_string_free(out, FALSE);
}

/* In Rust's "<a::Type as b::Trait>::method", the modules tell less than the type. */
static char *drop_modules(const char *name)
{
	g_autofree unsigned int *distances = brackets_match(name);
	size_t end = name[0] == '<' ? distances[0] : 0, at = 0;
	GString *out = g_string_new(NULL);

	for (size_t length; at < end; at += length) {
		length = token_length(name + at);
		if (g_ascii_islower(name[at]) && !strncmp(name + at + length, "::", 2))
			length += 2;
		else
			g_string_append_len(out, name + at, length);
	}
	return g_string_free(g_string_append(out, name + at), FALSE);
}

/* What follows the return type. Only the instance of a function template has one. */
static const char *past_return_type(const char *name, const unsigned int *distances)
{
	const char *start = name;

	for (size_t at = 0; name[at]; at += distances[at] + token_length(name + at)) {
		if (name[at] == '(' && at && name[at - 1] == '>')
			return start;
		if (!strncmp(name + at, "operator", strlen("operator")))
			return start;
		if (name[at] == '(' && opens_list(name, at))
			break;
		if (name[at] == ' ')
			start = name + at + 1;
	}
	return name;
}

static char *drop_scopes(const char *given, size_t width)
{
	g_autofree char *whole = drop_modules(given);
	g_autofree unsigned int *distances = brackets_match(whole);
	const char *name = past_return_type(whole, distances), *rest = NULL;
	size_t left = display_width(name);
	g_autofree char *marked = NULL;

	if (left <= width)
		return g_strdup(name);
	for (const char *at = name; *at; at += distances[at - whole] + token_length(at)) {
		g_autofree char *dropped = NULL;

		if (strncmp(at, "::", 2) || at[2] == '<')
			continue;
		dropped = g_strndup(rest ?: name, at + 2 - (rest ?: name));
		left -= display_width(dropped);
		rest = ++at + 1;
		if (left + strlen(MARK) <= width)
			break;
	}
	marked = rest ? g_strconcat(MARK, rest, NULL) : g_strdup(name);
	return shorten(marked, width);
}

char *name_shorten(const char *name, size_t width)
{
	static const struct {
		unsigned int levels;
		bool parameters;
	} steps[] = { { 3 }, { 2 }, { 1 }, { 0, true }, { 0 } };
	g_autofree char *shorter = g_strdup(name);

	for (size_t i = 0; i < G_N_ELEMENTS(steps) && display_width(shorter) > width; i++) {
		g_free(shorter);
		shorter = empty_lists(name, steps[i].levels, steps[i].parameters);
	}
	return display_width(shorter) > width ? drop_scopes(shorter, width) :
						g_steal_pointer(&shorter);
}
