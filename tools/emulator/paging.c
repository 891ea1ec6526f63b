// SPDX-License-Identifier: GPL-2.0
#include "paging.h"

#define PAGE_SHIFT  12
#define LEVEL_BITS  9
#define CR4_LA57    BIT(12)
#define PTE_PRESENT BIT(0)
#define PTE_WRITE   BIT(1)
#define PTE_DIRTY   BIT(6)
#define PTE_LARGE   BIT(7)
#define PTE_FRAME   BITS(51, PAGE_SHIFT)

static bool walk(const struct x86_hook_registers *registers, uint64_t vaddr, bool write,
		 uint64_t *paddr)
{
	unsigned int shift = PAGE_SHIFT + (registers->cr4 & CR4_LA57 ? 5 : 4) * LEVEL_BITS;
	uint64_t entry = registers->cr3, needed = PTE_PRESENT | (write ? PTE_WRITE : 0);

	do {
		uint64_t slot;

		shift -= LEVEL_BITS;
		slot = (entry & PTE_FRAME) + (vaddr >> shift) % BIT(LEVEL_BITS) * sizeof(entry);
		if (!qemu_x86_copy_physical(slot, &entry, sizeof(entry), false) ||
		    (entry & needed) != needed)
			return false;
	} while (shift > PAGE_SHIFT && !(entry & PTE_LARGE));

	*paddr = (entry & BITS(51, shift)) | (vaddr & BITS(shift - 1, 0));
	return !write || (entry & PTE_DIRTY);
}

static bool copy(const struct x86_hook_registers *registers, uint64_t vaddr, char *buffer,
		 size_t size, bool write)
{
	while (size) {
		size_t part = BIT(PAGE_SHIFT) - vaddr % BIT(PAGE_SHIFT);
		uint64_t paddr;

		if (part > size)
			part = size;
		if (!walk(registers, vaddr, write, &paddr) ||
		    !qemu_x86_copy_physical(paddr, buffer, part, write))
			return false;
		vaddr += part;
		buffer += part;
		size -= part;
	}
	return true;
}

bool paging_read(const struct x86_hook_registers *registers, uint64_t vaddr, void *buffer,
		 size_t size)
{
	return copy(registers, vaddr, buffer, size, false);
}

bool paging_write(const struct x86_hook_registers *registers, uint64_t vaddr, const void *buffer,
		  size_t size)
{
	return copy(registers, vaddr, (char *)buffer, size, true);
}
