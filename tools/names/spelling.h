/* SPDX-License-Identifier: GPL-2.0 */
/* Names as the source spells them. Any text will do as a name. Free the results with g_free(). */
#ifndef ADDRTRACE_SPELLING_H
#define ADDRTRACE_SPELLING_H

#include <stddef.h>

/*
 * Takes a C++ or Rust name from the demangler or from DWARF, and gives one spelling for both:
 * without inline namespaces, ABI tags, hashes and the standard library's default arguments.
 */
char *name_tidy(const char *name);

/*
 * Fits printable text into @width columns. Template arguments and parameters go first, from the
 * inside out, then the return type and the outer scopes. ".." stands for what is left out.
 */
char *name_shorten(const char *name, size_t width);

#endif
