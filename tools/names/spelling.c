// SPDX-License-Identifier: GPL-2.0
#include "names/spelling.h"

#include <string.h>

#include "names/brackets.h"

#define MAX_ARGUMENTS	 5
#define RUST_HASH_DIGITS 16

struct rewrite {
	const char *from;
	const char *to;
};

/* The first that fits whole words is taken. */
static const struct rewrite words[] = {
	{ "__cxx11::", "" },
	{ "std::__1::", "std::" },
	{ "std::_V2::", "std::" },
	{ "std::chrono::_V2::", "std::chrono::" },
	{ "long long unsigned int", "unsigned long long" },
	{ "long long int", "long long" },
	{ "long unsigned int", "unsigned long" },
	{ "long int", "long" },
	{ "short unsigned int", "unsigned short" },
	{ "short int", "short" },
	{ "__int128 unsigned", "unsigned __int128" },
};

#define ALLOCATOR "std::allocator<*"
#define TRAITS	  "std::char_traits<$>"
#define LESS	  "std::less<$>"
#define HASHING	  "std::hash<$>", "std::equal_to<$>"

/* In a default, "$" is the first argument, and "*" is whatever is left. */
static const struct {
	const char *templates; /* in std, each between spaces */
	const char *defaults[MAX_ARGUMENTS];
} standard_templates[] = {
	{ " vector deque list forward_list ", { NULL, ALLOCATOR } },
	{ " set multiset ", { NULL, LESS, ALLOCATOR } },
	{ " map multimap ", { NULL, NULL, LESS, ALLOCATOR } },
	{ " unordered_set unordered_multiset ", { NULL, HASHING, ALLOCATOR } },
	{ " unordered_map unordered_multimap ", { NULL, NULL, HASHING, ALLOCATOR } },
	{ " stack queue ", { NULL, "std::deque<$>" } },
	{ " priority_queue ", { NULL, "std::vector<$>", LESS } },
	{ " unique_ptr ", { NULL, "std::default_delete<$>" } },
	{ " span ", { NULL, "18446744073709551615*" } },
	{ " basic_string basic_string_view basic_ios basic_istream basic_ostream basic_iostream"
	  " basic_streambuf basic_filebuf basic_fstream basic_ifstream basic_ofstream"
	  " basic_stringbuf basic_stringstream basic_istringstream basic_ostringstream ",
	  { NULL, TRAITS, ALLOCATOR } },
};

/* Rust's types take these by default. A function's arguments have no defaults. */
static const char *const rust_defaults[] = {
	"alloc::alloc::Global",
	"std::hash::random::RandomState",
	"std::collections::hash::map::RandomState",
	NULL,
};

struct tidying {
	const char *name;
	const unsigned int *distances;
	GString *out;
};

static bool is_standard_default(const char *template, const GPtrArray *arguments)
{
	g_autofree char *word = g_strdup_printf(" %s ", template + strlen("std::"));
	const char *last = arguments->pdata[arguments->len - 1], *pattern = NULL;
	g_autoptr(GString) expected = NULL;

	for (size_t i = 0; i < G_N_ELEMENTS(standard_templates); i++) {
		if (arguments->len <= MAX_ARGUMENTS &&
		    strstr(standard_templates[i].templates, word))
			pattern = standard_templates[i].defaults[arguments->len - 1];
	}
	if (!pattern)
		return false;
	if (g_str_has_suffix(pattern, "*"))
		return !strncmp(last, pattern, strlen(pattern) - 1);
	expected = g_string_new(pattern);
	g_string_replace(expected, "$", arguments->pdata[0], 1);
	return !strcmp(last, expected->str);
}

static bool ends_with_default(const char *template, const GPtrArray *arguments)
{
	const char *scope = strrchr(template, ':');

	if (arguments->len < 2)
		return false;
	if (g_strv_contains(rust_defaults, arguments->pdata[arguments->len - 1]))
		return g_ascii_isupper(scope ? scope[1] : template[0]);
	return g_str_has_prefix(template, "std::") && is_standard_default(template, arguments);
}

/* As std::string is for std::basic_string<char>. It returns NULL if there is none. */
static char *alias_of(const char *template, const GPtrArray *arguments)
{
	static const struct rewrite characters[] = { { "char", "" }, { "wchar_t", "w" } };
	static const char prefix[] = "std::basic_";

	if (arguments->len != 1 || !g_str_has_prefix(template, prefix))
		return NULL;
	for (size_t i = 0; i < G_N_ELEMENTS(characters); i++) {
		if (!strcmp(arguments->pdata[0], characters[i].from))
			return g_strconcat("std::", characters[i].to, template + strlen(prefix),
					   NULL);
	}
	return NULL;
}

static void tidy_range(const struct tidying *tidying, size_t from, size_t to);

/* gcc writes "int const" where clang, and nearly everybody else, writes "const int". */
static void put_const_first(GString *argument)
{
	size_t length = strlen(g_strchomp(argument->str)), size = strlen(" const");

	if (length <= size || !g_str_has_suffix(argument->str, " const") ||
	    strchr("*)", argument->str[length - size - 1]))
		return;
	g_string_truncate(argument, length - size);
	g_string_insert(argument, (gssize)strspn(argument->str, " "), "const ");
}

static char *tidy_argument(const struct tidying *outer, size_t from, size_t to)
{
	struct tidying inner = { outer->name, outer->distances, g_string_new(NULL) };

	tidy_range(&inner, from, to);
	put_const_first(inner.out);
	return g_strstrip(g_string_free(inner.out, FALSE));
}

static GPtrArray *tidy_arguments(const struct tidying *tidying, size_t from, size_t to)
{
	GPtrArray *arguments = g_ptr_array_new_with_free_func(g_free);

	for (size_t at = from; at < to;
	     at += tidying->distances[at] + token_length(tidying->name + at)) {
		if (tidying->name[at] == ',') {
			g_ptr_array_add(arguments, tidy_argument(tidying, from, at));
			from = at + 1;
		}
	}
	g_ptr_array_add(arguments, tidy_argument(tidying, from, to));
	return arguments;
}

/* The qualified name at the end of the output, without the "::" that Rust may put after it. */
static char *last_name(const GString *out, size_t *start)
{
	size_t end = out->len -
		     (g_str_has_suffix(out->str + out->len - MIN(out->len, 2), "::") * 2);

	*start = end;
	while (*start && (is_word_character(out->str[*start - 1]) || out->str[*start - 1] == ':'))
		--*start;
	return g_strndup(out->str + *start, end - *start);
}

static void tidy_template(const struct tidying *tidying, size_t from, size_t to)
{
	g_autoptr(GPtrArray) arguments = tidy_arguments(tidying, from, to);
	g_autofree char *alias = NULL, *list = NULL;
	size_t start;
	g_autofree char *template = last_name(tidying->out, &start);

	while (ends_with_default(template, arguments))
		g_ptr_array_remove_index(arguments, arguments->len - 1);
	alias = alias_of(template, arguments);
	if (alias) {
		g_string_append(g_string_truncate(tidying->out, start), alias);
		return;
	}
	g_ptr_array_add(arguments, NULL);
	list = g_strjoinv(", ", (char **)arguments->pdata);
	g_string_append_printf(tidying->out, "<%s>", list);
}

/* Returns how much of @text it has dealt with. */
static size_t tidy_token(GString *out, const char *text)
{
	size_t length = token_length(text);

	for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
		size_t size = strlen(words[i].from);

		if (!strncmp(text, words[i].from, size) &&
		    !(is_word_character(text[size - 1]) && is_word_character(text[size]))) {
			g_string_append(out, words[i].to);
			return size;
		}
	}
	g_string_append_len(out, text, length);
	return length;
}

static void tidy_range(const struct tidying *tidying, size_t from, size_t to)
{
	while (from < to) {
		const char *text = tidying->name + from;
		size_t distance = tidying->distances[from];

		if (distance && *text == '<')
			tidy_template(tidying, from + 1, from + distance);
		if (distance && (*text == '<' || !strncmp(text, "[abi:", strlen("[abi:"))))
			from += distance + 1;
		else
			from += tidy_token(tidying->out, text);
	}
}

static size_t length_without_hash(const char *name)
{
	size_t length = strlen(name), size = strlen("::h") + RUST_HASH_DIGITS;
	const char *hash = name + length - MIN(length, size);

	if (length > size && g_str_has_prefix(hash, "::h") &&
	    strspn(hash + strlen("::h"), "0123456789abcdef") == RUST_HASH_DIGITS)
		return length - size;
	return length;
}

char *name_tidy(const char *name)
{
	g_autofree unsigned int *distances = brackets_match(name);
	struct tidying tidying = { name, distances, g_string_new(NULL) };

	tidy_range(&tidying, 0, length_without_hash(name));
	return g_string_free(tidying.out, FALSE);
}
