// SPDX-License-Identifier: GPL-2.0
#include "analysis/sharing/cause.h"

#include "base/json.h"

struct cause {
	const char *name;
	char *advice;
};

struct datum touch_datum(const struct touch_namer *namer, const struct touch *touch)
{
	union addrtrace_record records[2] = { { .sample = { ADDRTRACE_RECORD_SAMPLE,
							    .flags = touch->flags, .ip = touch->ip,
							    .vaddr = touch->vaddr } } };
	struct access access = { &records->sample, .thread = (struct thread *)touch->thread,
				 .layout = touch->layout };
	struct addrtrace_block block = touch_block(namer->blocks, touch);

	memcpy(&records[1], &block, sizeof(block));
	return objects_name_one(namer->objects, namer->names, &access,
				records + G_N_ELEMENTS(records));
}

/* The touches are in order of weight. */
static const struct touch *rival_of(const struct touch *leader, const GPtrArray *touches)
{
	for (guint i = 0; i < touches->len; i++) {
		const struct touch *touch = touches->pdata[i];

		if (touch->thread != leader->thread && touch_offset(touch) != touch_offset(leader))
			return touch;
	}
	return NULL;
}

static struct cause of_blocks(const struct datum *a, const struct datum *b)
{
	bool one_site = a->object == b->object;

	return (struct cause){
		"blocks",
		g_strdup_printf(
			"These are two blocks, of %s%s%s. Allocate each with aligned_alloc(64, ...), in a multiple of 64 bytes.",
			a->object->name, one_site ? "" : " and ", one_site ? "" : b->object->name),
	};
}

static struct cause of_variables(const struct datum *a, const struct datum *b)
{
	return (struct cause){
		"variables",
		g_strdup_printf("%s and %s are neighbouring variables. Declare each alignas(64).",
				a->object->name, b->object->name),
	};
}

static struct cause of_fields(const struct datum *a, const struct datum *b)
{
	g_autofree char *first = type_field_path(a->type, MIN(a->field, b->field));
	g_autofree char *second = type_field_path(a->type, MAX(a->field, b->field));

	if (!first || !second)
		return (struct cause){};
	return (struct cause){
		"fields",
		g_strdup_printf(
			"%s and %s are fields of one %s. Declare %s alignas(64), or move it 64 bytes away.",
			first, second, a->type->name, second),
	};
}

static struct cause of_elements(const struct datum *datum)
{
	return (struct cause){
		"elements",
		g_strdup_printf(
			"These are elements of one array in %s. Pad each to 64 bytes, or let each thread work on a copy.",
			datum->object->name),
	};
}

static struct cause cause_of(const struct touch_namer *namer, const struct touch *leader,
			     const struct touch *rival)
{
	struct datum first = touch_datum(namer, leader), second = touch_datum(namer, rival);
	const struct datum *a = &first, *b = &second;
	__u64 block = touch_block(namer->blocks, leader).start;
	__u64 other_block = touch_block(namer->blocks, rival).start;
	bool same_type = a->type && b->type && a->type->id == b->type->id;

	if (block && other_block && a->object && b->object && block != other_block)
		return of_blocks(a, b);
	if (a->variable && b->variable && a->object && b->object && a->variable != b->variable)
		return of_variables(a, b);
	if (!same_type || a->object != b->object)
		return (struct cause){};
	if (a->field != b->field &&
	    a->field - b->field == (__u64)touch_offset(leader) - touch_offset(rival))
		return of_fields(a, b);
	return a->field == b->field && a->object && (block || a->variable) ? of_elements(a) :
									     (struct cause){};
}

void describe_cause(json_t *row, const struct touch_namer *namer, const struct touch *leader,
		    const GPtrArray *touches)
{
	const struct touch *rival = rival_of(leader, touches);
	struct cause cause = rival ? cause_of(namer, leader, rival) : (struct cause){};

	json_set_text(row, "cause", cause.name);
	json_set_text(row, "advice", cause.advice);
	g_free(cause.advice);
}
