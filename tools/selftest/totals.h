/* SPDX-License-Identifier: GPL-2.0 */
/* Compares how many samples each pattern got with the work that it did. */
#ifndef ADDRTRACE_TOTALS_H
#define ADDRTRACE_TOTALS_H

#include "selftest/trial.h"

namer counter_name;

/* The sum over the patterns that @counter must sample. Its work is 0 if it estimates no count. */
struct estimate totals_of(const struct trial *trial, enum counter counter);
/* Are there samples enough for a wrong total or split to stand out? */
bool totals_are_precise(const struct trial *trial);
void totals_judge(struct trial *trial);

#endif
