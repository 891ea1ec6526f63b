/* SPDX-License-Identifier: GPL-2.0 */
/* The recorder follows a binary's links to its debugging files, and must build without libelf. */
#ifndef ADDRTRACE_ELF_SECTION_H
#define ADDRTRACE_ELF_SECTION_H

#include <limits.h>
#include <stddef.h>

#define ELF_SECTION_START (PATH_MAX + 256)

struct elf_section {
	size_t size; /* of what is in @data; 0 if there is no such section */
	char data[ELF_SECTION_START + 1]; /* its first bytes, and then a zero */
};

/* @fd may hold anything. Only a 64-bit ELF file has sections here. */
void elf_section_read(int fd, const char *name, struct elf_section *section);

#endif
