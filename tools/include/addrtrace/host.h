/* SPDX-License-Identifier: GPL-2.0 */
/* What this machine is and whether it can sample. None of it needs the module or any privilege. */
#ifndef ADDRTRACE_HOST_H
#define ADDRTRACE_HOST_H

#include "trace.h"

#define ADDRTRACE_BRAND_SIZE 49

/* The CPUs that are alike, as CPUID describes them. A hybrid processor has more than one kind. */
struct addrtrace_core_type {
	struct addrtrace_core_type *next;
	__u64 cpus[ADDRTRACE_MAX_CPUS / 64]; /* a bitmap like addrtrace_config.cpus */
	const char *core; /* "Zen 4", "Golden Cove" */
	char vendor[16];
	__u32 family;
	__u32 model;
	__u32 stepping;
	__u32 verdict; /* enum addrtrace_verdict */
	__u32 backend; /* enum addrtrace_backend: the vendor's, whatever the verdict */
	bool raw_only; /* it can sample, but is newer than the table of events */
	__u64 capabilities; /* as in struct addrtrace_probe */
};

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/*
 * Moves the calling thread to each online CPU that it may use, and back. Returns a list, which is
 * NULL if the thread could not be moved at all.
 */
struct addrtrace_core_type *addrtrace_core_types(void);
void addrtrace_core_types_free(struct addrtrace_core_type *types);
void addrtrace_processor_brand(char brand[ADDRTRACE_BRAND_SIZE]);

/* One word for a verdict, and "cause; remedy", which is "" if it is OK. NULL past the last. */
const char *addrtrace_verdict_name(unsigned int verdict);
const char *addrtrace_verdict_message(unsigned int verdict);

bool addrtrace_module_is_loaded(void);

/* Describes the machine for a trace. It has addresses only as far as @config asks for them. */
struct addrtrace_machine *addrtrace_machine_new(const struct addrtrace_config *config);
void addrtrace_machine_free(struct addrtrace_machine *machine);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
