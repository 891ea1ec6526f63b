/* SPDX-License-Identifier: GPL-2.0 */
/* The NUMA nodes of the machine that a trace was recorded on. */
#ifndef ADDRTRACE_TOPOLOGY_H
#define ADDRTRACE_TOPOLOGY_H

#include "base/cpus.h"
#include <addrtrace/trace.h>

/* One more than the highest node that has a CPU or memory. */
size_t topology_nr_nodes(const struct addrtrace_machine *machine);
struct cpus topology_cpus(const struct addrtrace_machine *machine, size_t node);
__u64 topology_bytes(const struct addrtrace_machine *machine, size_t node);

#endif
