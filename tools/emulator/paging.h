/* SPDX-License-Identifier: GPL-2.0 */
/* Guest memory by linear address, with supervisor rights. No translation is ever kept. */
#ifndef EMULATOR_PAGING_H
#define EMULATOR_PAGING_H

#include "cpu.h"

bool paging_read(const struct x86_hook_registers *registers, uint64_t vaddr, void *buffer,
		 size_t size);
/* The pages must be writable, and dirty already. */
bool paging_write(const struct x86_hook_registers *registers, uint64_t vaddr, const void *buffer,
		  size_t size);

#endif
