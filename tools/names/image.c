// SPDX-License-Identifier: GPL-2.0
#include "names/image.h"

#include <errno.h>
#include <string.h>

#include "names/kept.h"

static struct image *new_image(struct elf_file *file, const char *path)
{
	struct image *image = g_new(struct image, 1);
	struct elf_file *debug = NULL;

	*image = (struct image){ file, file->segments, file->span, file, file };
	if (!file->oversized && !(file->has_symtab && file->has_lines))
		debug = find_debug_file(file, path);
	if (debug && debug->has_symtab && !file->has_symtab)
		image->with_symbols = debug;
	if (debug && !file->has_lines)
		image->with_lines = debug;
	if ((debug ?: file)->oversized)
		image->oversized = debug ?: file;
	return image;
}

static struct image *finish_and_unlock(struct elf_files *files, struct elf_file *file,
				       const char *path)
{
	int code = file ? ENOEXEC : errno;
	struct image *image = NULL;

	if (file && file->segments->len)
		image = new_image(file, path);
	g_mutex_unlock(&files->lock);
	errno = code;
	return image;
}

struct image *image_open(struct elf_files *files, const char *path)
{
	g_mutex_lock(&files->lock);
	return finish_and_unlock(files, elf_file_open(files, path), path);
}

struct image *image_open_kept(struct elf_files *files, const char *name, const char *path,
			      bool in_archive)
{
	g_mutex_lock(&files->lock);
	return finish_and_unlock(files,
				 in_archive ? kept_in_archive(files, name, path) :
					      kept_in_store(files, name),
				 path);
}

static int fill_empty(void *data, const void *unused G_GNUC_UNUSED)
{
	*(Elf64_Ehdr *)data = (Elf64_Ehdr){
		.e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB,
			     EV_CURRENT },
		.e_machine = EM_X86_64,
		.e_version = EV_CURRENT,
	};
	return 0;
}

/* It has an empty ELF file, so that whatever reads code or DWARF simply finds none. */
struct image *image_of_symbols(struct elf_files *files, GArray *symbols[SYMBOL_KINDS])
{
	g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&files->lock);
	struct elf_file *file = elf_file_make(files, "", sizeof(Elf64_Ehdr), fill_empty, NULL);

	for (int kind = 0; kind < SYMBOL_KINDS; kind++) {
		if (file)
			file->symbols[kind] = symbols[kind];
		else
			g_array_unref(symbols[kind]);
	}
	return file ? new_image(file, "") : NULL;
}

/* A trace holds only the start of a very long one. */
bool image_has_build_id(const struct image *image, const __u8 *build_id, size_t size)
{
	return image->file->build_id_size >= size && !memcmp(image->file->build_id, build_id, size);
}

bool image_address_of_offset(const struct image *image, __u64 offset, __u64 *address)
{
	for (unsigned int i = 0; i < image->segments->len; i++) {
		const GElf_Phdr *segment = &g_array_index(image->segments, GElf_Phdr, i);

		if (offset - segment->p_offset < segment->p_filesz) {
			*address = offset - segment->p_offset + segment->p_vaddr;
			return true;
		}
	}
	return false;
}
