// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <glib.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

#include "base/elf-section.h"

/* A linked program has a few dozen. */
#define MAX_SECTIONS 1024
#define MAX_NAMES    16384

static size_t read_some(int fd, void *data, size_t size, Elf64_Off offset)
{
	ssize_t done = pread(fd, data, size, offset);

	return MAX(done, 0);
}

static bool read_header(int fd, Elf64_Ehdr *file)
{
	return read_some(fd, file, sizeof(*file), 0) == sizeof(*file) &&
	       !memcmp(file->e_ident, ELFMAG, SELFMAG) && file->e_ident[EI_CLASS] == ELFCLASS64;
}

void elf_section_read(int fd, const char *name, struct elf_section *section)
{
	Elf64_Shdr headers[MAX_SECTIONS];
	char names[MAX_NAMES + 1] = "";
	size_t count, names_size;
	Elf64_Ehdr file;

	*section = (struct elf_section){};
	if (!read_header(fd, &file))
		return;
	count = read_some(fd, headers, MIN(file.e_shnum, MAX_SECTIONS) * sizeof(*headers),
			  file.e_shoff) /
		sizeof(*headers);
	if (file.e_shstrndx >= count)
		return;
	names_size = read_some(fd, names, MIN(headers[file.e_shstrndx].sh_size, MAX_NAMES),
			       headers[file.e_shstrndx].sh_offset);
	for (const Elf64_Shdr *next = headers; next < headers + count && !section->size; next++) {
		if (next->sh_type != SHT_NOBITS && next->sh_name < names_size &&
		    !strcmp(names + next->sh_name, name))
			section->size = read_some(fd, section->data,
						  MIN(next->sh_size, ELF_SECTION_START),
						  next->sh_offset);
	}
}
