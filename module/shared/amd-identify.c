// SPDX-License-Identifier: GPL-2.0
/* May this AMD core use IBS? */
#include "amd-cores.h"

#define EXTENDED_ECX_IBS _BITUL(10)
#define FAMILY_ZEN	 0x17

/* The first family 10h parts have IBS but no leaf that describes it. */
__u32 at_amd_capabilities(const struct cpu_facts *facts)
{
	if (facts->ibs_eax & CAP_VALID)
		return facts->ibs_eax;
	if (facts->extended_ecx & EXTENDED_ECX_IBS)
		return CAP_VALID | CAP_FETCH_SAMPLING | CAP_OP_SAMPLING;
	return 0;
}

static enum addrtrace_verdict judge_ibs(const struct cpu_facts *facts)
{
	bool has_unit = at_amd_capabilities(facts) & CAP_OP_SAMPLING;

	if (has_unit && (facts->extended_ecx & EXTENDED_ECX_IBS))
		return ADDRTRACE_VERDICT_OK;
	if (at_cpu_is_virtual(facts))
		return ADDRTRACE_VERDICT_HYPERVISOR;
	if (has_unit || facts->family >= FAMILY_ZEN)
		return ADDRTRACE_VERDICT_FIRMWARE;
	return ADDRTRACE_VERDICT_NO_IBS;
}

struct identity at_amd_identify(const struct cpu_facts *facts)
{
	return (struct identity){
		.verdict = judge_ibs(facts),
		.backend = ADDRTRACE_BACKEND_IBS,
		.core = at_amd_core(facts)->name,
		.capabilities = at_amd_capabilities(facts),
	};
}
