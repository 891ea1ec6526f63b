// SPDX-License-Identifier: GPL-2.0
/* Lays out the members of a struct or union, and decides what a field's path calls each. */
#include <string.h>

#include "names/types/type.h"

/* Of members that share their bytes, a name lists this many. */
#define MAX_LISTED 3

struct layout_reader {
	struct types *types;
	struct type *type;
	GArray *members;
	GPtrArray *bits; /* the names of the latest bit-fields, which are to be one member */
	struct span bits_span;
};

static struct type *opaque_type(struct layout_reader *reader, __u64 size)
{
	struct type type = { TYPE_OPAQUE, size, .entry = reader->type->entry };

	return arena_copy(&reader->types->arena, &type, sizeof(type));
}

/* As in "a|b|c|...". It empties @names. */
static const char *join_names(struct types *types, GPtrArray *names)
{
	g_autofree char *text = NULL;

	if (names->len > MAX_LISTED) {
		g_ptr_array_set_size(names, MAX_LISTED);
		g_ptr_array_add(names, "...");
	}
	g_ptr_array_add(names, NULL);
	text = g_strjoinv("|", (char **)names->pdata);
	g_ptr_array_set_size(names, 0);
	return *text ? arena_copy(&types->arena, text, strlen(text) + 1) : NULL;
}

/* An instruction may load any part of a run of bit-fields to get at one of them. */
static void end_bits(struct layout_reader *reader)
{
	struct member member = { reader->bits_span };

	if (!reader->bits->len)
		return;
	member.name = join_names(reader->types, reader->bits);
	member.type = opaque_type(reader, member.span.to - member.span.from);
	g_array_append_val(reader->members, member);
}

static void add_bits(struct layout_reader *reader, Dwarf_Die *die)
{
	__u64 bits = die_number(die, DW_AT_bit_size, 0);
	__u64 first = die_number(die, DW_AT_data_bit_offset, 0);

	/* Before DWARF 4, the bits count down from the top of a word. */
	if (!dwarf_hasattr(die, DW_AT_data_bit_offset))
		first = 8 * (die_number(die, DW_AT_data_member_location, 0) +
			     die_number(die, DW_AT_byte_size, 0)) -
			die_number(die, DW_AT_bit_offset, 0) - bits;
	if (!dwarf_diename(die))
		return;
	if (!reader->bits->len)
		reader->bits_span.from = first / 8;
	reader->bits_span.to = (first + bits + 7) / 8;
	g_ptr_array_add(reader->bits, (char *)dwarf_diename(die));
}

static const char *name_of_union(struct types *types, const struct type *type)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new();

	for (size_t i = 0; i < type->nr_members; i++) {
		const struct member *member = &type->members[i];

		/* An anonymous struct goes by its first member. */
		if (!member->name && member->type->nr_members)
			member = member->type->members;
		g_ptr_array_add(names, (char *)member->name ?: "...");
	}
	return join_names(types, names);
}

static const char *name_of_member(struct types *types, struct entry *entry, const struct type *type)
{
	const char *name = dwarf_diename(&entry->die);

	if (dwarf_tag(&entry->die) == DW_TAG_inheritance)
		return type->hidden;
	if (!name)
		return type->kind == TYPE_UNION ? name_of_union(types, type) : NULL;
	if (g_str_has_prefix(name, "_vptr"))
		return "(vptr)";
	/* A tuple's "0" is "__0". */
	if (language_of(entry) == LANGUAGE_RUST && g_str_has_prefix(name, "__") &&
	    g_ascii_isdigit(name[2]))
		return name + 2;
	return name;
}

static bool is_empty(const struct type *type)
{
	return type->kind >= TYPE_STRUCT && !type->nr_members;
}

/* The place of a virtual base is no constant, so its bytes belong to no field. */
static void add_member(struct layout_reader *reader, Dwarf_Die *die)
{
	__u64 absent = dwarf_hasattr(die, DW_AT_data_member_location) ? G_MAXUINT64 : 0;
	__u64 offset = die_number(die, DW_AT_data_member_location, absent);
	struct entry entry = { reader->type->entry.unit, *die };
	struct member member;

	if (offset > reader->type->size || dwarf_hasattr(die, DW_AT_declaration))
		return;
	member.type = type_of(reader->types, entry) ?: opaque_type(reader, 0);
	member.name = name_of_member(reader->types, &entry, member.type);
	member.span = (struct span){ offset, offset + member.type->size };
	if (!is_empty(member.type))
		g_array_append_val(reader->members, member);
}

/* Each variant of a Rust enum is a struct as large as the whole. */
static void add_variants(struct layout_reader *reader, Dwarf_Die *part)
{
	Dwarf_Die variant, member;

	reader->type->kind = TYPE_UNION;
	for_each_child(variant, part) {
		if (dwarf_tag(&variant) == DW_TAG_variant && !dwarf_child(&variant, &member))
			add_member(reader, &member);
	}
	if (!reader->members->len)
		reader->type->kind = TYPE_OPAQUE;
}

static void add_children(struct layout_reader *reader)
{
	Dwarf_Die die;

	for_each_child(die, &reader->type->entry.die) {
		int tag = dwarf_tag(&die);

		if (tag == DW_TAG_variant_part) {
			add_variants(reader, &die);
		} else if (tag == DW_TAG_member && dwarf_hasattr(&die, DW_AT_bit_size)) {
			add_bits(reader, &die);
		} else if (tag == DW_TAG_member || tag == DW_TAG_inheritance) {
			end_bits(reader);
			add_member(reader, &die);
		}
	}
	end_bits(reader);
}

/* "char name[1]" at the end is the older way to write "char name[]". */
static bool runs_on(const struct type *type)
{
	return type->flexible || (type->kind == TYPE_ARRAY && type->size <= type->element->size);
}

/* A member of unknown size reaches to the next, and one may lie in the padding of a base. */
static void make_disjoint(struct layout_reader *reader)
{
	struct member *members = (struct member *)reader->members->data;
	size_t count = reader->members->len, kept = 0;
	struct type *type = reader->type;

	g_array_sort(reader->members, span_compare);
	for (size_t i = 0; i < count; i++) {
		__u64 limit = i + 1 < count ? members[i + 1].span.from : type->size;
		struct member member = members[i];

		if (member.span.to > limit ||
		    (!member.type->size && member.type->kind == TYPE_OPAQUE))
			member.span.to = limit;
		if (i + 1 == count && runs_on(member.type) &&
		    language_of(&type->entry) <= LANGUAGE_CXX) {
			member.span.to = G_MAXINT64;
			type->flexible = true;
		}
		if (member.span.from < member.span.to)
			members[kept++] = member;
	}
	g_array_set_size(reader->members, kept);
}

static bool is_library_type(struct type *type)
{
	static const char *const roots[] = { "std::", "__gnu_cxx::", "core::", "alloc::" };
	g_autofree char *name = scoped_name(type->entry.unit->debug, &type->entry.die);
	bool found = false;

	for (size_t i = 0; i < G_N_ELEMENTS(roots); i++)
		found |= g_str_has_prefix(name, roots[i]);
	return found;
}

void read_members(struct types *types, struct type *type)
{
	g_autoptr(GArray) members = g_array_new(FALSE, FALSE, sizeof(struct member));
	g_autoptr(GPtrArray) bits = g_ptr_array_new();
	struct layout_reader reader = { types, type, members, bits };

	add_children(&reader);
	if (members->len == 1)
		type->kind = TYPE_STRUCT;
	if (type->kind == TYPE_STRUCT)
		make_disjoint(&reader);
	if (!members->len)
		return;
	type->nr_members = members->len;
	type->members = arena_copy(&types->arena, members->data,
				   members->len * sizeof(struct member));
	/* An atomic counter is "hits", and not "hits._M_i". */
	if (members->len == 1 && language_of(&type->entry) != LANGUAGE_C &&
	    type->members->type->size == type->size && is_library_type(type))
		type->hidden = g_steal_pointer(&type->members->name);
}
