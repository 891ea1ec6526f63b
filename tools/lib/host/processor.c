// SPDX-License-Identifier: GPL-2.0
#include <cpuid.h>
#include <glib.h>

#include "base/cpus.h"
#include "identify.h"
#include "lib/host/processor.h"

#define LEAF_EXTENDED 0x80000000
#define LEAF_BRAND    0x80000002
#define BRAND_LEAVES  3

static void read_cpuid(__u32 leaf, __u32 regs[4])
{
	__cpuid_count(leaf, 0, regs[0], regs[1], regs[2], regs[3]);
}

static struct identity identify_this_cpu(struct cpu_facts *facts)
{
	at_identify_read_cpuid(facts, read_cpuid);
	return at_identify(facts);
}

enum addrtrace_verdict processor_verdict(void)
{
	struct cpu_facts facts;

	return identify_this_cpu(&facts).verdict;
}

void addrtrace_processor_brand(char brand[ADDRTRACE_BRAND_SIZE])
{
	__u32 words[BRAND_LEAVES][4] = {};
	bool present = (__u32)__get_cpuid_max(LEAF_EXTENDED, NULL) >= LEAF_BRAND + BRAND_LEAVES - 1;

	for (int i = 0; present && i < BRAND_LEAVES; i++)
		read_cpuid(LEAF_BRAND + i, words[i]);
	memcpy(brand, words, sizeof(words));
	brand[sizeof(words)] = '\0';
	g_strstrip(brand);
}

/* A core type with what tells it from the others, which callers have no use for. */
struct core_type {
	struct addrtrace_core_type public;
	__u32 core_id;
};

static struct addrtrace_core_type *core_type_new(const struct cpu_facts *facts,
						 const struct identity *identity)
{
	struct core_type *type = g_new(struct core_type, 1);

	type->core_id = facts->core_id;
	type->public = (struct addrtrace_core_type){
		.core = identity->core,
		.family = facts->family,
		.model = facts->model,
		.stepping = facts->stepping,
		.verdict = identity->verdict,
		.backend = identity->backend,
		.raw_only = identity->raw_only,
		.capabilities = identity->capabilities,
	};
	g_strlcpy(type->public.vendor, facts->vendor, sizeof(type->public.vendor));
	return &type->public;
}

static struct addrtrace_core_type *type_of_this_cpu(struct addrtrace_core_type **list)
{
	struct cpu_facts facts;
	struct identity identity = identify_this_cpu(&facts);

	for (; *list; list = &(*list)->next) {
		if (((struct core_type *)*list)->core_id == facts.core_id &&
		    (*list)->verdict == identity.verdict)
			return *list;
	}
	*list = core_type_new(&facts, &identity);
	return *list;
}

struct addrtrace_core_type *addrtrace_core_types(void)
{
	struct addrtrace_core_type *types = NULL;
	struct cpus online, home;

	cpus_allowed(&home);
	cpus_online(&online);
	if (!cpus_count(&online))
		online = home;
	for_each_cpu(cpu, &online) {
		if (!cpus_run_on_one(cpu))
			cpus_add((struct cpus *)type_of_this_cpu(&types)->cpus, cpu);
	}
	cpus_run_on(&home);
	return types;
}

void addrtrace_core_types_free(struct addrtrace_core_type *types)
{
	while (types) {
		struct addrtrace_core_type *next = types->next;

		g_free(types);
		types = next;
	}
}

const char *addrtrace_verdict_name(unsigned int verdict)
{
	return verdict < ADDRTRACE_VERDICT_COUNT ? at_identify_explain(verdict)->name : NULL;
}

const char *addrtrace_verdict_message(unsigned int verdict)
{
	return verdict < ADDRTRACE_VERDICT_COUNT ? at_identify_explain(verdict)->message : NULL;
}
