/* SPDX-License-Identifier: GPL-2.0 */
/* What differs between AMD cores: first what CPUID reports, then what it does not. */
#ifndef ADDRTRACE_AMD_CORES_H
#define ADDRTRACE_AMD_CORES_H

#include "identify.h"

/* CPUID 0x8000001b EAX */
#define CAP_VALID	   _BITUL(0)
#define CAP_FETCH_SAMPLING _BITUL(1)
#define CAP_OP_SAMPLING	   _BITUL(2)
#define CAP_COUNT_ACCESS   _BITUL(3)
#define CAP_COUNT_OPS	   _BITUL(4)
#define CAP_WIDE_COUNT	   _BITUL(6)
#define CAP_RIP_INVALID	   _BITUL(7)
#define CAP_ZEN4	   _BITUL(11) /* the L3-miss filter and five-bit data sources */
#define CAP_LATENCY_FILTER _BITUL(12)
#define CAP_CONTROL2	   _BITUL(13)
#define CAP_RIP_FILTER	   _BITUL(15)
#define CAP_PAGE_SIZE	   _BITUL(19)

#define QUIRK_STOP_IN_STEPS	_BITUL(0) /* erratum 420 */
#define QUIRK_STICKY_TLB_BITS	_BITUL(1) /* erratum 718 */
#define QUIRK_BAD_MERGED_MISS	_BITUL(2) /* erratum 1293 */
#define QUIRK_NO_L2_OR_SIZE	_BITUL(3) /* OP_DATA3 has no bits 31:20 */
#define QUIRK_NO_REMOTE		_BITUL(4)
#define QUIRK_NO_LINE_STATE	_BITUL(5)
#define QUIRK_48_BIT_PHYSICAL	_BITUL(6)
#define QUIRK_LATENCY_NEEDS_L3	_BITUL(7) /* the latency filter works only with the L3-miss one */
#define QUIRK_NODE_CACHES	_BITUL(8) /* one source stands for every cache of the node */
#define QUIRK_SLEEP_LOSES_VALID _BITUL(9) /* erratum 1215 */

struct amd_core {
	const char *name;
	__u8 family;
	__u8 first_model;
	__u8 last_model;
	__u32 quirks;
};

const struct amd_core *at_amd_core(const struct cpu_facts *facts);
__u32 at_amd_capabilities(const struct cpu_facts *facts);

/* All that planning and decoding need to know of a core. */
struct ibs_model {
	__u32 capabilities;
	__u32 quirks;
};

static inline struct ibs_model at_ibs_model(const struct cpu_facts *facts)
{
	return (struct ibs_model){ at_amd_capabilities(facts), at_amd_core(facts)->quirks };
}

#endif
