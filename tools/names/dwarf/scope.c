// SPDX-License-Identifier: GPL-2.0
/* What lies around an entry or an instruction. DWARF leads only from a parent to its children. */
#include <string.h>
#include <xxhash.h>

#include "names/dwarf/debug.h"

/* The entries from a child up to its next sibling are that child's. */
struct child {
	struct span span;
	Dwarf_Die die;
};

static const GArray *children_of(struct debug *debug, Dwarf_Die *parent)
{
	GArray *children = g_hash_table_lookup(debug->children, parent->addr);
	struct child *previous = NULL;
	Dwarf_Die die;

	if (children)
		return children;
	children = g_array_new(FALSE, FALSE, sizeof(struct child));
	for_each_child(die, parent) {
		struct child child = { { (uintptr_t)die.addr + 1, G_MAXUINT64 }, die };

		if (previous)
			previous->span.to = (uintptr_t)die.addr;
		previous = NULL;
		if (dwarf_haschildren(&die) <= 0)
			continue;
		g_array_append_val(children, child);
		previous = &g_array_index(children, struct child, children->len - 1);
	}
	g_hash_table_insert(debug->children, parent->addr, children);
	return children;
}

Dwarf_Die declaration_of(Dwarf_Die die)
{
	Dwarf_Attribute attribute;

	for (int i = 0; i < MAX_NESTING; i++) {
		if (!dwarf_formref_die(dwarf_attr(&die, DW_AT_abstract_origin, &attribute) ?:
					       dwarf_attr(&die, DW_AT_specification, &attribute),
				       &die))
			break;
	}
	return die;
}

/* Outermost first, without the unit. */
static size_t scopes_of(struct debug *debug, Dwarf_Die *die, Dwarf_Die scopes[MAX_NESTING])
{
	Dwarf_Die declaration = declaration_of(*die), scope;
	size_t count = 0;

	if (!dwarf_diecu(&declaration, &scope, NULL, NULL))
		return 0;
	while (count < MAX_NESTING) {
		const struct child *child = span_find(children_of(debug, &scope), sizeof(*child),
						      (uintptr_t)declaration.addr);

		if (!child)
			break;
		scope = child->die;
		scopes[count++] = scope;
	}
	return count;
}

bool scope_of(struct debug *debug, Dwarf_Die *die, Dwarf_Die *scope)
{
	Dwarf_Die scopes[MAX_NESTING];
	size_t count = scopes_of(debug, die, scopes);

	if (count)
		*scope = scopes[count - 1];
	return count;
}

/* Source code names neither an anonymous namespace nor the function around a local type. */
char *scoped_name(struct debug *debug, Dwarf_Die *die)
{
	Dwarf_Die scopes[MAX_NESTING];
	size_t count = scopes_of(debug, die, scopes);
	GString *name = g_string_new(NULL);

	for (size_t i = 0; i < count; i++) {
		if (dwarf_tag(&scopes[i]) == DW_TAG_subprogram)
			g_string_truncate(name, 0);
		else if (dwarf_diename(&scopes[i]))
			g_string_append(g_string_append(name, dwarf_diename(&scopes[i])), "::");
	}
	return g_string_free(g_string_append(name, dwarf_diename(die) ?: ""), FALSE);
}

__u64 hash_in_scope(__u64 scope, const char *name)
{
	return XXH3_64bits_withSeed(name, name ? strlen(name) : 0, scope);
}

__u64 scoped_hash(struct debug *debug, Dwarf_Die *die)
{
	Dwarf_Die scopes[MAX_NESTING];
	size_t count = scopes_of(debug, die, scopes);
	__u64 hash = 0;

	for (size_t i = 0; i < count; i++)
		hash = hash_in_scope(hash, dwarf_diename(&scopes[i]));
	return hash_in_scope(hash, dwarf_diename(die));
}

static bool enter_scope(Dwarf_Die *scope, Dwarf_Addr address)
{
	Dwarf_Die child;

	for_each_child(child, scope) {
		int tag = dwarf_tag(&child);

		if ((tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block) &&
		    dwarf_haspc(&child, address) > 0) {
			*scope = child;
			return true;
		}
	}
	return false;
}

/* An inlined call says where in its caller it is, and the line table has the innermost place. */
size_t debug_frames_at(struct debug *debug, Dwarf_Addr address, struct frame frames[MAX_FRAMES])
{
	struct frame *end = frames + MAX_FRAMES, *frame = end - 1;
	Dwarf_Files *files = NULL;
	struct entry scope;
	Dwarf_Line *line;

	if (!debug_function_at(debug, address, &scope))
		return 0;
	dwarf_getsrcfiles(&scope.unit->skeleton, &files, NULL);
	*frame = (struct frame){ scope.die };
	for (int i = 0; i < 4 * MAX_FRAMES && enter_scope(&scope.die, address); i++) {
		if (dwarf_tag(&scope.die) != DW_TAG_inlined_subroutine)
			continue;
		if (frame == frames)
			return 0;
		frame->path = dwarf_filesrc(files, die_number(&scope.die, DW_AT_call_file, 0), NULL,
					    NULL);
		frame->line = die_number(&scope.die, DW_AT_call_line, 0);
		*--frame = (struct frame){ scope.die };
	}
	line = dwarf_getsrc_die(&scope.unit->skeleton, address);
	frame->path = dwarf_linesrc(line, NULL, NULL);
	dwarf_lineno(line, (int *)&frame->line);
	memmove(frames, frame, (end - frame) * sizeof(*frame));
	return end - frame;
}

bool is_library_source(const char *path)
{
	static const char *const prefixes[] = { "/rustc/", "/rust/deps/", "/usr/src/rustc-" };
	static const char *const parts[] = { "/include/c++/", "/lib/rustlib/src/",
					     "cargo/registry/" };
	bool found = g_str_has_prefix(path, "/usr/") && strstr(path, "/include/");

	for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
		found |= g_str_has_prefix(path, prefixes[i]);
	for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
		found |= !!strstr(path, parts[i]);
	return found;
}
