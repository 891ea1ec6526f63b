// SPDX-License-Identifier: GPL-2.0
#include "names/locate.h"

#include <sys/mman.h>

static struct image *image_of_code(struct code code, __u64 *address)
{
	struct image *image = binary_image(code.binary);

	return image && image_address_of_offset(image, code.offset, address) ? image : NULL;
}

const struct symbol *code_function(struct code code)
{
	__u64 address;
	struct image *image = image_of_code(code, &address);

	return image ? image_symbol_at(image, SYMBOL_FUNCTION, address) : NULL;
}

struct source_line code_line(struct code code)
{
	__u64 address;
	struct image *image = image_of_code(code, &address);

	return image ? image_line_at(image, address) : (struct source_line){};
}

static __u64 bias_of(const struct mapping *mapping, const GElf_Phdr *segment)
{
	return mapping->span.from - mapping->offset + segment->p_offset - segment->p_vaddr;
}

/*
 * Neighbouring segments share a page of the file, so a mapping's offset can fit two of them. The
 * right one puts the image where its first mapping is; failing that, it has the same permissions.
 * Returns 0 if the segment does not fit at all, and more the better it does.
 */
static unsigned int fit(const struct mapping *mapping, const struct image *image,
			const GElf_Phdr *segment)
{
	struct span in_file = { segment->p_offset & -PAGE_BYTES,
				segment->p_offset + segment->p_filesz };

	if (!span_holds(&in_file, mapping->offset))
		return 0;
	if (bias_of(mapping, segment) + image->span.from == mapping->origin)
		return 3;
	if (!(segment->p_flags & PF_W) == !(mapping->prot & PROT_WRITE) &&
	    !(segment->p_flags & PF_X) == !(mapping->prot & PROT_EXEC))
		return 2;
	return 1;
}

/*
 * A program may map an ELF file just to read it, and the rest of the file is then not the rest of
 * the image. Read-only segments that lie as they do in the file can be one mapping, though.
 */
static struct span span_loaded_with(const struct image *image, const GElf_Phdr *segment)
{
	struct span span = { segment->p_vaddr & -PAGE_BYTES };

	for (unsigned int i = 0; i < image->segments->len; i++) {
		const GElf_Phdr *other = &g_array_index(image->segments, GElf_Phdr, i);

		if (other->p_vaddr - other->p_offset == segment->p_vaddr - segment->p_offset &&
		    (other == segment || !(other->p_flags & PF_W)))
			span.to = MAX(span.to, other->p_vaddr + other->p_filesz);
	}
	span.to = (span.to + PAGE_BYTES - 1) & -PAGE_BYTES;
	return span;
}

static const GElf_Phdr *best_segment(const struct mapping *mapping, const struct image *image)
{
	const GElf_Phdr *best = NULL;
	unsigned int best_score = 0;

	for (unsigned int i = 0; i < image->segments->len; i++) {
		const GElf_Phdr *segment = &g_array_index(image->segments, GElf_Phdr, i);
		unsigned int score = fit(mapping, image, segment);

		if (score > best_score) {
			best_score = score;
			best = segment;
		}
	}
	return best;
}

static void place(struct mapping *mapping, const struct mapping *file, const struct image *image)
{
	const GElf_Phdr *segment = best_segment(file, image);
	struct span loaded;

	if (!segment)
		return;
	loaded = span_loaded_with(image, segment);
	mapping->program = file->binary;
	mapping->bias = bias_of(file, segment);
	/* A .bss follows the image's last page in the file, and nothing else does. */
	if (mapping == file)
		mapping->loaded = loaded;
	else if (loaded.to == mapping->span.from - mapping->bias)
		mapping->loaded = (struct span){ loaded.to, image->span.to };
}

void mapping_place(struct mapping *mapping)
{
	const struct mapping *file = mapping->follows ?: mapping;
	const struct image *image = binary_image(file->binary);

	g_mutex_lock(&file->binary->lock);
	if (image && !mapping->placed)
		place(mapping, file, image);
	__atomic_store_n(&mapping->placed, true, __ATOMIC_RELEASE);
	g_mutex_unlock(&file->binary->lock);
}
