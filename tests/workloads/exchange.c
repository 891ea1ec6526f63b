// SPDX-License-Identifier: GPL-2.0
/* Fails if cmpxchg16b sets a flag that is no result of arithmetic, as stock QEMU 7.2 does. */
#define NESTED_TASK 0x4000UL

int main(void)
{
	static __int128 pair;
	unsigned long sum = 0, low = 0, high = 0, flags;

	/* Like a return from an interrupt, popf leaves the flags as they are, and ends a block. */
	asm volatile("sub $128, %%rsp; pushfq; popfq; add %[bit], %[sum]; cmpxchg16b %[pair];"
		     "pushfq; pop %[flags]; add $128, %%rsp"
		     : [flags] "=r"(flags), [sum] "+r"(sum), [pair] "+m"(pair), "+a"(low),
		       "+d"(high)
		     : [bit] "r"(NESTED_TASK)
		     : "cc");
	return !!(flags & NESTED_TASK);
}
