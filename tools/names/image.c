// SPDX-License-Identifier: GPL-2.0
#include "names/image.h"

#include <string.h>

#define DEBUG_DIRECTORY "/usr/lib/debug"

static char *debug_path;
G_LOCK_DEFINE_STATIC(debug_path);

static const Dwfl_Callbacks callbacks = {
	.find_debuginfo = dwfl_standard_find_debuginfo,
	.debuginfo_path = &debug_path,
};

/* libdw's own places, and before the last of them its counterpart under @root. */
static void set_up_search(const char *root)
{
	g_autofree char *given = g_strconcat(root, DEBUG_DIRECTORY, NULL);
	g_autofree char *absolute = g_canonicalize_filename(given, NULL);

	debug_path = g_strdup_printf(":.debug:%s:" DEBUG_DIRECTORY, absolute);
	/* libdw would send build ids to these servers, and some distributions set it for all. */
	g_unsetenv("DEBUGINFOD_URLS");
}

static void read_segments(struct image *image)
{
	GElf_Phdr segment;

	image->span.from = G_MAXUINT64;
	for (int i = 0; gelf_getphdr(image->elf, i, &segment); i++) {
		__u64 end = segment.p_vaddr + segment.p_memsz;

		if (segment.p_type != PT_LOAD)
			continue;
		g_array_append_val(image->segments, segment);
		image->span.from = MIN(image->span.from, segment.p_vaddr & -PAGE_BYTES);
		image->span.to = MAX(image->span.to, (end + PAGE_BYTES - 1) & -PAGE_BYTES);
	}
}

struct image *image_open(const char *path, const char *root)
{
	struct image *image = g_new0(struct image, 1);
	GElf_Addr bias;

	G_LOCK(debug_path);
	if (!debug_path)
		set_up_search(root);
	G_UNLOCK(debug_path);
	g_mutex_init(&image->lock);
	image->segments = g_array_new(FALSE, FALSE, sizeof(GElf_Phdr));
	image->session = dwfl_begin(&callbacks);
	/* Base 0 on top of the segments' own addresses, so libdw's addresses are the linker's. */
	image->module = dwfl_report_elf(image->session, path, path, -1, 0, true);
	dwfl_report_end(image->session, NULL, NULL);
	if (image->module)
		image->elf = dwfl_module_getelf(image->module, &bias);
	if (image->elf)
		read_segments(image);
	if (!image->segments->len)
		g_clear_pointer(&image, image_close);
	return image;
}

void image_close(struct image *image)
{
	for (int i = 0; i < SYMBOL_KINDS; i++)
		g_clear_pointer(&image->symbols[i], g_array_unref);
	g_clear_pointer(&image->units, g_array_unref);
	g_clear_pointer(&image->files, g_hash_table_unref);
	g_array_unref(image->segments);
	dwfl_end(image->session);
	g_free(image);
}

bool image_has_build_id(const struct image *image, const __u8 *build_id, size_t size)
{
	const unsigned char *bits;
	GElf_Addr address;
	int length = dwfl_module_build_id(image->module, &bits, &address);

	/* A trace holds only the start of a very long one. */
	return length >= (int)size && !memcmp(bits, build_id, size);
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
