/* SPDX-License-Identifier: GPL-2.0 */
/* Compares single samples with what the patterns really did. */
#ifndef ADDRTRACE_JUDGE_H
#define ADDRTRACE_JUDGE_H

#include "selftest/trial.h"

/* A sample at the address of @access. */
void judge_sample(struct trial *trial, const struct workload *workload, int cpu,
		  const struct addrtrace_sample *sample, const struct access *access);
/* A sample at an address that no pattern touches. */
void judge_other_sample(struct trial *trial, const struct workload *workload, int cpu,
			const struct addrtrace_sample *sample);
/* A field that is promised and never comes would otherwise pass for want of anything to check. */
void judge_promises(struct trial *trial, const struct workload *workload);

#endif
