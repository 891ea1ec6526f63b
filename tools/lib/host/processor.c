// SPDX-License-Identifier: GPL-2.0
#include <cpuid.h>

#include "lib/host/processor.h"

#define LEAF_EXTENDED 0x80000000
#define LEAF_BRAND    0x80000002
#define BRAND_LEAVES  3

static void read_cpuid(__u32 leaf, __u32 regs[4])
{
	__cpuid_count(leaf, 0, regs[0], regs[1], regs[2], regs[3]);
}

void processor_read_facts(struct cpu_facts *facts)
{
	identify_read_cpuid(facts, read_cpuid);
}

void processor_read_brand(char brand[BRAND_SIZE])
{
	__u32 words[BRAND_LEAVES][4] = {};
	bool present = (__u32)__get_cpuid_max(LEAF_EXTENDED, NULL) >= LEAF_BRAND + BRAND_LEAVES - 1;

	for (int i = 0; present && i < BRAND_LEAVES; i++)
		read_cpuid(LEAF_BRAND + i, words[i]);
	memcpy(brand, words, sizeof(words));
	brand[sizeof(words)] = '\0';
	g_strstrip(brand);
}

static struct core_type *type_of_this_cpu(GArray *types)
{
	struct core_type new = {};

	processor_read_facts(&new.facts);
	new.identity = identify(&new.facts);
	for (guint i = 0; i < types->len; i++) {
		struct core_type *type = &g_array_index(types, struct core_type, i);

		if (type->facts.core_id == new.facts.core_id &&
		    type->identity.verdict == new.identity.verdict)
			return type;
	}
	g_array_append_val(types, new);
	return &g_array_index(types, struct core_type, types->len - 1);
}

GArray *processor_core_types(void)
{
	GArray *types = g_array_new(FALSE, FALSE, sizeof(struct core_type));
	struct cpus online, home;

	cpus_allowed(&home);
	cpus_online(&online);
	if (!cpus_count(&online))
		online = home;
	for_each_cpu(cpu, &online) {
		if (!cpus_run_on_one(cpu))
			cpus_add(&type_of_this_cpu(types)->cpus, cpu);
	}
	cpus_run_on(&home);
	return types;
}
