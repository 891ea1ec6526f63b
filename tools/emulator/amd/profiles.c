// SPDX-License-Identifier: GPL-2.0
/* The AMD processors, and how each announces IBS. Family and model are in ../cpus. */
#include "ibs.h"

#include <string.h>

#define LEAF_EXTENDED_FEATURES 0x80000001
#define FEATURE_IBS	       BIT(10)
#define LEAF_IBS	       0x8000001b

static const struct ibs_profile profiles[] = {
	{ "fam10h", 0x1f, 1, QUIRK_SHORT_DATA3 | ERRATUM_420 },
	{ "fam15h", 0xff, 0, QUIRK_SHORT_DATA3 | ERRATUM_717 | ERRATUM_718 },
	{ "zen2", 0x3ff, 0, QUIRK_NODE_CACHES | ERRATUM_1215 },
	{ "zen3", 0x3ff, 0, QUIRK_NODE_CACHES | QUIRK_NO_HIT_STATE | ERRATUM_1293 },
	{ "zen4", 0xbff, 0, 0 },
	{ "zen5", 0x81bff, 0, 0 },
	{ "zen6", 0x9fbff, 0, 0 },
	{ "zen1", 0x3ff, 0, QUIRK_HIDDEN },
	{ "k8", 0, 0, QUIRK_HIDDEN },
	{ "vm", 0, 0, QUIRK_HIDDEN },
	{ "badlvt", 0xbff, 0, QUIRK_NO_LVT },
};

const struct ibs_profile *ibs_profile;

bool ibs_select(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(profiles); i++)
		if (!strcmp(name, profiles[i].name))
			ibs_profile = &profiles[i];
	return ibs_profile;
}

void ibs_cpuid(struct cpu *cpu, uint32_t leaf, uint32_t subleaf, uint32_t *out)
{
	if (leaf == LEAF_EXTENDED_FEATURES && !ibs_quirk(QUIRK_HIDDEN))
		out[ECX] |= FEATURE_IBS;
	else if (leaf == LEAF_IBS)
		out[EAX] = ibs_profile->caps;
}
