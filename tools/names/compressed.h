/* SPDX-License-Identifier: GPL-2.0 */
/* Measures an ELF file's compressed sections before libdw, which has no limit, expands them. */
#ifndef ADDRTRACE_COMPRESSED_H
#define ADDRTRACE_COMPRESSED_H

#include <gelf.h>
#include <linux/types.h>
#include <stdbool.h>

/* A file may expand to this many times its size, plus the allowance. Real ones reach 3 to 10. */
#define MAX_EXPANSION	    50
#define EXPANSION_ALLOWANCE (16ULL << 20)

/* The sum of the sizes that the sections state, or some number above @limit. */
__u64 compressed_sections_size(Elf *elf, __u64 limit);
/* For MiniDebugInfo, which states no size. Subtracts what it finds from @limit. */
bool xz_section_exceeds(Elf_Scn *section, __u64 *limit);

#endif
