// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>
#include <linux/pgtable.h>

#include "pmu/pagewalk.h"

#define NOT_MAPPED ((struct translation){})

static struct translation in_page(unsigned long pfn, u8 shift, u64 vaddr)
{
	return (struct translation){
		.paddr = PFN_PHYS(pfn) | (vaddr & (BIT_ULL(shift) - 1)),
		.page_shift = shift,
		.found = true,
	};
}

/*
 * Each entry is read once, and only the copy is used. Interrupts are off, which holds back the
 * freeing of page tables just as it does for get_user_pages_fast(). That function would do, but
 * its page reference costs several times this whole walk, and dropping one may free the page.
 */
static struct translation walk_user(struct mm_struct *mm, u64 vaddr)
{
	pgd_t *pgdp = pgd_offset(mm, vaddr), pgd = READ_ONCE(*pgdp);
	p4d_t p4d;
	pud_t pud;
	pmd_t pmd;
	pte_t pte;

	if (!pgd_present(pgd))
		return NOT_MAPPED;
	p4d = READ_ONCE(*p4d_offset_lockless(pgdp, pgd, vaddr));
	if (!p4d_present(p4d))
		return NOT_MAPPED;
	pud = READ_ONCE(*pud_offset(&p4d, vaddr));
	if (!pud_present(pud))
		return NOT_MAPPED;
	if (pud_leaf(pud))
		return in_page(pud_pfn(pud), PUD_SHIFT, vaddr);
	pmd = READ_ONCE(*pmd_offset(&pud, vaddr));
	if (!pmd_present(pmd))
		return NOT_MAPPED;
	if (pmd_leaf(pmd))
		return in_page(pmd_pfn(pmd), PMD_SHIFT, vaddr);
	pte = ptep_get(pte_offset_kernel(&pmd, vaddr));
	return pte_present(pte) ? in_page(pte_pfn(pte), PAGE_SHIFT, vaddr) : NOT_MAPPED;
}

/*
 * Where @vaddr is mapped now. @mm is current's, or NULL. Nothing protects the kernel's own page
 * tables from a walker, so only its linear mappings are translated.
 */
struct translation at_pagewalk(struct mm_struct *mm, u64 vaddr)
{
	if (likely(vaddr < TASK_SIZE_MAX))
		return mm ? walk_user(mm, vaddr) : NOT_MAPPED;
	if (virt_addr_valid((void *)vaddr))
		return (struct translation){ .paddr = __pa(vaddr), .found = true };
	return NOT_MAPPED;
}
