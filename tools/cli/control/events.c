// SPDX-License-Identifier: GPL-2.0
/* Events by their own names, and as perf and Intel's manuals spell them. */
#include <linux/addrtrace.h>
#include <string.h>

#include "base/enums.h"
#include "cli/cli.h"
#include "cli/control/events.h"

#define INTEL_LOAD "mem-load-(uops-)?retired-"
#define INTEL_ANY  "mem-(inst|uops)-retired-"

/* Patterns for a name in lower case, with '-' for each '_' and '.'. */
static const struct {
	const char *pattern;
	enum addrtrace_event event;
	const char *difference; /* from what the name means elsewhere */
} spellings[] = {
	{ "memory|all|ldst|ibs|ibs-op|mem-ldst|" INTEL_ANY "any", ADDRTRACE_EVENT_MEM },
	{ "ld|load|reads?|mem-loads?|ldlat-loads|l1-dcache-loads|"
	  "mem-trans-retired-load-latency|" INTEL_ANY "all-loads",
	  ADDRTRACE_EVENT_LOADS },
	{ "st|store|writes?|mem-stores?|ldlat-stores|l1-dcache-stores|"
	  "mem-trans-retired-(precise-store|store-sample)|" INTEL_ANY "all-stores",
	  ADDRTRACE_EVENT_STORES },
	{ "(" INTEL_LOAD ")?l1d?-(dcache-)?(load-)?miss(es)?", ADDRTRACE_EVENT_L1_MISS },
	{ "(" INTEL_LOAD ")?l2-(load-)?hits?", ADDRTRACE_EVENT_L2_HIT },
	{ "(" INTEL_LOAD ")?l2-(load-)?miss(es)?", ADDRTRACE_EVENT_L2_MISS },
	{ "(" INTEL_LOAD ")?(l3|llc)-(load-)?miss(es)?", ADDRTRACE_EVENT_L3_MISS },
	{ "cache-miss(es)?|longest-lat-cache-miss", ADDRTRACE_EVENT_L3_MISS, "loads only" },
	{ "[ds]?tlb-miss(es)?", ADDRTRACE_EVENT_TLB_MISS },
	{ "[ds]?tlb-(load|store)-miss(es)?|" INTEL_ANY "[ds]tlb-miss-(loads|stores)",
	  ADDRTRACE_EVENT_TLB_MISS, "both loads and stores" },
};

static const enum addrtrace_event portable_events[] = {
	ADDRTRACE_EVENT_FULL,	 ADDRTRACE_EVENT_MEM,	  ADDRTRACE_EVENT_LOADS,
	ADDRTRACE_EVENT_STORES,	 ADDRTRACE_EVENT_L1_MISS, ADDRTRACE_EVENT_L2_HIT,
	ADDRTRACE_EVENT_L2_MISS, ADDRTRACE_EVENT_L3_MISS, ADDRTRACE_EVENT_TLB_MISS,
};

const char *portable_event_name(unsigned int index)
{
	return index < G_N_ELEMENTS(portable_events) ?
		       addrtrace_event_name(portable_events[index]) :
		       NULL;
}

/* Returns the groups, counting from 1, if @pattern matches all of @text. */
static GStrv match(const char *pattern, const char *text)
{
	g_autofree char *whole = g_strdup_printf("^(?:%s)$", pattern);
	g_autoptr(GRegex) regex = g_regex_new(whole, G_REGEX_RAW, 0, NULL);
	g_autoptr(GMatchInfo) found = NULL;

	return g_regex_match(regex, text, 0, &found) ? g_match_info_fetch_all(found) : NULL;
}

static bool take_spelling(const char *name, struct addrtrace_config *config)
{
	for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
		g_auto(GStrv) found = match(spellings[i].pattern, name);

		if (!found)
			continue;
		config->event = spellings[i].event;
		if (spellings[i].difference)
			cli_warn("taking %s as %s, which samples %s", name,
				 addrtrace_event_name(config->event), spellings[i].difference);
		return true;
	}
	return false;
}

/* Intel's names give the latency that a load must exceed. */
static bool take_slow_loads(const char *name, struct addrtrace_config *config)
{
	g_auto(GStrv)
		found = match("mem-(?:trans|uops)-retired-load-latency-gt-([0-9]{1,4})", name);

	if (!found)
		return false;
	config->event = ADDRTRACE_EVENT_LOADS;
	config->min_latency = g_ascii_strtoull(found[1], NULL, 10) + 1;
	return true;
}

static bool take_raw_code(const char *name, struct addrtrace_config *config)
{
	g_auto(GStrv) found = match("(?:(?:raw[:=]|r)(?:0x)?|0x)([0-9a-f]{1,4})", name);

	if (!found)
		return false;
	config->event = ADDRTRACE_EVENT_RAW;
	config->raw_event = g_ascii_strtoull(found[1], NULL, 16);
	return true;
}

static const char *parse_name(const char *name, struct addrtrace_config *config)
{
	unsigned int index;
	const char *problem = parse_choice(name, portable_event_name, &index);

	if (!problem)
		config->event = portable_events[index];
	/* Codes come last, because "read" is also an r and three hexadecimal digits. */
	if (!problem || take_spelling(name, config) || take_slow_loads(name, config) ||
	    take_raw_code(name, config))
		return NULL;
	if (g_str_has_prefix(name, "raw"))
		return "a raw event is a umask and an event code in hexadecimal, as in raw:0x20d1";
	return problem;
}

static const char *parse_code(const char *text, unsigned int shift, struct addrtrace_config *config)
{
	__u64 code;

	if (parse_count(text, &code) || code > G_MAXUINT8)
		return "an event code or a umask is a number up to 0xff";
	config->event = ADDRTRACE_EVENT_RAW;
	config->raw_event |= code << shift;
	return NULL;
}

/* One of the terms between perf's slashes, as in cpu/mem-loads,ldlat=30/. */
static const char *parse_term(char *term, struct addrtrace_config *config)
{
	char *value = strchr(term, '=');

	if (!value)
		return parse_name(term, config);
	*value++ = '\0';
	if (!strcmp(term, "ldlat"))
		return parse_positive32(value, &config->min_latency);
	if (!strcmp(term, "period"))
		return parse_positive32(value, &config->period);
	if (!strcmp(term, "event") || !strcmp(term, "umask"))
		return parse_code(value, *term == 'u' ? 8 : 0, config);
	if (!strcmp(term, "l3missonly") && !strcmp(value, "1"))
		return parse_name("l3-miss", config);
	if (!strcmp(term, "cnt-ctl") && !strcmp(value, "1"))
		return NULL;
	return complaint("perf's term '%s' has no counterpart here", term);
}

static const char *parse_terms(const char *list, struct addrtrace_config *config)
{
	g_auto(GStrv) terms = g_strsplit(list, ",", 0);
	const char *problem = NULL;

	config->event = ADDRTRACE_EVENT_MEM;
	for (char **term = terms; *term && !problem; term++)
		problem = parse_term(g_strstrip(*term), config);
	return problem;
}

/* Every sample is precise and from user space already, which is what most modifiers ask for. */
static const char *parse_one(const char *text, struct addrtrace_config *config)
{
	g_auto(GStrv) parts = NULL;
	bool has_terms = strchr(text, '/');

	if (has_terms)
		parts = match("(?:cpu|cpu-core|cpu-atom|ibs-op)/(.*)/:?([puk]*)", text);
	else if (strchr(text, ':'))
		parts = match("(.*):([puk]+)", text);
	if (!parts)
		return parse_name(text, config);
	if (strchr(parts[2], 'k'))
		return "for the kernel's accesses, drop the 'k' and add --kernel";
	return has_terms ? parse_terms(parts[1], config) : parse_name(parts[1], config);
}

/* Cuts off the first event of a list. Commas between slashes belong to their event. */
static char *cut_event(char *list)
{
	bool inside = false;

	for (char *c = list; *c; c++) {
		inside ^= *c == '/';
		if (*c == ',' && !inside) {
			*c = '\0';
			return c + 1;
		}
	}
	return NULL;
}

static bool is_plain(unsigned int event)
{
	return event <= ADDRTRACE_EVENT_STORES || event == ADDRTRACE_EVENT_FULL;
}

const char *parse_event(const char *text, void *target)
{
	g_autofree char *list = g_strdelimit(g_ascii_strdown(text, -1), "_.", '-');
	struct addrtrace_config *config = target;

	for (char *event = list, *rest; event; event = rest) {
		unsigned int earlier = config->event, earlier_code = config->raw_event;
		const char *problem;

		rest = cut_event(event);
		config->raw_event = 0;
		problem = parse_one(g_strstrip(event), config);
		if (problem)
			return problem;
		if (earlier == EVENT_NOT_CHOSEN ||
		    (earlier == config->event && earlier_code == config->raw_event))
			continue;
		if (!is_plain(earlier) || !is_plain(config->event))
			return "a session samples one event; 'mem' is loads and stores together";
		if (config->event != ADDRTRACE_EVENT_FULL)
			config->event = earlier == ADDRTRACE_EVENT_FULL ? earlier :
									  ADDRTRACE_EVENT_MEM;
		if (config->min_latency)
			cli_warn(
				"a minimum latency keeps loads only: for the stores too, give '-e mem' "
				"without one");
	}
	return NULL;
}
