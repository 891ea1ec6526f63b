/* SPDX-License-Identifier: GPL-2.0 */
/* Which samples a session keeps, whatever the hardware has already weeded out. */
#ifndef ADDRTRACE_FILTER_H
#define ADDRTRACE_FILTER_H

#include <linux/addrtrace.h>
#include <linux/bits.h>

#define KERNEL_ADDRESS_BIT BIT_ULL(63)

/* No filter keeps this level, so a decoder's table can reject a sample without an extra test. */
#define LEVEL_NEVER_KEPT ADDRTRACE_LEVEL_COUNT

struct filter {
	u64 first_address;
	u64 address_span;
	u64 forbidden_bits;
	u32 levels; /* a bit for each enum addrtrace_level */
	u16 flags; /* all of these must be set */
	u16 min_latency;
};

void at_filter_init(struct filter *filter, const struct addrtrace_config *config);

/* These tests need no address, so a backend can reject a sample before it reads one. */
static __always_inline bool at_filter_keeps_access(const struct filter *filter,
						   const struct addrtrace_sample *sample)
{
	return !(filter->flags & ~sample->flags) && (filter->levels >> sample->level & 1) &&
	       sample->latency >= filter->min_latency;
}

/* Both addresses are tested: the hardware can pair a user instruction with a kernel address. */
static __always_inline bool at_filter_keeps_addresses(const struct filter *filter,
						      const struct addrtrace_sample *sample)
{
	return !((sample->ip | sample->vaddr) & filter->forbidden_bits) &&
	       sample->vaddr - filter->first_address <= filter->address_span;
}

#endif
