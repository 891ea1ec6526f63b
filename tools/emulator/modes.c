// SPDX-License-Identifier: GPL-2.0
#include "modes.h"

#include <string.h>

#define HOSTILE	   BITS(MODE_FULL, MODE_LATE)
#define SEPARATORS " ,+"

static const char *const names[MODE_COUNT] = {
	[MODE_LATE] = "late",
	[MODE_SKID] = "skid",
	[MODE_MERGED] = "merged",
	[MODE_LOST] = "lost",
	[MODE_LATE_VAL] = "late-val",
	[MODE_ABORT] = "abort",
	[MODE_INVALID] = "invalid",
	[MODE_LEAK] = "leak",
	[MODE_STALE] = "stale",
	[MODE_FULL] = "full",
	[MODE_FOREIGN] = "foreign",
	[MODE_RUNS_ON] = "runs-on",
	[MODE_SAME_EVENT] = "same-event",
	[MODE_NO_JITTER] = "no-jitter",
	[MODE_NO_ERRATA] = "no-errata",
	[MODE_RARE_MERGE] = "rare-merge",
	[MODE_WRONG_ADDRESS] = "wrong-address",
	[MODE_WRONG_PHYS] = "wrong-phys",
	[MODE_WRONG_TASK] = "wrong-task",
	[MODE_SWAP_OP] = "swap-op",
	[MODE_HIDE_MISSES] = "hide-misses",
	[MODE_DEAD_CPU] = "dead-cpu",
	[MODE_WRONG_SOURCE] = "wrong-source",
	[MODE_WRONG_STORE_LEVEL] = "wrong-store-level",
	[MODE_FALSE_HITM] = "false-hitm",
	[MODE_OPEN_FILTER] = "open-filter",
	[MODE_CLOSED_FILTER] = "closed-filter",
	[MODE_SHADOW] = "shadow",
	[MODE_UNDERCOUNT] = "undercount",
	[MODE_OFF_BY_ONE] = "off-by-one",
	[MODE_FREQUENT_MERGE] = "frequent-merge",
	[MODE_STUCK_COUNTER] = "stuck-counter",
	[MODE_NO_NMI] = "no-nmi",
	[MODE_EXTRA_NMI] = "extra-nmi",
};

_Atomic uint64_t modes;

static uint64_t modes_named(const char *name)
{
	for (int mode = 0; mode < MODE_COUNT; mode++)
		if (!strcmp(name, names[mode]))
			return BIT(mode);
	return strcmp(name, "hostile") ? 0 : HOSTILE;
}

const char *modes_set(char *list)
{
	uint64_t set = 0;
	char *word, *rest;

	for (word = strtok_r(list, SEPARATORS, &rest); word;
	     word = strtok_r(NULL, SEPARATORS, &rest)) {
		bool remove = *word == '-';
		uint64_t named = modes_named(word + remove);

		if (!named && strcmp(word, "none") != 0)
			return word;
		set = remove ? set & ~named : set | named;
	}
	modes = set;
	return NULL;
}

void modes_print(FILE *out, uint64_t set)
{
	const char *separator = "";

	for (int mode = 0; mode < MODE_COUNT; mode++) {
		if (set & BIT(mode)) {
			fprintf(out, "%s%s", separator, names[mode]);
			separator = " ";
		}
	}
	fputs(set ? "\n" : "none\n", out);
}
