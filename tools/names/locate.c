// SPDX-License-Identifier: GPL-2.0
#include "names/locate.h"

#include <sys/mman.h>

struct image *code_image(struct code code, __u64 *address)
{
	struct image *image = binary_image(code.binary);

	*address = code.offset;
	if (code.binary->kind != BINARY_FILE)
		return image;
	return image && image_address_of_offset(image, code.offset, address) ? image : NULL;
}

const struct symbol *code_function(struct code code)
{
	__u64 address;
	struct image *image = code_image(code, &address);

	return image ? image_symbol_at(image, SYMBOL_FUNCTION, address) : NULL;
}

struct source_line code_line(struct code code)
{
	__u64 address;
	struct image *image = code_image(code, &address);

	return image ? image_line_at(image, address) : (struct source_line){};
}

bool code_start(struct code code, __u64 *address)
{
	struct image *image = code_image(code, address);
	const struct symbol *function = code_function(code);
	const struct span *span = function ? &function->span : NULL;

	if (!function &&
	    (!image || image->oversized == image->file || code.binary->kind != BINARY_FILE))
		return false;
	span = span ?: image_unwound_at(image, *address);
	if (span)
		*address = span->from;
	return true;
}

char *code_name(struct code code)
{
	const struct symbol *function = code_function(code);
	__u64 address;

	if (function)
		return symbol_name(function);
	if (!code_start(code, &address))
		return NULL;
	return g_strdup_printf("%s+0x%llx", binary_short_name(code.binary), address);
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

/* The executable segment that @address lies in, or else the first within @size bytes; or NULL. */
static const GElf_Phdr *text_within(const struct image *image, __u64 address, __u64 size)
{
	for (unsigned int i = 0; i < image->segments->len; i++) {
		const GElf_Phdr *segment = &g_array_index(image->segments, GElf_Phdr, i);

		if (segment->p_flags & PF_X && (address - segment->p_vaddr < segment->p_filesz ||
						segment->p_vaddr - address < size))
			return segment;
	}
	return NULL;
}

/* Nothing but a program's own text can run at the addresses that the program has for it. */
static void place_text(struct mapping *mapping, const struct image *image)
{
	const GElf_Phdr *text = text_within(image, mapping->span.from - mapping->bias,
					    mapping->span.to - mapping->span.from);

	mapping->holds_text = text;
	if (text)
		mapping->loaded = (struct span){ text->p_vaddr, text->p_vaddr + text->p_filesz };
}

bool code_moved_to(const struct mapping *mapping, __u64 ip, struct code *code)
{
	struct binary *program = program_at((struct mapping *)mapping, ip);
	const GElf_Phdr *text;

	if (!program || !mapping->holds_text)
		return false;
	text = text_within(program->image, ip - mapping->bias, 0);
	*code = (struct code){ program, ip - mapping->bias - text->p_vaddr + text->p_offset };
	return true;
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
	if (file == mapping->beside)
		place_text(mapping, image);
}

void mapping_place(struct mapping *mapping)
{
	const struct mapping *file = mapping->beside ?: mapping->follows ?: mapping;
	const struct image *image = binary_image(file->binary);

	g_mutex_lock(&file->binary->lock);
	if (image && !mapping->placed)
		place(mapping, file, image);
	__atomic_store_n(&mapping->placed, true, __ATOMIC_RELEASE);
	g_mutex_unlock(&file->binary->lock);
}
