// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the type of a site's blocks, so that every sample in them can be named by its offset, also
 * one from memcpy() or from code whose registers have no known type.
 *
 * The allocator, the code around the call and the instructions that use the blocks each propose
 * types. Then the instructions vote: each knows which field it accesses, and a proposal says which
 * field lies at the offsets that it was sampled at. The largest type that passes is taken.
 */
#include "analysis/objects/uses.h"

/* A proposal fails if more than one in this many of the samples that can tell are against it. */
#define DISSENT	       50
#define STATED_DISSENT 4
/* What a wrapper or "new[]" puts before the elements is no larger. */
#define MAX_HEADER_BYTES 64
#define MAX_PROPOSALS	 32
/* A scalar at fewer offsets than this may be a member of a struct that nothing has shown. */
#define MIN_SCALAR_OFFSETS  3
#define CONTROL_GROUP_BYTES 16

enum trust {
	TRUST_SAMPLED, /* an instruction has accessed one there */
	TRUST_PART, /* code got memory from a wrapper, and took it for one */
	TRUST_WHOLE, /* it got it from the allocator itself */
	TRUST_STATED, /* the allocator was told the type */
};

struct proposal {
	struct contents contents;
	enum trust trust;
};

struct poll {
	__u64 in_favour;
	__u64 against;
	bool fits; /* every block is a whole number of elements */
	bool fits_once; /* and that number is 1 */
	bool beyond_first; /* a vote in favour is of a later element */
	__u64 offsets[MIN_SCALAR_OFFSETS]; /* of votes in favour, all different */
	unsigned int nr_offsets;
};

/*
 * Rust's table has a power of two of elements, padded in front to a multiple of 16 bytes. A control
 * byte for each follows, and 16 more.
 */
static struct span elements_of_table(const struct type *type, __u64 size)
{
	__u64 count = (size - MIN(size, CONTROL_GROUP_BYTES)) / (type->size + 1), bytes, end;

	if (!count)
		return (struct span){};
	count = 1ULL << (63 - __builtin_clzll(count));
	bytes = count * type->size;
	end = size - CONTROL_GROUP_BYTES - count;
	return end - bytes < MAX_HEADER_BYTES ? (struct span){ end - bytes, end } : (struct span){};
}

static struct span elements_of(const struct contents *contents, __u64 size)
{
	const struct type *type = contents->type;
	__u64 start = contents->start, room = size - MIN(size, start);

	if (contents->form == HOLDS_HASH_TABLE)
		return elements_of_table(type, size);
	if (contents->form == HOLDS_ARRAY)
		return (struct span){ start, start + (room % type->size ? 0 : room) };
	if (type->flexible)
		return (struct span){ start, start + room };
	return (struct span){ start, start + (room < type->size ? 0 : type->size) };
}

struct type *contents_at(const struct contents *contents, __u64 size, __u64 *offset)
{
	struct span elements = contents->type ? elements_of(contents, size) : (struct span){};

	if (!span_holds(&elements, *offset))
		return NULL;
	*offset -= elements.from;
	if (contents->form != HOLDS_ONE)
		*offset %= contents->type->size;
	return contents->type;
}

bool contents_has_control_byte(const struct contents *contents, __u64 size, __u64 offset)
{
	__u64 end = contents->form == HOLDS_HASH_TABLE ? elements_of(contents, size).to : 0;

	return end && offset >= end;
}

/* C lets one struct stand for another that begins with the same members. */
static bool shares_member(const struct type *type, __u64 offset, const struct meaning *meaning)
{
	struct leaf ours = type_leaf(type, offset, 0);
	struct leaf theirs = type_leaf(meaning->type, meaning->offset, 0);

	return ours.field == theirs.field && ours.member && theirs.member &&
	       !strcmp(ours.member->name, theirs.member->name);
}

/*
 * A struct may be read as bytes. Other objects in its own array of bytes do count against it: a
 * pool whose first object ends in "char text[]" would otherwise pass for that one object.
 */
static bool can_tell(const struct type *type, const struct meaning *meaning)
{
	return type_is_scalar(type) ||
	       !(type_is_byte(meaning->type) || meaning->type->kind == TYPE_UNION);
}

static void note_offset(struct poll *poll, __u64 offset)
{
	for (unsigned int i = 0; i < poll->nr_offsets; i++) {
		if (poll->offsets[i] == offset)
			return;
	}
	if (poll->nr_offsets < MIN_SCALAR_OFFSETS)
		poll->offsets[poll->nr_offsets++] = offset;
}

/* Returns whether the use is against it. */
static bool vote(struct poll *poll, const struct contents *contents, const struct use *use)
{
	const struct meaning *meaning = &use->meaning;
	bool in_favour = false, against = false;

	for (int i = 0; i < EXAMPLES_PER_USE && use->examples[i].rank; i++) {
		const struct example *example = &use->examples[i];
		struct span elements = elements_of(contents, example->size);
		__u64 offset = example->offset;
		const struct type *type = contents_at(contents, example->size, &offset);

		poll->fits &= elements.from < elements.to;
		poll->fits_once &= contents->start + contents->type->size == example->size;
		if (!type || !meaning->type || meaning->storage)
			continue;
		if (!type_holds(type, offset, meaning->type, meaning->offset) &&
		    !shares_member(type, offset, meaning)) {
			against |= can_tell(type, meaning);
			continue;
		}
		in_favour = true;
		poll->beyond_first |= meaning->type == type &&
				      example->offset - offset > elements.from;
		note_offset(poll, example->offset);
	}
	poll->against += against ? use->samples : 0;
	poll->in_favour += in_favour && !against ? use->samples : 0;
	return against;
}

static bool passes(const struct proposal *proposal, const GPtrArray *uses)
{
	const struct contents *contents = &proposal->contents;
	struct poll poll = { .fits = true, .fits_once = true };
	bool is_scalar = type_is_scalar(contents->type);

	for (guint i = 0; i < uses->len; i++)
		vote(&poll, contents, uses->pdata[i]);
	if (!poll.fits ||
	    poll.against * (proposal->trust == TRUST_STATED ? STATED_DISSENT : DISSENT) >
		    poll.in_favour)
		return false;
	if (proposal->trust == TRUST_STATED || poll.fits_once)
		return true;
	if (contents->form == HOLDS_ONE)
		return !is_scalar && (poll.in_favour || proposal->trust == TRUST_WHOLE);
	if (!is_scalar)
		return poll.beyond_first;
	if (proposal->trust == TRUST_SAMPLED)
		return poll.nr_offsets == MIN_SCALAR_OFFSETS;
	return poll.in_favour || proposal->trust == TRUST_WHOLE;
}

static void propose(GArray *proposals, struct proposal proposal)
{
	for (guint i = 0; i < proposals->len; i++) {
		const struct contents *other =
			&g_array_index(proposals, struct proposal, i).contents;

		if (other->type == proposal.contents.type &&
		    other->form == proposal.contents.form &&
		    other->start == proposal.contents.start)
			return;
	}
	if (proposals->len < MAX_PROPOSALS && proposal.contents.start <= MAX_HEADER_BYTES)
		g_array_append_val(proposals, proposal);
}

/* @position is that of some element in the block. */
static void propose_at(GArray *proposals, struct type *type, __u64 position, enum trust trust)
{
	if (!type->flexible)
		propose(proposals,
			(struct proposal){ { NULL, type, position % type->size, HOLDS_ARRAY },
					   trust });
	propose(proposals, (struct proposal){ { NULL, type, position, HOLDS_ONE }, trust });
}

static void propose_hinted(GArray *proposals, struct flows *flows, const struct site *site)
{
	g_autoptr(GArray) hints = g_array_new(FALSE, FALSE, sizeof(struct hint));
	enum trust trust = origin_hints(flows, site, hints) ? TRUST_WHOLE : TRUST_PART;

	for (guint i = 0; i < hints->len; i++) {
		const struct hint *hint = &g_array_index(hints, struct hint, i);

		if (hint->offset >= 0 && hint->offset <= MAX_HEADER_BYTES)
			propose_at(proposals, hint->type, hint->offset, trust);
	}
}

static int larger_type_first(const void *left, const void *right)
{
	const struct type *a = (*(struct use **)left)->meaning.type;
	const struct type *b = (*(struct use **)right)->meaning.type;

	return (a->size < b->size) - (a->size > b->size);
}

static void propose_sampled(GArray *proposals, const GPtrArray *uses)
{
	g_autoptr(GPtrArray) typed = g_ptr_array_new();

	for (guint i = 0; i < uses->len; i++) {
		const struct use *use = uses->pdata[i];

		if (use->meaning.type && !use->meaning.storage)
			g_ptr_array_add(typed, uses->pdata[i]);
	}
	g_ptr_array_sort(typed, larger_type_first);
	for (guint i = 0; i < typed->len; i++) {
		const struct use *use = typed->pdata[i];
		const struct meaning *meaning = &use->meaning;

		propose_at(proposals, meaning->type,
			   meaning->indexed ? 0 : use->examples->offset - meaning->offset,
			   TRUST_SAMPLED);
	}
}

/* Of types of one size, one that holds the other comes first. The rest keep their order. */
static int better_first(const void *left, const void *right)
{
	const struct proposal *a = left, *b = right;
	const struct type *a_type = a->contents.type, *b_type = b->contents.type;

	if (a->trust != b->trust && MAX(a->trust, b->trust) == TRUST_STATED)
		return a->trust == TRUST_STATED ? -1 : 1;
	if (a_type->size != b_type->size)
		return a_type->size > b_type->size ? -1 : 1;
	return type_holds(b_type, 0, a_type, 0) - type_holds(a_type, 0, b_type, 0);
}

void contents_choose(struct contents *contents, struct flows *flows, const struct site *site,
		     const struct origin *origin, const GPtrArray *uses)
{
	g_autoptr(GArray) proposals = g_array_new(FALSE, FALSE, sizeof(struct proposal));
	struct proposal stated = { { NULL, origin->element }, TRUST_STATED };

	stated.contents.form = origin->is_hash_table ? HOLDS_HASH_TABLE : HOLDS_ARRAY;
	if (origin->element && origin->element->size)
		propose(proposals, stated);
	propose_hinted(proposals, flows, site);
	propose_sampled(proposals, uses);
	g_array_sort(proposals, better_first);
	for (guint i = 0; i < proposals->len && !contents->type; i++) {
		struct proposal *proposal = &g_array_index(proposals, struct proposal, i);

		proposal->contents.object = contents->object;
		if (passes(proposal, uses))
			*contents = proposal->contents;
	}
	for (guint i = 0; contents->type && i < uses->len; i++) {
		struct use *use = uses->pdata[i];

		use->dissents = vote(&(struct poll){}, contents, use);
	}
}
