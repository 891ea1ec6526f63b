/* SPDX-License-Identifier: GPL-2.0 */
/* Shorthands for reading a debugging information entry, or DIE. */
#ifndef ADDRTRACE_DIE_H
#define ADDRTRACE_DIE_H

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <glib.h>
#include <stdbool.h>

/* No real nest of scopes, types or references is this deep, and a damaged file's may be a loop. */
#define MAX_NESTING 128

#define for_each_child(child, parent)                                              \
	for (bool child##_exists = !dwarf_child(parent, &(child)); child##_exists; \
	     child##_exists = !dwarf_siblingof(&(child), &(child)))

/*
 * A walk of a whole tree meets the entries in the order of the file. A damaged link to a sibling
 * could make it meet some twice at every level, so it stops at one that is not past the @last.
 */
static inline bool die_is_next(const Dwarf_Die *die, const void **last)
{
	if (die->addr <= *last)
		return false;
	*last = die->addr;
	return true;
}

static inline Dwarf_Word die_number(Dwarf_Die *die, unsigned int name, Dwarf_Word otherwise)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value;

	return dwarf_formudata(dwarf_attr(die, name, &attribute), &value) ? otherwise : value;
}

/* The attribute may also be in the declaration or the abstract instance. @result may be @die. */
static inline bool die_follow(Dwarf_Die *die, unsigned int name, Dwarf_Die *result)
{
	Dwarf_Attribute attribute;

	return dwarf_formref_die(dwarf_attr_integrate(die, name, &attribute), result);
}

static inline bool tag_is_record(int tag)
{
	return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

/* The type that a generic function or type has for its parameter @name, or for its first. */
static inline bool die_template_argument(Dwarf_Die *die, const char *name, Dwarf_Die *type)
{
	Dwarf_Die child;

	for_each_child(child, die) {
		if (dwarf_tag(&child) == DW_TAG_template_type_parameter &&
		    (!name || !g_strcmp0(dwarf_diename(&child), name)))
			return die_follow(&child, DW_AT_type, type);
	}
	return false;
}

#endif
