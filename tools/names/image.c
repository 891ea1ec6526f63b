// SPDX-License-Identifier: GPL-2.0
#include "names/image.h"

#include <errno.h>
#include <string.h>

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

struct image *image_open(struct elf_files *files, const char *path)
{
	struct image *image = NULL;
	struct elf_file *file;
	int code;

	g_mutex_lock(&files->lock);
	file = elf_file_open(files, path);
	code = file ? ENOEXEC : errno;
	if (file && file->segments->len)
		image = new_image(file, path);
	g_mutex_unlock(&files->lock);
	errno = code;
	return image;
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
