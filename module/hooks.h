/* SPDX-License-Identifier: GPL-2.0 */
/* Where the kernel calls us. Hooks exist only during a session: an idle module costs nothing. */
#ifndef ADDRTRACE_HOOKS_H
#define ADDRTRACE_HOOKS_H

#include <linux/percpu.h>

#include "sampler.h"

/* NULL on CPUs that the session does not cover. Changes only while no hook is installed. */
DECLARE_PER_CPU(struct sampler *, cpu_sampler);

int hooks_install(struct target *target, bool watch_mappings, struct refusal *refusal);
void hooks_remove(struct target *target);

#endif
