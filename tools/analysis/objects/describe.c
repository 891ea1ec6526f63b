// SPDX-License-Identifier: GPL-2.0
/* The names of data as the members of a row, and the share of a report that has them. */
#include "analysis/objects/uses.h"
#include "analysis/section.h"
#include "base/json.h"

/* A report says how to name more if more than this percentage could be. */
#define WORTH_ADVICE 5

static bool is_on_stack(const struct datum *datum)
{
	if (datum->object)
		return datum->object->kind == OBJECT_STACK || datum->object->kind == OBJECT_LOCAL;
	return datum->mapping->binary->is_stack;
}

const char *datum_object_name(const struct datum *datum)
{
	const struct binary *binary = datum->program ?: datum->mapping->binary;

	if (datum->object)
		return datum->object->name;
	return binary->kind == BINARY_FILE || is_on_stack(datum) ? binary_short_name(binary) : NULL;
}

void naming_add(struct naming *naming, const struct group *group)
{
	const struct datum *datum = group->data;

	for_each_access(access, group) {
		bool on_stack = is_on_stack(datum);
		bool has_object = on_stack || datum->object || datum->program ||
				  datum->mapping->binary->kind == BINARY_FILE;

		naming->with_object += has_object * access->weight;
		naming->with_type += !!datum->type * access->weight;
		naming->on_stack += on_stack * access->weight;
		naming->typed_on_stack += (on_stack && datum->type) * access->weight;
		if (!has_object && mapping_may_be_heap(datum->mapping))
			naming->unlogged += access->weight;
		datum++;
	}
}

void naming_merge(struct naming *sum, const struct naming *part)
{
	sum->with_object += part->with_object;
	sum->with_type += part->with_type;
	sum->on_stack += part->on_stack;
	sum->typed_on_stack += part->typed_on_stack;
	sum->unlogged += part->unlogged;
}

static void note_heap(const struct naming *naming, struct section *section)
{
	const struct driver *driver = section->view->driver;
	const struct heap_books *books = names_heap_books(driver->names);
	double share = percent(naming->unlogged, driver->totals.weight);

	if (books->lost)
		section_note(section,
			     "%s records of allocations were lost, so some blocks have no name.",
			     count_words(books->lost).text);
	if (books->refusal)
		section_note(section, "There are %s.", books->refusal);
	else if (!books->requested && share > WORTH_ADVICE)
		section_note(
			section,
			"%.0f%% are in the heap or anonymous memory; 'addrtrace record --heap' names the blocks there.",
			share);
}

void naming_note(const struct naming *naming, struct section *section)
{
	const struct driver *driver = section->view->driver;
	const struct binary *undescribed = driver->objects->undescribed;
	__u64 total = driver->totals.weight, off_stack = total - naming->on_stack;
	double with_object = percent(naming->with_object - naming->on_stack, off_stack);
	double with_type = percent(naming->with_type - naming->typed_on_stack, off_stack);

	json_object_set_new(section->facts, "named",
			    json_pack("{s:f, s:f, s:f, s:f, s:f}", "object_percent",
				      percent(naming->with_object, total), "type_percent",
				      percent(naming->with_type, total), "stack_percent",
				      percent(naming->on_stack, total), "object_percent_off_stack",
				      with_object, "type_percent_off_stack", with_type));
	if (off_stack)
		section_note(
			section,
			"Of the %.0f%% of the accesses that are outside stacks, %.1f%% have an object and %.1f%% a type.",
			percent(off_stack, total), with_object, with_type);
	note_heap(naming, section);
	if (percent(driver->objects->undescribed_samples, input_samples(driver->input)) >
	    WORTH_ADVICE)
		section_note(
			section,
			"Types come from debugging information: build %s with -g, or install its debug package.",
			binary_short_name(undescribed));
}

void describe_datum(json_t *row, const struct datum *datum)
{
	g_autofree char *field = datum->type ? type_field_path(datum->type, datum->field) : NULL;

	json_set_text(row, "object", datum_object_name(datum));
	json_set_text(row, "site", datum->object ? datum->object->site : NULL);
	json_set_text(row, "type", datum->type ? datum->type->name : NULL);
	json_set_text(row, "field", field);
}
