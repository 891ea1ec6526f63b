// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

#include "base/build-id.h"

/* Notes that are looked at in one file, so that a crafted one cannot hold up a recording. */
#define MAX_NOTES 4096

struct search {
	int fd;
	bool is_64;
	unsigned int notes_left;
	__u8 *id;
	size_t size; /* 0 until it is found */
};

#define FIELD(search, header, name) ((search)->is_64 ? (header).as_64.name : (header).as_32.name)

static bool read_at(int fd, void *data, size_t size, __u64 offset)
{
	return pread(fd, data, size, offset) == (ssize_t)size;
}

static bool is_build_id(int fd, const Elf64_Nhdr *note, __u64 name_offset)
{
	char name[sizeof(ELF_NOTE_GNU)];

	return note->n_type == NT_GNU_BUILD_ID && note->n_namesz == sizeof(name) &&
	       note->n_descsz <= ADDRTRACE_BUILD_ID_SIZE &&
	       read_at(fd, name, sizeof(name), name_offset) &&
	       !memcmp(name, ELF_NOTE_GNU, sizeof(name));
}

/* A note is a header, a name and a value, in either class. The last two end with padding. */
static void search_notes(struct search *search, __u64 offset, __u64 size, __u64 alignment)
{
	__u64 mask = alignment == 8 ? 7 : 3;
	Elf64_Nhdr note;

	for (__u64 at = 0; at < size && !search->size && search->notes_left; search->notes_left--) {
		__u64 name = at + sizeof(note), value;

		if (!read_at(search->fd, &note, sizeof(note), offset + at))
			return;
		value = (name + note.n_namesz + mask) & ~mask;
		if (value + note.n_descsz <= size &&
		    is_build_id(search->fd, &note, offset + name) &&
		    read_at(search->fd, search->id, note.n_descsz, offset + value))
			search->size = note.n_descsz;
		at = (value + note.n_descsz + mask) & ~mask;
	}
}

static void search_segments(struct search *search, __u64 table, unsigned int count)
{
	union {
		Elf32_Phdr as_32;
		Elf64_Phdr as_64;
	} segment;
	size_t size = search->is_64 ? sizeof(segment.as_64) : sizeof(segment.as_32);

	for (; count && !search->size && read_at(search->fd, &segment, size, table);
	     count--, table += size) {
		if (FIELD(search, segment, p_type) == PT_NOTE)
			search_notes(search, FIELD(search, segment, p_offset),
				     FIELD(search, segment, p_filesz),
				     FIELD(search, segment, p_align));
	}
}

static void search_sections(struct search *search, __u64 table, unsigned int count)
{
	union {
		Elf32_Shdr as_32;
		Elf64_Shdr as_64;
	} section;
	size_t size = search->is_64 ? sizeof(section.as_64) : sizeof(section.as_32);

	for (; count && !search->size && read_at(search->fd, &section, size, table);
	     count--, table += size) {
		if (FIELD(search, section, sh_type) == SHT_NOTE)
			search_notes(search, FIELD(search, section, sh_offset),
				     FIELD(search, section, sh_size),
				     FIELD(search, section, sh_addralign));
	}
}

size_t build_id_in_notes(int fd, __u8 id[ADDRTRACE_BUILD_ID_SIZE])
{
	struct search search = { .fd = fd, .notes_left = MAX_NOTES, .id = id };

	search_notes(&search, 0, UINT32_MAX, 4);
	return search.size;
}

/* A stripped file may have no sections, and a linker may leave the note out of the segments. */
size_t build_id_read(int fd, __u8 id[ADDRTRACE_BUILD_ID_SIZE])
{
	struct search search = { .fd = fd, .notes_left = MAX_NOTES, .id = id };
	union {
		Elf32_Ehdr as_32;
		Elf64_Ehdr as_64;
	} file;
	const unsigned char *identity = file.as_64.e_ident;

	if (!read_at(fd, &file, sizeof(file), 0) || memcmp(identity, ELFMAG, SELFMAG) ||
	    identity[EI_DATA] != ELFDATA2LSB)
		return 0;
	search.is_64 = identity[EI_CLASS] == ELFCLASS64;
	search_segments(&search, FIELD(&search, file, e_phoff), FIELD(&search, file, e_phnum));
	search_sections(&search, FIELD(&search, file, e_shoff), FIELD(&search, file, e_shnum));
	return search.size;
}
