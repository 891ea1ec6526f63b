/* SPDX-License-Identifier: GPL-2.0 */
/* AMD Instruction-Based Sampling. */
#ifndef EMULATOR_IBS_H
#define EMULATOR_IBS_H

#include "../log.h"

/* CPUID 0x8000001B, EAX */
#define CAP_BRANCH_TARGET  BIT(5)
#define CAP_WIDE_COUNT	   BIT(6)
#define CAP_RIP_INVALID	   BIT(7)
#define CAP_FETCH_EXTENDED BIT(9)
#define CAP_DATA4	   BIT(10)
#define CAP_ZEN4	   BIT(11)
#define CAP_LATENCY_FILTER BIT(12)
#define CAP_CTL2	   BIT(13)
#define CAP_RIP_FILTER	   BIT(15)
#define CAP_STREAMING	   BIT(16)
#define CAP_PAGE_SIZE	   BIT(19)

enum ibs_quirk {
	QUIRK_HIDDEN = 1 << 0, /* CPUID does not announce IBS */
	QUIRK_NO_LVT = 1 << 1, /* firmware has not named an LVT entry */
	QUIRK_SHORT_DATA3 = 1 << 2, /* no L2Miss, width or refill latency */
	QUIRK_NO_HIT_STATE = 1 << 3,
	ERRATUM_420 = 1 << 4,
	ERRATUM_717 = 1 << 5,
	ERRATUM_718 = 1 << 6,
	ERRATUM_1215 = 1 << 7,
	ERRATUM_1293 = 1 << 8,
	QUIRK_NODE_CACHES = 1 << 9, /* one source stands for all the caches of a node's CCXs */
};

struct ibs_profile {
	const char *name;
	uint32_t caps;
	unsigned int lvt;
	unsigned int quirks;
};

/* What a sample leaves in the MSRs. */
struct ibs_data {
	uint64_t rip, data, data2, data3, linear, physical, branch_target, data4;
};

extern const struct ibs_profile *ibs_profile;

bool ibs_select(const char *name);
void ibs_cpuid(struct cpu *cpu, uint32_t leaf, uint32_t subleaf, uint32_t *out);

/*
 * Overwrites @data with the report on @op, and says in @sample what of it is valid.
 * @successor is the address of the instruction that ran next, or 0.
 */
void ibs_encode(struct cpu *cpu, const struct op *op, uint64_t successor, struct ibs_data *data,
		struct sample *sample);

static inline bool ibs_has(uint32_t cap)
{
	return ibs_profile->caps & cap;
}

static inline bool ibs_quirk(enum ibs_quirk quirk)
{
	return ibs_profile->quirks & quirk;
}

static inline bool ibs_erratum(enum ibs_quirk erratum)
{
	return ibs_quirk(erratum) && !mode_on(MODE_NO_ERRATA);
}

#endif
