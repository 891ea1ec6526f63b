/* SPDX-License-Identifier: GPL-2.0 */
/* What CPUID tells of this machine, without the module. */
#ifndef ADDRTRACE_PROCESSOR_H
#define ADDRTRACE_PROCESSOR_H

#include <glib.h>

#include "base/cpus.h"
#include "identify.h"

#define BRAND_SIZE 49

/* The CPUs that are alike. A hybrid processor has more than one. */
struct core_type {
	struct cpus cpus;
	struct cpu_facts facts;
	struct identity identity;
};

/* Of the CPU that the caller happens to run on. */
void processor_read_facts(struct cpu_facts *facts);
void processor_read_brand(char brand[BRAND_SIZE]);
/* Visits each online CPU that the caller may move to. Returns an array of struct core_type. */
GArray *processor_core_types(void);

#endif
