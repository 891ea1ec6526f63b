// SPDX-License-Identifier: GPL-2.0
/* The names of types and fields, as source code has them. */
#include <string.h>

#include "names/spelling.h"
#include "names/types/type.h"

#define MAX_INDIRECTIONS 8

/* Rust code imports a type and then uses its last name, so "alloc::vec::Vec" is "Vec". */
static char *without_paths(char *name)
{
	char *to = name, *word = name;

	for (const char *from = name; *from; from++) {
		if (from[0] == ':' && from[1] == ':') {
			to = word;
			from++;
			continue;
		}
		*to++ = *from;
		if (strchr("<>,()[];&* ", *from))
			word = to;
	}
	*to = '\0';
	return name;
}

static const char *keyword_of(int tag)
{
	if (tag == DW_TAG_enumeration_type)
		return "enum ";
	if (tag == DW_TAG_union_type)
		return "union ";
	return tag_is_record(tag) ? "struct " : "";
}

static char *spell_named(struct entry entry)
{
	const char *keyword = keyword_of(dwarf_tag(&entry.die));
	enum language language = language_of(&entry);
	const char *plain = dwarf_diename(&entry.die);
	g_autofree char *name = NULL;

	if (!plain)
		return g_strconcat(keyword, *keyword ? "{...}" : "character", NULL);
	if (language == LANGUAGE_FORTRAN)
		return g_strdup(plain);
	if (language == LANGUAGE_RUST)
		return without_paths(name_tidy(plain));
	name = language == LANGUAGE_C ? g_strconcat(keyword, plain, NULL) :
					scoped_name(entry.unit->debug, &entry.die);
	return name_tidy(name);
}

static bool is_qualifier(int tag)
{
	return tag == DW_TAG_const_type || tag == DW_TAG_volatile_type ||
	       tag == DW_TAG_restrict_type || tag == DW_TAG_atomic_type;
}

/* The struct that a pointer names need not be defined anywhere, so this goes by the DIEs. */
static char *spell_pointer(struct entry entry)
{
	g_autoptr(GString) stars = g_string_new(" ");
	g_autofree char *name = NULL;

	for (int i = 0; !name && i < MAX_NESTING && stars->len < MAX_INDIRECTIONS; i++) {
		int tag = dwarf_tag(&entry.die);
		bool is_pointer = tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type;

		if (is_pointer || tag == DW_TAG_array_type)
			g_string_append(stars, is_pointer ? "*" : "[]");
		if (tag == DW_TAG_subroutine_type)
			name = g_strdup("function");
		else if (!is_pointer && !is_qualifier(tag) && tag != DW_TAG_array_type &&
			 !(tag == DW_TAG_typedef && language_of(&entry) == LANGUAGE_CXX))
			name = spell_named(entry);
		else if (!die_follow(&entry.die, DW_AT_type, &entry.die))
			break;
	}
	return g_strconcat(name ?: "void", stars->str, NULL);
}

static char *spell(struct type *type)
{
	if (type->alias.addr)
		return spell_named((struct entry){ type->entry.unit, type->alias });
	if (type->kind == TYPE_POINTER && !dwarf_diename(&type->entry.die))
		return spell_pointer(type->entry);
	return spell_named(type->entry);
}

/* Returns the first type that has that name and layout, or else a copy of @type. */
static struct type *intern(struct types *types, const struct type *type, const char *name)
{
	void *key = GSIZE_TO_POINTER(hash_in_scope(type->signature + type->size, name));
	struct type *first = g_hash_table_lookup(types->by_name, key);

	if (!first) {
		first = arena_copy(&types->arena, type, sizeof(*type));
		g_hash_table_insert(types->by_name, key, first);
		g_ptr_array_add(types->by_id, first);
		first->name = arena_copy(&types->arena, name, strlen(name) + 1);
		first->id = types->by_id->len;
	}
	return first;
}

void type_publish(struct types *types, struct type *type)
{
	g_autofree char *name = type->id ? NULL : spell(type);
	const struct type *first = name ? intern(types, type, name) : type;

	type->name = first->name;
	type->id = first->id;
}

struct type *type_make(struct types *types, enum type_kind kind, __u64 size, const char *name)
{
	return intern(types, &(struct type){ kind, size }, name);
}

char *type_field_path(const struct type *type, __u64 field)
{
	struct leaf leaf = { type, field };
	const struct member *named = NULL;
	GString *path = g_string_new(field == CONTROL_FIELD ? "(control byte)" : NULL);

	while (field < CONTROL_FIELD && leaf_descend(&leaf)) {
		if (leaf.member == named)
			continue;
		named = leaf.member;
		g_string_append_printf(path, "%s%s", path->len ? "." : "", named->name);
	}
	return g_string_free(path, !path->len);
}
