/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The DWARF of one file. libdw can only walk it from the top, so this keeps indexes, each made for
 * one unit at a time and no sooner than it is needed. None of it may run on two threads at once.
 */
#ifndef ADDRTRACE_DEBUG_H
#define ADDRTRACE_DEBUG_H

#include "names/arena.h"
#include "names/dwarf/die.h"
#include "names/image.h"

#define MAX_FRAMES 64

enum language {
	LANGUAGE_C,
	LANGUAGE_CXX,
	LANGUAGE_RUST,
	LANGUAGE_FORTRAN,
};

/* Most of what is looked for is in no function or class, and those hold most of the entries. */
enum index_depth {
	INDEX_NONE,
	INDEX_NAMESPACES,
	INDEX_ALL,
	INDEX_DEPTHS
};

struct unit {
	struct debug *debug;
	Dwarf_Die skeleton; /* has the lines */
	Dwarf_Die die; /* has the rest, once it is indexed; it may be in a .dwo file */
	enum language language;
	enum index_depth depth;
	GArray *functions;
};

/* A DIE, and the unit by which it was reached. With dwz or LTO it may lie in another. */
struct entry {
	struct unit *unit;
	Dwarf_Die die;
};

/* A function, real or inlined, and the place in it that is running. */
struct frame {
	Dwarf_Die function;
	const char *path; /* NULL if unknown */
	unsigned int line;
};

enum debug_index {
	BY_ADDRESS, /* variables */
	BY_TLS_OFFSET, /* thread-local variables */
	BY_SCOPED_NAME, /* definitions of C++ classes, by scoped_hash() */
	DEBUG_INDEXES
};

struct debug {
	struct elf_file *file;
	struct arena arena;
	GPtrArray *units;
	GArray *ranges; /* of the units' code */
	GHashTable *indexes[DEBUG_INDEXES]; /* of struct entry */
	unsigned int nr_indexed[INDEX_DEPTHS]; /* so many of the first units are that deep */
	Dwarf_CFI *cfi;
	GHashTable *children; /* scope.c's */
	GHashTable *sources; /* lines.c's */
};

/* units.c */

/* Never NULL; without DWARF it has no units. The file frees it. */
struct debug *debug_of(struct image *image);
void debug_free(struct debug *debug);
struct unit *debug_unit_at(struct debug *debug, Dwarf_Addr address);
/* The unwinding tables, or NULL. */
Dwarf_CFI *debug_cfi(struct image *image);
/* Sets the unit's DIE and language. */
void unit_open(struct unit *unit);
enum language language_of(struct entry *entry);

/* index.c */

bool debug_function_at(struct debug *debug, Dwarf_Addr address, struct entry *function);
/* NULL if there is none. */
struct entry *debug_find(struct debug *debug, enum debug_index index, __u64 key);

/* scope.c */

/* The entry that an inlined copy or a definition refers to, or else @die itself. */
Dwarf_Die declaration_of(Dwarf_Die die);
/* The namespace, type or function that holds the declaration of @die. */
bool scope_of(struct debug *debug, Dwarf_Die *die, Dwarf_Die *scope);
/* As in "std::vector<int>::iterator". Free it with g_free(). */
char *scoped_name(struct debug *debug, Dwarf_Die *die);
/* The same for equal scoped names, and cheaper. */
__u64 scoped_hash(struct debug *debug, Dwarf_Die *die);
__u64 hash_in_scope(__u64 scope, const char *name);
/* Innermost first: the inlined calls at @address, and then the real function. */
size_t debug_frames_at(struct debug *debug, Dwarf_Addr address, struct frame frames[MAX_FRAMES]);
/* Whether it is a source file of the language's library, or of a package that was installed. */
bool is_library_source(const char *path);

#endif
