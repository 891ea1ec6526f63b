// SPDX-License-Identifier: GPL-2.0
/* Which AMD core is this, and may it use IBS? */
#include "amd/cores.h"

#define EXTENDED_ECX_IBS _BITUL(10)
#define FAMILY_ZEN	 0x17

#define EARLY	 (QUIRK_NO_L2_OR_SIZE | QUIRK_48_BIT_PHYSICAL)
#define ONE_NODE (QUIRK_NO_REMOTE | QUIRK_NO_LINE_STATE)

/* The first row that fits wins. The last serves every other core, by its capabilities alone. */
static const struct amd_core cores[] = {
	{ "K8", 0x0f, 0x00, 0xff, 0 },
	{ "family 10h", 0x10, 0x00, 0xff, EARLY | QUIRK_STOP_IN_STEPS },
	{ "family 11h", 0x11, 0x00, 0xff, 0 },
	{ "family 12h", 0x12, 0x00, 0xff, EARLY },
	{ "family 14h", 0x14, 0x00, 0xff, EARLY | ONE_NODE },
	{ "family 15h", 0x15, 0x00, 0x1f, EARLY | QUIRK_STICKY_TLB_BITS },
	{ "family 15h", 0x15, 0x20, 0xff, QUIRK_48_BIT_PHYSICAL },
	{ "family 16h", 0x16, 0x00, 0xff, QUIRK_48_BIT_PHYSICAL | ONE_NODE },
	{ "Zen 1", 0x17, 0x00, 0x2f, QUIRK_48_BIT_PHYSICAL },
	{ "Zen 1", 0x17, 0x50, 0x5f, QUIRK_48_BIT_PHYSICAL },
	{ "Zen 2", 0x17, 0x00, 0xff, 0 },
	{ "Hygon Dhyana", 0x18, 0x00, 0xff, QUIRK_48_BIT_PHYSICAL },
	{ "Zen 3", 0x19, 0x00, 0x0f, QUIRK_NO_LINE_STATE | QUIRK_BAD_MERGED_MISS },
	{ "Zen 3", 0x19, 0x20, 0x5f, QUIRK_NO_LINE_STATE },
	{ "Zen 4", 0x19, 0x00, 0xff, 0 },
	{ "Zen 5", 0x1a, 0x00, 0x4f, QUIRK_LATENCY_NEEDS_L3 },
	{ "Zen 5", 0x1a, 0x60, 0x7f, QUIRK_LATENCY_NEEDS_L3 },
	{ "Zen 5", 0x1a, 0xd0, 0xd7, QUIRK_LATENCY_NEEDS_L3 },
	{ "Zen 6", 0x1a, 0x00, 0xff, 0 },
	{ .name = "unlisted AMD core" },
};

const struct amd_core *amd_core(const struct cpu_facts *facts)
{
	const struct amd_core *core;

	for (core = cores; core->family; core++)
		if (core->family == facts->family && core->first_model <= facts->model &&
		    facts->model <= core->last_model)
			break;
	return core;
}

/* The first family 10h parts have IBS but no leaf that describes it. */
__u32 amd_capabilities(const struct cpu_facts *facts)
{
	if (facts->ibs_eax & CAP_VALID)
		return facts->ibs_eax;
	if (facts->extended_ecx & EXTENDED_ECX_IBS)
		return CAP_VALID | CAP_FETCH_SAMPLING | CAP_OP_SAMPLING;
	return 0;
}

static enum addrtrace_verdict judge_ibs(const struct cpu_facts *facts)
{
	bool has_unit = amd_capabilities(facts) & CAP_OP_SAMPLING;

	if (has_unit && (facts->extended_ecx & EXTENDED_ECX_IBS))
		return ADDRTRACE_VERDICT_OK;
	if (cpu_is_virtual(facts))
		return ADDRTRACE_VERDICT_HYPERVISOR;
	if (has_unit || facts->family >= FAMILY_ZEN)
		return ADDRTRACE_VERDICT_FIRMWARE;
	return ADDRTRACE_VERDICT_NO_IBS;
}

struct identity amd_identify(const struct cpu_facts *facts)
{
	return (struct identity){
		.verdict = judge_ibs(facts),
		.backend = ADDRTRACE_BACKEND_IBS,
		.core = amd_core(facts)->name,
		.capabilities = amd_capabilities(facts),
	};
}
