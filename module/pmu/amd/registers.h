/* SPDX-License-Identifier: GPL-2.0 */
/* The IBS op unit's registers. The kernel's own names for them change from release to release. */
#ifndef ADDRTRACE_AMD_REGISTERS_H
#define ADDRTRACE_AMD_REGISTERS_H

#include <linux/bitfield.h>
#include <linux/bits.h>

#define MSR_OP_CTL	0xc0011033
#define MSR_OP_RIP	0xc0011034
#define MSR_OP_DATA	0xc0011035
#define MSR_OP_DATA2	0xc0011036
#define MSR_OP_DATA3	0xc0011037
#define MSR_OP_LINEAR	0xc0011038
#define MSR_OP_PHYSICAL 0xc0011039
#define MSR_OP_ROUTING	0xc001103a
#define MSR_OP_CTL2	0xc001103e

#define CTL_PERIOD_LOW	   GENMASK_ULL(15, 0) /* bits 19:4 of the period */
#define CTL_L3_MISS_ONLY   BIT_ULL(16)
#define CTL_ENABLE	   BIT_ULL(17)
#define CTL_VALID	   BIT_ULL(18)
#define CTL_COUNT_OPS	   BIT_ULL(19)
#define CTL_PERIOD_HIGH	   GENMASK_ULL(26, 20) /* in place */
#define CTL_COUNT	   GENMASK_ULL(58, 32)
#define CTL_LATENCY_STEPS  GENMASK_ULL(62, 59)
#define CTL_LATENCY_FILTER BIT_ULL(63)

#define PERIOD_STEP  16
#define LATENCY_STEP 128

#define CTL2_DISABLE	 BIT_ULL(0)
#define CTL2_DROP_KERNEL BIT_ULL(2)

#define DATA_RIP_INVALID BIT_ULL(38)
#define DATA_DEFINED	 GENMASK_ULL(40, 0)

#define DATA2_SOURCE_LOW  GENMASK_ULL(2, 0)
#define DATA2_REMOTE	  BIT_ULL(4)
#define DATA2_LINE_OWNED  BIT_ULL(5) /* and not modified */
#define DATA2_SOURCE_HIGH GENMASK_ULL(7, 6)
#define DATA2_DEFINED	  GENMASK_ULL(9, 0)

#define DATA3_LOAD	     BIT_ULL(0)
#define DATA3_STORE	     BIT_ULL(1)
#define DATA3_L1_TLB_MISS    BIT_ULL(2)
#define DATA3_L2_TLB_MISS    BIT_ULL(3)
#define DATA3_L1_TLB_2M	     BIT_ULL(4)
#define DATA3_L1_TLB_1G	     BIT_ULL(5)
#define DATA3_PAGE_SIZE	     GENMASK_ULL(5, 4) /* with CAP_PAGE_SIZE */
#define DATA3_L2_TLB_2M	     BIT_ULL(6)
#define DATA3_L1_MISS	     BIT_ULL(7)
#define DATA3_UNCACHEABLE    BIT_ULL(14)
#define DATA3_LOCKED	     BIT_ULL(15)
#define DATA3_MERGED_MISS    BIT_ULL(16)
#define DATA3_LINEAR_VALID   BIT_ULL(17)
#define DATA3_PHYSICAL_VALID BIT_ULL(18)
#define DATA3_L2_TLB_1G	     BIT_ULL(19)
#define DATA3_L2_MISS	     BIT_ULL(20)
#define DATA3_PREFETCH	     BIT_ULL(21)
#define DATA3_WIDTH	     GENMASK_ULL(25, 22)
#define DATA3_LATENCY	     GENMASK_ULL(47, 32)

#define ROUTING_LVT_INDEX GENMASK_ULL(3, 0)
#define ROUTING_VALID	  BIT_ULL(8)

/* The APIC's extended local vector table. */
#define LVT_REGISTER(index) (0x500 + 0x10 * (index))
#define LVT_DELIVERY	    GENMASK(10, 8)
#define LVT_DELIVERY_NMI    4
#define LVT_MASKED	    BIT(16)

#endif
