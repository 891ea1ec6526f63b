/* SPDX-License-Identifier: GPL-2.0 */
/* Physical addresses for hardware that records none. */
#ifndef ADDRTRACE_PAGEWALK_H
#define ADDRTRACE_PAGEWALK_H

#include <linux/mm_types.h>

struct translation {
	u64 paddr;
	u8 page_shift; /* zero if not known */
	bool found;
};

struct translation at_pagewalk(struct mm_struct *mm, u64 vaddr);

#endif
