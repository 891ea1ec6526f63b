// SPDX-License-Identifier: GPL-2.0
/* May this Intel core use PEBS, and do its records hold data addresses? */
#include "intel-cores.h"

#define FEATURES_EDX_DEBUG_STORE _BITUL(21)
#define MISC_ENABLE_NO_PEBS	 _BITUL(12)
#define FAMILY_PENTIUM_4	 0xf

#define PERFMON_VERSION(facts) ((facts)->perfmon_eax & 0xff)
#define PERFMON_FIRST_PEBS     2
/* Every older core whose records hold an address is in the table. */
#define PERFMON_FIRST_MODERN 4

/* Cougar Cove and Darkmont. */
#define GENERATION_FIRST_ARCH_PEBS 4

static bool has_arch_pebs(const struct cpu_facts *facts)
{
	if (facts->perf_capabilities)
		return PEBS_FORMAT(facts->perf_capabilities) == FORMAT_ARCHITECTURAL;
	return facts->family > FAMILY_PENTIUM_4 ||
	       CORE_GENERATION(facts->core_id) >= GENERATION_FIRST_ARCH_PEBS;
}

static enum addrtrace_verdict judge_format(__u64 capabilities)
{
	unsigned int format = PEBS_FORMAT(capabilities);

	if (format > FORMAT_LAST_KNOWN)
		return ADDRTRACE_VERDICT_NEWER_FORMAT;
	if (format < FORMAT_FIRST_ADDRESS ||
	    (format >= FORMAT_FIRST_ADAPTIVE && !(capabilities & PEBS_BASELINE)))
		return ADDRTRACE_VERDICT_NO_DATA_ADDRESS;
	return ADDRTRACE_VERDICT_OK;
}

static enum addrtrace_verdict judge_pebs(const struct cpu_facts *facts, bool listed)
{
	/* First, because these parts may report the debug store's PEBS as missing. */
	if (has_arch_pebs(facts))
		return ADDRTRACE_VERDICT_ARCH_PEBS;
	if (!(facts->features_edx & FEATURES_EDX_DEBUG_STORE))
		return ADDRTRACE_VERDICT_NO_PEBS;
	if (facts->family == FAMILY_PENTIUM_4)
		return ADDRTRACE_VERDICT_NO_DATA_ADDRESS;
	if (PERFMON_VERSION(facts) < PERFMON_FIRST_PEBS)
		return listed ? ADDRTRACE_VERDICT_FIRMWARE : ADDRTRACE_VERDICT_NO_PEBS;
	if (!listed && PERFMON_VERSION(facts) < PERFMON_FIRST_MODERN)
		return ADDRTRACE_VERDICT_NO_DATA_ADDRESS;
	if (facts->misc_enable & MISC_ENABLE_NO_PEBS)
		return ADDRTRACE_VERDICT_FIRMWARE;
	if (facts->perf_capabilities)
		return judge_format(facts->perf_capabilities);
	return ADDRTRACE_VERDICT_OK;
}

struct identity at_intel_identify(const struct cpu_facts *facts)
{
	const struct intel_core *core = at_intel_core(facts);
	enum addrtrace_verdict verdict = judge_pebs(facts, core);

	/* What a guest lacks says nothing about the processor beneath it. */
	if (verdict != ADDRTRACE_VERDICT_OK && at_cpu_is_virtual(facts))
		verdict = ADDRTRACE_VERDICT_HYPERVISOR;
	return (struct identity){
		.verdict = verdict,
		.backend = ADDRTRACE_BACKEND_PEBS,
		.core = core ? core->name : "unlisted Intel core",
		.capabilities = facts->perf_capabilities,
		.raw_only = !core && verdict == ADDRTRACE_VERDICT_OK,
	};
}
