// SPDX-License-Identifier: GPL-2.0
/* The verdict on real processors, from CPUID alone as the tool sees them and with MSRs too. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <glib.h>

#include "processors.h"

static struct processor current;

/* Like Intel's, a leaf past the last one answers with something else. */
static void read_dump(__u32 leaf, __u32 regs[4])
{
	__u32 last = current.core_id ? 0x1a : current.perfmon ? 0xa : 2;
	__u32 last_extended = current.ibs ? 0x8000001b : 0x80000008;
	const __u32 leaves[][5] = {
		{ 0x00000000, last },
		{ 0x00000001, current.signature, 0, current.features_ecx, current.features_edx },
		{ 0x0000000a, current.perfmon },
		{ 0x0000001a, current.core_id },
		{ 0x80000000, last_extended },
		{ 0x80000001, 0, 0, current.extended_ecx },
		{ 0x8000001b, current.ibs },
	};

	memset(regs, 0xff, 4 * sizeof(*regs));
	for (size_t i = 0; i < G_N_ELEMENTS(leaves); i++)
		if (leaves[i][0] == leaf && leaf <= (leaf >> 31 ? last_extended : last))
			memcpy(regs, &leaves[i][1], 4 * sizeof(*regs));
	if (!leaf) {
		memcpy(&regs[1], current.vendor, 4);
		memcpy(&regs[3], current.vendor + 4, 4);
		memcpy(&regs[2], current.vendor + 8, 4);
	}
}

static struct identity identify_current(bool with_msrs)
{
	struct cpu_facts facts;

	at_identify_read_cpuid(&facts, read_dump);
	if (with_msrs) {
		facts.misc_enable = current.misc_enable;
		facts.perf_capabilities = current.perf_capabilities;
	}
	return at_identify(&facts);
}

static void real_processors_get_their_verdicts(void **state G_GNUC_UNUSED)
{
	for (size_t i = 0; i < 2 * G_N_ELEMENTS(processors); i++) {
		struct identity identity;

		current = processors[i / 2];
		identity = identify_current(i % 2);
		if (identity.verdict != current.verdict || identity.raw_only ||
		    (current.core && strcmp(identity.core, current.core)))
			fail_msg("%s: %s, %s", current.name, identity.core,
				 at_identify_explain(identity.verdict)->name);
	}
}

static void newer_cores_go_by_capability(void **state G_GNUC_UNUSED)
{
	current = (struct processor){ .vendor = INTEL,
				      .signature = 0xf06e0,
				      .perfmon = 6,
				      .features_edx = 0xbfebfbff,
				      .perf_capabilities = 0x46c0 };
	assert_true(identify_current(true).raw_only);
	current.core_id = 0x20000003;
	assert_string_equal(identify_current(true).core, "Skymont");
	current.perf_capabilities = 0x06c0;
	assert_int_equal(identify_current(true).verdict, V(NO_DATA_ADDRESS));
	current.perf_capabilities = 0x47c0;
	assert_int_equal(identify_current(true).verdict, V(NEWER_FORMAT));
	current.perf_capabilities = 0x4fc0;
	assert_int_equal(identify_current(true).verdict, V(ARCH_PEBS));
	current.perf_capabilities = 0x46c0;
	current.misc_enable = 0x1000;
	assert_int_equal(identify_current(true).verdict, V(FIRMWARE));

	current = (struct processor){
		.vendor = AMD, .signature = 0xd00f00, .extended_ecx = 0x400, .ibs = 0x81bff
	};
	assert_int_equal(identify_current(false).verdict, V(OK));
	current.vendor = "CentaurHauls";
	assert_int_equal(identify_current(false).verdict, V(OTHER_VENDOR));
}

/* Its perfmon version is that of the Atoms before Goldmont, whose records have none. */
static void knights_landing_has_addresses(void **state G_GNUC_UNUSED)
{
	current = (struct processor){
		.vendor = INTEL, .signature = 0x50671, .perfmon = 3, .features_edx = 0xbfebfbff
	};
	assert_int_equal(identify_current(false).verdict, V(OK));
}

static void each_refusal_has_its_own_cause_and_a_remedy(void **state G_GNUC_UNUSED)
{
	for (int verdict = V(OK) + 1; verdict < V(COUNT); verdict++) {
		const char *message = at_identify_explain(verdict)->message;

		assert_non_null(strstr(message, "; "));
		assert_in_range(strlen(message), 1, ADDRTRACE_MESSAGE_SIZE - 1);
		for (int other = V(OK); other < verdict; other++)
			assert_string_not_equal(message, at_identify_explain(other)->message);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(real_processors_get_their_verdicts),
		cmocka_unit_test(newer_cores_go_by_capability),
		cmocka_unit_test(knights_landing_has_addresses),
		cmocka_unit_test(each_refusal_has_its_own_cause_and_a_remedy),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
