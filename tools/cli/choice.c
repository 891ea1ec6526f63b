// SPDX-License-Identifier: GPL-2.0
/* Picking a name from a list, and guessing what a misspelt one meant. */
#include <string.h>

#include "cli/parse.h"

#define MAX_NAME 64

/* Lower case, without blanks, hyphens or underscores. */
struct spelling {
	char letters[MAX_NAME + 1];
	size_t length;
};

static struct spelling spell(const char *text)
{
	struct spelling spelling = {};

	for (; *text && spelling.length < MAX_NAME; text++) {
		if (!g_ascii_isspace(*text) && *text != '-' && *text != '_')
			spelling.letters[spelling.length++] = g_ascii_tolower(*text);
	}
	return spelling;
}

/* Insertions, deletions, changes and swaps of neighbours that turn one into the other. */
static size_t distance(const struct spelling *from, const struct spelling *to)
{
	const char *a = from->letters, *b = to->letters;
	unsigned char cost[MAX_NAME + 1][MAX_NAME + 1] = {};

	for (size_t i = 0; i <= MAX_NAME; i++) {
		cost[i][0] = i;
		cost[0][i] = i;
	}
	for (size_t i = 1; i <= from->length; i++) {
		for (size_t j = 1; j <= to->length; j++) {
			int best = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;

			best = MIN(best, cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				best = MIN(best, cost[i - 2][j - 2] + 1);
			cost[i][j] = best;
		}
	}
	return cost[from->length][to->length];
}

const char *closest_choice(const char *text, choice_lister *choices)
{
	struct spelling typed = spell(text);
	size_t nearest = typed.length / 3 + 1;
	const char *closest = NULL;

	for (unsigned int i = 0; choices(i); i++) {
		struct spelling choice = spell(choices(i));
		size_t slips = distance(&typed, &choice);

		if (typed.length > 1 && g_str_has_prefix(choice.letters, typed.letters))
			slips = MIN(slips, nearest > 1);
		if (slips < nearest) {
			nearest = slips;
			closest = choices(i);
		}
	}
	return closest;
}

char *join_choices(choice_lister *choices, const char *separator)
{
	GString *list = g_string_new(NULL);

	for (unsigned int i = 0; choices(i); i++)
		g_string_append_printf(list, "%s%s", i ? separator : "", choices(i));
	return g_string_free(list, FALSE);
}

const char *parse_choice(const char *text, choice_lister *choices, unsigned int *index)
{
	struct spelling typed = spell(text);
	g_autofree char *list = NULL;
	const char *closest;

	for (unsigned int i = 0; choices(i); i++) {
		struct spelling choice = spell(choices(i));

		if (!strcmp(typed.letters, choice.letters)) {
			*index = i;
			return NULL;
		}
	}
	list = join_choices(choices, ", ");
	closest = closest_choice(text, choices);
	if (closest)
		return complaint("did you mean '%s'? The choices are %s", closest, list);
	return complaint("the choices are %s", list);
}
