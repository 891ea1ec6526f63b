/* SPDX-License-Identifier: GPL-2.0 */
/* Where the kernel calls us. Hooks exist only during a session: an idle module costs nothing. */
#ifndef ADDRTRACE_HOOKS_H
#define ADDRTRACE_HOOKS_H

#include "sampling/sampler.h"

int at_hooks_install(const struct sampler_set *set, struct target *target, struct refusal *refusal);
void at_hooks_remove(struct target *target);

/* NULL on CPUs that the session does not cover. */
struct sampler *at_hooks_sampler(unsigned int cpu);

#endif
