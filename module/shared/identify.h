/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What can this processor sample? The identify.c files touch no hardware and use nothing of the
 * kernel, so the tool builds them too and can answer before the module is loaded.
 */
#ifndef ADDRTRACE_IDENTIFY_H
#define ADDRTRACE_IDENTIFY_H

#include <linux/addrtrace.h>
#include <linux/const.h>

#ifdef __KERNEL__
#include <linux/string.h>
#else
#include <stdbool.h>
#include <string.h>
#endif

struct cpu_facts {
	char vendor[13];
	__u32 family;
	__u32 model;
	__u32 stepping;
	__u32 features_ecx; /* CPUID 1 */
	__u32 features_edx;
	__u32 perfmon_eax; /* CPUID 0xa */
	__u32 core_id; /* CPUID 0x1a EAX */
	__u32 extended_ecx; /* CPUID 0x80000001 */
	__u32 ibs_eax; /* CPUID 0x8000001b */
	/* Only the module can read these. Each is zero when it is not known. */
	__u64 misc_enable;
	__u64 perf_capabilities;
};

struct identity {
	enum addrtrace_verdict verdict;
	enum addrtrace_backend backend; /* the vendor's, whatever the verdict */
	const char *core; /* "Zen 4", "Golden Cove"; never NULL */
	__u64 capabilities;
	bool raw_only; /* usable, but newer than the event table */
};

struct explanation {
	const char *name; /* one word, for JSON */
	const char *message; /* "cause; remedy" */
};

/* Runs CPUID with subleaf 0 and stores EAX, EBX, ECX and EDX. */
typedef void cpuid_reader(__u32 leaf, __u32 regs[4]);

void at_identify_read_cpuid(struct cpu_facts *facts, cpuid_reader *read);
struct identity at_identify(const struct cpu_facts *facts);
const struct explanation *at_identify_explain(enum addrtrace_verdict verdict);

static inline bool at_cpu_is_virtual(const struct cpu_facts *facts)
{
	return facts->features_ecx & _BITUL(31);
}

/* For at_identify() alone. */
struct identity at_amd_identify(const struct cpu_facts *facts);
struct identity at_intel_identify(const struct cpu_facts *facts);

#endif
