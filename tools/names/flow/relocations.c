// SPDX-License-Identifier: GPL-2.0
/* A library's code gets the addresses of its own variables from slots that the loader fills. */
#include "names/flow/function.h"

struct slot {
	struct span span;
	struct value value;
	bool is_tls_argument;
};

/* The slot after a module's number holds the offset, if the linker knew that. */
static __u64 stored_offset(const struct image *image, __u64 address)
{
	size_t size = WORD_BYTES;
	const void *bytes = image_bytes_at(image, address + WORD_BYTES, &size);
	__u64 offset = 0;

	if (bytes)
		memcpy(&offset, bytes, size);
	return offset;
}

static void add_slot(GArray *slots, const struct image *image, const GElf_Rela *relocation,
		     Elf_Data *symbols)
{
	struct slot slot = { { relocation->r_offset, relocation->r_offset + 1 } };
	unsigned int type = GELF_R_TYPE(relocation->r_info);
	int index = GELF_R_SYM(relocation->r_info);
	GElf_Sym symbol = {};
	__u64 offset;

	if (type != R_X86_64_GLOB_DAT && type != R_X86_64_TPOFF64 && type != R_X86_64_DTPMOD64)
		return;
	if (index && (!gelf_getsym(symbols, index, &symbol) || symbol.st_shndx == SHN_UNDEF))
		return;
	slot.is_tls_argument = type == R_X86_64_DTPMOD64;
	offset = slot.is_tls_argument && !index ? stored_offset(image, slot.span.from) :
						  symbol.st_value + relocation->r_addend;
	slot.value = value_at(type == R_X86_64_GLOB_DAT ? BASE_IMAGE : BASE_TLS, (__s64)offset);
	g_array_append_val(slots, slot);
}

static GArray *read_slots(const struct image *image)
{
	GArray *slots = g_array_new(FALSE, FALSE, sizeof(struct slot));
	Elf_Scn *section = elf_file_section(image->file, NULL, ".rela.dyn");
	Elf_Data *data = elf_getdata(section, NULL), *symbols = NULL;
	GElf_Rela relocation;
	GElf_Shdr header;

	if (gelf_getshdr(section, &header))
		symbols = elf_getdata(elf_getscn(image->file->elf, header.sh_link), NULL);
	for (int i = 0; gelf_getrela(data, i, &relocation); i++)
		add_slot(slots, image, &relocation, symbols);
	g_array_sort(slots, span_compare);
	return slots;
}

static struct value slot_value(struct flows *flows, struct image *image, __u64 address,
			       bool is_tls_argument)
{
	GArray *slots = g_hash_table_lookup(flows->relocations, image->file);
	const struct slot *slot;

	if (!slots) {
		slots = read_slots(image);
		g_hash_table_insert(flows->relocations, (void *)image->file, slots);
	}
	slot = span_find(slots, sizeof(*slot), address);
	return slot && slot->is_tls_argument == is_tls_argument ? slot->value : UNKNOWN_VALUE;
}

struct value relocated_value(struct flows *flows, struct image *image, __u64 address)
{
	return slot_value(flows, image, address, false);
}

struct value tls_argument(struct flows *flows, struct image *image, __u64 address)
{
	return slot_value(flows, image, address, true);
}

struct span tls_template(const struct image *image)
{
	GElf_Phdr segment;

	for (int i = 0; i < G_MAXUINT8 && gelf_getphdr(image->file->elf, i, &segment); i++) {
		__u64 end = segment.p_vaddr + segment.p_memsz, alignment = segment.p_align ?: 1;

		if (segment.p_type == PT_TLS)
			return (struct span){ segment.p_vaddr, (end + alignment - 1) & -alignment };
	}
	return (struct span){};
}
