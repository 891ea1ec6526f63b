// SPDX-License-Identifier: GPL-2.0
/* The vendor-neutral half of identification, and every verdict in words. */
#include "identify.h"

enum {
	EAX,
	EBX,
	ECX,
	EDX
};

#define LEAF_VENDOR	   0x00000000
#define LEAF_FEATURES	   0x00000001
#define LEAF_PERFMON	   0x0000000a
#define LEAF_CORE_ID	   0x0000001a
#define LEAF_EXTENDED	   0x80000000
#define LEAF_EXTENDED_INFO 0x80000001
#define LEAF_IBS	   0x8000001b

static const struct explanation explanations[ADDRTRACE_VERDICT_COUNT] = {
	[ADDRTRACE_VERDICT_OK] = { "ok", "" },
	[ADDRTRACE_VERDICT_OTHER_VENDOR] = {
		"other-vendor",
		"this processor is of a make that has neither IBS nor PEBS; "
		"use an AMD processor from family 10h on, or an Intel one from Nehalem on",
	},
	[ADDRTRACE_VERDICT_HYPERVISOR] = {
		"hypervisor",
		"this is a virtual machine, and its hypervisor hides IBS and PEBS; "
		"run on the host or on a bare-metal instance",
	},
	[ADDRTRACE_VERDICT_FIRMWARE] = {
		"firmware",
		"the processor can sample, but a firmware setting leaves that switched off; "
		"enable IBS or performance monitoring in the firmware setup, or update it",
	},
	[ADDRTRACE_VERDICT_NO_IBS] = {
		"no-ibs",
		"this AMD processor has no IBS; "
		"use family 10h, or family 12h or later",
	},
	[ADDRTRACE_VERDICT_NO_PEBS] = {
		"no-pebs",
		"this Intel processor has no PEBS; "
		"use a Core or Xeon from Nehalem on, or an Atom from Goldmont on",
	},
	[ADDRTRACE_VERDICT_NO_DATA_ADDRESS] = {
		"no-data-address",
		"this processor has PEBS, but its records hold no data address; "
		"use a Core or Xeon from Nehalem on, or an Atom from Goldmont on",
	},
	[ADDRTRACE_VERDICT_ARCH_PEBS] = {
		"architectural-pebs",
		"this processor has architectural PEBS, which addrtrace does not support yet; "
		"use perf mem on it",
	},
	[ADDRTRACE_VERDICT_NEWER_FORMAT] = {
		"newer-format",
		"this processor writes PEBS records in a format newer than addrtrace knows; "
		"update addrtrace, or use perf mem",
	},
	[ADDRTRACE_VERDICT_KERNEL] = {
		"kernel",
		"the processor can sample, but this kernel's perf driver has not set the unit up; "
		"look for IBS or PEBS in the boot log, and update the microcode if it asks, or else the kernel",
	},
};

const struct explanation *at_identify_explain(enum addrtrace_verdict verdict)
{
	return &explanations[verdict];
}

/* A leaf past the last one answers with some other leaf's data. */
static __u32 read_leaf(cpuid_reader *read, __u32 leaf, int reg)
{
	__u32 regs[4];

	read(leaf & LEAF_EXTENDED, regs);
	if (regs[EAX] < leaf)
		return 0;
	read(leaf, regs);
	return regs[reg];
}

static void decode_signature(struct cpu_facts *facts, __u32 signature)
{
	facts->stepping = signature & 0xf;
	facts->model = signature >> 4 & 0xf;
	facts->family = signature >> 8 & 0xf;
	if (facts->family == 0xf)
		facts->family += signature >> 20 & 0xff;
	if (facts->family >= 6)
		facts->model |= signature >> 12 & 0xf0;
}

void at_identify_read_cpuid(struct cpu_facts *facts, cpuid_reader *read)
{
	__u32 regs[4];

	memset(facts, 0, sizeof(*facts));
	read(LEAF_VENDOR, regs);
	memcpy(facts->vendor, &regs[EBX], 4);
	memcpy(facts->vendor + 4, &regs[EDX], 4);
	memcpy(facts->vendor + 8, &regs[ECX], 4);
	read(LEAF_FEATURES, regs);
	decode_signature(facts, regs[EAX]);
	facts->features_ecx = regs[ECX];
	facts->features_edx = regs[EDX];
	facts->perfmon_eax = read_leaf(read, LEAF_PERFMON, EAX);
	facts->core_id = read_leaf(read, LEAF_CORE_ID, EAX);
	facts->extended_ecx = read_leaf(read, LEAF_EXTENDED_INFO, ECX);
	facts->ibs_eax = read_leaf(read, LEAF_IBS, EAX);
}

struct identity at_identify(const struct cpu_facts *facts)
{
	if (!strcmp(facts->vendor, "GenuineIntel"))
		return at_intel_identify(facts);
	if (!strcmp(facts->vendor, "AuthenticAMD") || !strcmp(facts->vendor, "HygonGenuine"))
		return at_amd_identify(facts);
	return (struct identity){ .verdict = ADDRTRACE_VERDICT_OTHER_VENDOR, .core = "unknown" };
}
