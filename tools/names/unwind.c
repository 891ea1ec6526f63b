// SPDX-License-Identifier: GPL-2.0
/* Stripping leaves .eh_frame, which says where each function begins and ends. */
#include "names/image.h"

#include <dwarf.h>
#include <string.h>

/* What every compiler for x86 uses: 32 bits, from the field's own address. */
#define USUAL_ENCODING (DW_EH_PE_pcrel | DW_EH_PE_sdata4)

/* The encoding of addresses is the last thing in the augmentation's data. */
static bool has_usual_encoding(const Dwarf_CIE *cie)
{
	static const char *const augmentations[] = { "zR", "zRS", "zLR", "zPR", "zPLR", NULL };

	return g_strv_contains(augmentations, cie->augmentation) && cie->augmentation_data_size &&
	       cie->augmentation_data[cie->augmentation_data_size - 1] == USUAL_ENCODING;
}

static void add_function(GArray *functions, const Dwarf_FDE *fde, __u64 address)
{
	struct {
		__s32 start;
		__u32 size;
	} fields;
	struct span span;

	if (fde->end - fde->start < (ptrdiff_t)sizeof(fields))
		return;
	memcpy(&fields, fde->start, sizeof(fields));
	span = (struct span){ address + fields.start, address + fields.start + fields.size };
	if (span.from < span.to)
		g_array_append_val(functions, span);
}

static GArray *read_functions(const struct elf_file *file)
{
	const unsigned char *identity = (const unsigned char *)elf_getident(file->elf, NULL);
	GArray *functions = g_array_new(FALSE, FALSE, sizeof(struct span));
	Elf_Scn *section = elf_file_section(file, NULL, ".eh_frame");
	Elf_Data *data = section ? elf_rawdata(section, NULL) : NULL;
	g_autoptr(GHashTable) usual = g_hash_table_new(NULL, NULL);
	Dwarf_CFI_Entry entry;
	GElf_Shdr header;

	if (!identity || !data || !data->d_buf || !gelf_getshdr(section, &header))
		return functions;
	for (Dwarf_Off at = 0, next;
	     !dwarf_next_cfi(identity, data, true, at, &next, &entry) && next > at; at = next) {
		if (dwarf_cfi_cie_p(&entry) && has_usual_encoding(&entry.cie))
			g_hash_table_add(usual, GSIZE_TO_POINTER(at));
		else if (!dwarf_cfi_cie_p(&entry) &&
			 g_hash_table_contains(usual, GSIZE_TO_POINTER(entry.fde.CIE_pointer)))
			add_function(functions, &entry.fde,
				     header.sh_addr + (entry.fde.start - (__u8 *)data->d_buf));
	}
	g_array_sort(functions, span_compare);
	return functions;
}

const struct span *image_unwound_at(struct image *image, __u64 address)
{
	struct elf_file *file = (struct elf_file *)image->file;

	g_mutex_lock(&file->all->lock);
	if (!file->unwound)
		file->unwound = read_functions(file);
	g_mutex_unlock(&file->all->lock);
	return span_find(file->unwound, sizeof(struct span), address);
}
