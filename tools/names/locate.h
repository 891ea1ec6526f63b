/* SPDX-License-Identifier: GPL-2.0 */
/* From a mapping and an address in it to the variable, function or source line there. */
#ifndef ADDRTRACE_LOCATE_H
#define ADDRTRACE_LOCATE_H

#include "names/image.h"
#include "names/space.h"

/* An instruction, the same in every process that runs it. */
struct code {
	struct binary *binary;
	__u64 offset; /* into the file; the address itself if it is in none */
};

/* For code_at(). Returns false unless @ip is in a program's text that has been moved there. */
bool code_moved_to(const struct mapping *mapping, __u64 ip, struct code *code);

static inline struct code code_at(const struct mapping *mapping, __u64 ip)
{
	bool in_file = mapping->binary->kind == BINARY_FILE;
	struct code moved;

	if (G_UNLIKELY(mapping->beside) && code_moved_to(mapping, ip, &moved))
		return moved;
	return (struct code){ mapping->binary,
			      in_file ? ip - mapping->span.from + mapping->offset : ip };
}

/* Sets @address to the linker's. NULL if its file is not at hand, or has no code there. */
struct image *code_image(struct code code, __u64 *address);
const struct symbol *code_function(struct code code);
struct source_line code_line(struct code code);
/*
 * The linker's address of its function, with or without a symbol; or its own if nothing says where
 * that begins. Returns false if there is neither a symbol nor a file to look the address up in.
 */
bool code_start(struct code code, __u64 *address);
/* Its function's name, or else that address, as in "libz.so.1+0x3f20"; or NULL. Use g_free(). */
char *code_name(struct code code);

/* For program_at(). */
void mapping_place(struct mapping *mapping);

/* The executable or library whose image, .bss included, holds @address; or NULL. */
static inline struct binary *program_at(struct mapping *mapping, __u64 address)
{
	if (G_UNLIKELY(!__atomic_load_n(&mapping->placed, __ATOMIC_ACQUIRE)))
		mapping_place(mapping);
	return span_holds(&mapping->loaded, address - mapping->bias) ? mapping->program : NULL;
}

/* Whether the mapping may hold variables of a program whose file is not at hand. */
static inline bool lacks_program(const struct mapping *mapping)
{
	struct binary *binary = (mapping->follows ?: mapping)->binary;

	return !binary_image(binary) && binary->missing;
}

/* What to call the memory at @address: its program, or else what the mapping maps. */
static inline struct binary *binary_at(struct mapping *mapping, __u64 address)
{
	return program_at(mapping, address) ?: mapping->binary;
}

static inline const struct symbol *variable_at(struct mapping *mapping, __u64 address)
{
	struct binary *program = program_at(mapping, address);

	if (!program)
		return NULL;
	return image_symbol_at(program->image, SYMBOL_VARIABLE, address - mapping->bias);
}

#endif
