// SPDX-License-Identifier: GPL-2.0
/* Makes types from their DIEs. */
#include <string.h>

#include "names/types/type.h"

#define POINTER_BYTES  8
#define MAX_TYPE_BYTES (1ULL << 47)
/* gfortran's array descriptor begins with the address of the data. */
#define DESCRIPTOR_BYTES 40
#define DIMENSION_BYTES	 24

void types_init(struct types *types)
{
	*types = (struct types){
		.by_die = g_hash_table_new(NULL, NULL),
		.by_signature = g_hash_table_new(NULL, NULL),
		.by_name = g_hash_table_new(NULL, NULL),
		.by_id = g_ptr_array_new(),
	};
}

void types_clear(struct types *types)
{
	g_ptr_array_unref(types->by_id);
	g_hash_table_unref(types->by_name);
	g_hash_table_unref(types->by_signature);
	g_hash_table_unref(types->by_die);
	arena_clear(&types->arena);
}

static struct type *new_type(struct types *types, enum type_kind kind, struct entry entry,
			     __u64 size)
{
	struct type type = { kind, MIN(size, MAX_TYPE_BYTES), .entry = entry };

	return arena_copy(&types->arena, &type, sizeof(type));
}

static __u64 size_of(struct entry *entry, __u64 otherwise)
{
	return die_number(&entry->die, DW_AT_byte_size, otherwise);
}

static struct type *read_number(struct types *types, struct entry entry)
{
	Dwarf_Word encoding = die_number(&entry.die, DW_AT_encoding, 0);
	bool is_float = encoding == DW_ATE_float || encoding == DW_ATE_complex_float;

	if (!size_of(&entry, 0))
		return NULL;
	return new_type(types, is_float ? TYPE_FLOAT : TYPE_INTEGER, entry, size_of(&entry, 0));
}

/* 0 if it is not constant. */
static __u64 length_of(Dwarf_Die *range, enum language language)
{
	Dwarf_Word upper = die_number(range, DW_AT_upper_bound, G_MAXUINT64);
	Dwarf_Word lower = language == LANGUAGE_FORTRAN;

	if (dwarf_hasattr(range, DW_AT_count) || upper == G_MAXUINT64)
		return die_number(range, DW_AT_count, 0);
	if (dwarf_hasattr(range, DW_AT_lower_bound))
		lower = die_number(range, DW_AT_lower_bound, upper + 1);
	return upper + 1 - lower;
}

static struct type *read_array(struct types *types, struct entry entry)
{
	struct type *inner = type_of(types, entry), *array;
	unsigned int rank = 0;
	Dwarf_Die range;
	__u64 size;

	if (!inner || !type_element(inner)->size)
		return NULL;
	size = inner->size;
	for_each_child(range, &entry.die) {
		if (__builtin_mul_overflow(size, length_of(&range, language_of(&entry)), &size))
			size = 0;
		rank++;
	}
	if (dwarf_hasattr(&entry.die, DW_AT_data_location))
		return new_type(types, TYPE_POINTER, entry,
				DESCRIPTOR_BYTES + DIMENSION_BYTES * rank);
	array = new_type(types, TYPE_ARRAY, entry, size);
	array->element = type_element(inner);
	return array;
}

/* Of the first type that has one, on the way through pointers, arrays and qualifiers. */
static const char *name_behind(Dwarf_Die die)
{
	for (int i = 0; i < MAX_NESTING && die_follow(&die, DW_AT_type, &die); i++) {
		if (dwarf_diename(&die))
			return dwarf_diename(&die);
	}
	return NULL;
}

static __u64 hash_member(__u64 hash, Dwarf_Die *member)
{
	hash = hash_in_scope(hash + die_number(member, DW_AT_data_member_location, 0),
			     dwarf_diename(member));
	return hash_in_scope(hash, name_behind(*member));
}

/* C allows two files a struct of one name each, and a macro makes many on one line. */
static __u64 signature_of(struct entry *entry)
{
	__u64 hash = language_of(entry) == LANGUAGE_C ?
			     hash_in_scope(0, dwarf_diename(&entry->die)) :
			     scoped_hash(entry->unit->debug, &entry->die);
	Dwarf_Die child;

	for_each_child(child, &entry->die) {
		if (dwarf_tag(&child) == DW_TAG_member && !dwarf_hasattr(&child, DW_AT_declaration))
			hash = hash_member(hash, &child);
	}
	return hash_in_scope(hash + size_of(entry, 0) +
				     (die_number(&entry->die, DW_AT_decl_line, 0) << 32),
			     "");
}

/* A compiler defines a class only in the unit that has its virtual table, or its constructor. */
static struct type *read_declared(struct types *types, struct entry entry)
{
	struct debug *debug = entry.unit->debug;
	struct entry *definition = NULL;

	if (die_follow(&entry.die, DW_AT_signature, &entry.die))
		return type_from(types, entry);
	if (language_of(&entry) == LANGUAGE_CXX)
		definition = debug_find(debug, BY_SCOPED_NAME, scoped_hash(debug, &entry.die));
	return definition ? type_from(types, *definition) : NULL;
}

static bool is_named(struct entry *entry, const char *prefix)
{
	return g_str_has_prefix(dwarf_diename(&entry->die) ?: "", prefix);
}

static struct type *argument_of(struct types *types, struct entry entry)
{
	return die_template_argument(&entry.die, NULL, &entry.die) ? type_from(types, entry) : NULL;
}

/* To its user a std::array is an array, and the bytes in a container's node are the element. */
static struct type *unwrapped(struct types *types, struct type *type)
{
	struct type *inner = NULL;

	if (is_named(&type->entry, "__aligned_membuf<") ||
	    is_named(&type->entry, "__aligned_buffer<"))
		inner = argument_of(types, type->entry);
	else if (is_named(&type->entry, "array<") && type->nr_members == 1 && !type->members->name)
		inner = type->members->type;
	return inner && inner->size == type->size ? inner : type;
}

/*
 * Code casts any memory to a vector such as __m128i, and an empty class shares its address with
 * whatever holds it.
 */
static struct type *element_behind(struct type *type)
{
	if (!type || dwarf_hasattr(&type->entry.die, DW_AT_GNU_vector) ||
	    !type_element(type)->size || (type->kind == TYPE_STRUCT && !type->nr_members))
		return NULL;
	return type_element(type);
}

static bool is_from_clang(struct entry *entry)
{
	Dwarf_Attribute attribute;
	Dwarf_Die unit;

	return dwarf_diecu(&entry->die, &unit, NULL, NULL) &&
	       strstr(dwarf_formstring(dwarf_attr(&unit, DW_AT_producer, &attribute)) ?: "",
		      "clang");
}

/*
 * gcc and clang spell some template arguments differently. They share a type only if they share all
 * that it holds, or else one compiler's member would not be found in the other's struct.
 */
static struct type *shared(struct types *types, struct type *type)
{
	struct type *known;

	for (size_t i = 0; i < type->nr_members; i++)
		type->signature =
			hash_in_scope(type->signature +
					      type_element(type->members[i].type)->signature,
				      "");
	known = g_hash_table_lookup(types->by_signature, GSIZE_TO_POINTER(type->signature));
	if (!known)
		g_hash_table_insert(types->by_signature, GSIZE_TO_POINTER(type->signature), type);
	return known ?: type;
}

static struct type *read_record(struct types *types, struct entry entry)
{
	bool is_union = dwarf_tag(&entry.die) == DW_TAG_union_type;
	struct type *type;
	__u64 signature;
	void *key;

	if (!dwarf_hasattr(&entry.die, DW_AT_byte_size))
		return read_declared(types, entry);
	signature = signature_of(&entry);
	key = GSIZE_TO_POINTER(
		hash_in_scope(signature, is_from_clang(&entry) ? "(clang)" : "(gcc)"));
	type = g_hash_table_lookup(types->by_signature, key);
	if (type)
		return type;
	type = new_type(types, is_union ? TYPE_UNION : TYPE_STRUCT, entry, size_of(&entry, 0));
	type->signature = signature;
	read_members(types, type);
	if (is_named(&entry, "RawVec<"))
		type->contents = element_behind(argument_of(types, entry));
	type = unwrapped(types, shared(types, type));
	g_hash_table_insert(types->by_signature, key, type);
	return type;
}

/* A library's typedefs, such as "__uint64_t" and "value_type", tell less than their types do. */
static bool is_telling(struct entry *alias)
{
	Dwarf_Die scope;

	return dwarf_diename(&alias->die) && !is_named(alias, "_") &&
	       (language_of(alias) == LANGUAGE_C ||
		!scope_of(alias->unit->debug, &alias->die, &scope) ||
		dwarf_tag(&scope) == DW_TAG_namespace);
}

/* Two structs without a tag are two types, though their members are the same. */
static struct type *named_by(struct types *types, struct type *type, Dwarf_Die alias)
{
	void *key = GSIZE_TO_POINTER(hash_in_scope(type->signature, dwarf_diename(&alias)));
	struct type *named = g_hash_table_lookup(types->by_signature, key);

	if (!named) {
		named = type->alias.addr ? arena_copy(&types->arena, type, sizeof(*type)) : type;
		named->alias = alias;
		named->id = 0;
		g_hash_table_insert(types->by_signature, key, named);
	}
	return named;
}

/* A typedef renames a scalar, and gives a struct its name if it has none. */
static struct type *read_typedef(struct types *types, struct entry entry)
{
	struct type *type = type_of(types, entry);
	Dwarf_Die inner;

	if (!type || !is_telling(&entry))
		return type;
	if (type_is_scalar(type)) {
		type = new_type(types, type->kind, type->entry, type->size);
		type->alias = entry.die;
	} else if (type->signature && !dwarf_diename(&type->entry.die) &&
		   die_follow(&entry.die, DW_AT_type, &inner) &&
		   (!type->alias.addr || tag_is_record(dwarf_tag(&inner)))) {
		type = named_by(types, type, entry.die);
	}
	return type;
}

static struct type *read_type(struct types *types, struct entry entry)
{
	switch (dwarf_tag(&entry.die)) {
	case DW_TAG_base_type:
	case DW_TAG_enumeration_type:
	case DW_TAG_string_type:
		return read_number(types, entry);
	case DW_TAG_pointer_type:
	case DW_TAG_reference_type:
	case DW_TAG_rvalue_reference_type:
		return new_type(types, TYPE_POINTER, entry, POINTER_BYTES);
	case DW_TAG_array_type:
		return read_array(types, entry);
	case DW_TAG_structure_type:
	case DW_TAG_class_type:
	case DW_TAG_union_type:
		return read_record(types, entry);
	case DW_TAG_typedef:
		return read_typedef(types, entry);
	case DW_TAG_const_type:
	case DW_TAG_volatile_type:
	case DW_TAG_restrict_type:
	case DW_TAG_atomic_type:
		return type_of(types, entry);
	default:
		return NULL;
	}
}

/* A type counts as unreadable while it is read, so none can contain itself. */
struct type *type_from(struct types *types, struct entry entry)
{
	void *type;

	if (g_hash_table_lookup_extended(types->by_die, entry.die.addr, NULL, &type))
		return type;
	if (types->nesting == MAX_NESTING)
		return NULL;
	g_hash_table_insert(types->by_die, entry.die.addr, NULL);
	types->nesting++;
	type = read_type(types, entry);
	types->nesting--;
	g_hash_table_insert(types->by_die, entry.die.addr, type);
	return type;
}

struct type *type_of(struct types *types, struct entry entry)
{
	return die_follow(&entry.die, DW_AT_type, &entry.die) ? type_from(types, entry) : NULL;
}

struct type *type_target(struct types *types, struct type *pointer)
{
	if (!pointer->has_target) {
		pointer->has_target = true;
		pointer->target = element_behind(type_of(types, pointer->entry));
	}
	return pointer->target;
}
