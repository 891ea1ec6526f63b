// SPDX-License-Identifier: GPL-2.0
#include "names/brackets.h"

#include <string.h>

#define OPERATOR "operator"

static size_t operator_length(const char *text)
{
	static const char *const operators[] = { "<=>", "<<=", ">>=", "->*", "<<", ">>", "<=",
						 ">=",	"->",  "()",  "[]",  "<",  ">",	 "," };

	for (size_t i = 0; i < G_N_ELEMENTS(operators); i++) {
		if (!strncmp(text, operators[i], strlen(operators[i])))
			return strlen(operators[i]);
	}
	return 0;
}

size_t token_length(const char *text)
{
	size_t length = 0;

	while (is_word_character(text[length]))
		length++;
	if (length == strlen(OPERATOR) && !strncmp(text, OPERATOR, length))
		return length + operator_length(text + length);
	return length ?: 1 + !strncmp(text, "->", 2);
}

static char opener_of(char closer)
{
	static const char openers[] = "<([{", closers[] = ">)]}";
	const char *found = strchr(closers, closer);

	return found ? openers[found - closers] : '\0';
}

unsigned int *brackets_match(const char *name)
{
	unsigned int *distances = g_new0(unsigned int, strlen(name) + 1);
	size_t open[MAX_BRACKET_DEPTH], depth = 0, too_deep = 0;

	for (size_t at = 0; name[at]; at += token_length(name + at)) {
		char opener = opener_of(name[at]);

		if (strchr("<([{", name[at])) {
			if (depth < MAX_BRACKET_DEPTH)
				open[depth++] = at;
			else
				too_deep++;
		} else if (opener && too_deep) {
			too_deep--;
		} else if (opener) {
			/* A "<" that is still open at the end of a parenthesis was a comparison. */
			while (opener != '<' && depth && name[open[depth - 1]] == '<')
				depth--;
			if (depth && name[open[depth - 1]] == opener) {
				depth--;
				distances[open[depth]] = at - open[depth];
			}
		}
	}
	return distances;
}
