/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Says what an instruction accesses, from the code and the DWARF alone. The DWARF tells the types
 * of only some registers, at some instructions. So this follows values through the function, along
 * moves, arithmetic, loads of pointers and calls, and keeps what holds on every path.
 *
 * None of it may run on two threads at once.
 */
#ifndef ADDRTRACE_FLOW_H
#define ADDRTRACE_FLOW_H

#include "names/locate.h"
#include "names/types/type.h"

enum storage {
	STORAGE_UNKNOWN,
	STORAGE_FRAME,
	STORAGE_THREAD,
};

/* It is all zeros if nothing is known. */
struct meaning {
	struct type *type; /* of one element, the outermost that the code knows of; or NULL */
	__u64 offset; /* in that */
	bool indexed; /* the offset is right but for the index into an array in it */
	bool pushes; /* its stores go to the stack, and the rest holds only for its loads */
	enum storage storage;
	__u32 below_frame; /* how far below the top of its frame it is, or 0 if that is not known */
	struct entry variable; /* a local or thread-local one, if its DIE's address is set */
};

/* The code treats what lies @offset bytes into the result of a call as a @type. */
struct hint {
	struct type *type;
	__s64 offset;
};

struct flows {
	struct types types;
	GHashTable *by_function;
	GHashTable *relocations; /* by file */
};

void flows_init(struct flows *flows);
void flows_clear(struct flows *flows);

/* Any byte of the instruction will do in a function that has DWARF; elsewhere only the first. */
struct meaning flows_meaning(struct flows *flows, struct code code, bool is_first_byte);

/* Whether the instruction that begins there reads a table from which the code takes a jump. */
bool reads_jump_table(struct code code);

/* Appends the struct hints for a call to @hints. */
void flows_hints(struct flows *flows, struct code call, GArray *hints);

/* The type of the static variable that begins at @address, or NULL. */
struct type *flows_variable_type(struct flows *flows, struct image *image, __u64 address);

#endif
