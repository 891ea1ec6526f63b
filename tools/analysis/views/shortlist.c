// SPDX-License-Identifier: GPL-2.0
#include "analysis/views/shortlist.h"

#include "base/text.h"

/* Every cache line of a gigabyte, and a few more. So many take at most 720 MB. */
#define MAX_CANDIDATES (17 << 20)

struct search {
	struct report *report;
	const struct selection *selection;
	size_t limit;
	/* A pass looks at the blocks whose hash is part, modulo parts. */
	__u64 part;
	__u64 parts;
	struct table finalists; /* the best of each part */
	struct census census;
};

static void take_finalists(struct search *search, const struct table *candidates)
{
	g_autoptr(GPtrArray) best = table_best(candidates, search->selection->score, search->limit);

	for (unsigned int i = 0; i < best->len; i++) {
		const struct candidate *candidate = best->pdata[i];

		*(struct candidate *)table_entry(&search->finalists, candidate->key) = *candidate;
	}
	for (size_t i = 0; i < candidates->count; i++)
		search->census.blocks += search->selection->score(table_at(candidates, i)) > 0;
}

/* Gives up, and returns false, if the part has too many blocks. */
static bool search_part(struct search *search)
{
	const struct selection *selection = search->selection;
	struct scan *scan = &search->report->scan;
	g_auto(Table) candidates = {};

	table_init(&candidates, sizeof(struct candidate));
	search->census.unplaced = 0;
	scan_start(scan, block_needs(search->report) | selection->needs);
	while (scan_next(scan)) {
		if (candidates.count >= MAX_CANDIDATES)
			return false;
		selection->set_keys(search->report, &candidates);
		for (struct access *access = scan->group; access < scan->group_end; access++)
			if (!access->key.owner)
				search->census.unplaced++;
			else if ((access->hash & (search->parts - 1)) == search->part)
				selection->count(access_entry(&candidates, access), access);
	}
	take_finalists(search, &candidates);
	return true;
}

static bool search_all_parts(struct search *search)
{
	table_clear(&search->finalists);
	table_init(&search->finalists, sizeof(struct candidate));
	search->census.blocks = 0;
	for (search->part = 0; search->part < search->parts; search->part++)
		if (!search_part(search))
			return false;
	return true;
}

struct census shortlist(struct report *report, const struct selection *selection, size_t limit,
			struct table *chosen)
{
	struct search search = { report, selection, limit, .parts = 1 };
	g_autoptr(GPtrArray) best = NULL;

	while (!search_all_parts(&search))
		search.parts *= 2;
	best = table_best(&search.finalists, selection->score, limit);
	for (unsigned int i = 0; i < best->len; i++)
		table_entry(chosen, *(struct key *)best->pdata[i]);
	table_clear(&search.finalists);
	return search.census;
}

void census_note(const struct census *census, struct report *report)
{
	if (census->unplaced)
		report_note(report, "The rows leave out %s sample%s without a physical address.",
			    count_words(census->unplaced).text, plural(census->unplaced));
}

static size_t sieve_bit(__u64 address)
{
	return address * GOLDEN_RATIO >> (64 - SIEVE_BITS);
}

void sieve_init(struct sieve *sieve, const struct table *chosen)
{
	*sieve = (struct sieve){};
	for (size_t i = 0; i < chosen->count; i++) {
		const struct key *key = table_at(chosen, i);
		size_t bit = sieve_bit(key->value);

		sieve->words[bit / 64] |= 1ULL << bit % 64;
	}
}

void sieve_apply(const struct sieve *sieve, struct report *report)
{
	struct scan *scan = &report->scan;
	struct access *kept = scan->group;

	for (struct access *access = scan->group; access < scan->group_end; access++) {
		size_t bit = sieve_bit(block_address(report, access));

		*kept = *access;
		kept += sieve->words[bit / 64] >> bit % 64 & 1;
	}
	scan->group_end = kept;
}
