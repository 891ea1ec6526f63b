/* SPDX-License-Identifier: GPL-2.0 */
/* The text of a SECTION_FINDINGS: for each cache line, a verdict and a table of its accesses. */
#ifndef ADDRTRACE_OUTPUT_FINDINGS_H
#define ADDRTRACE_OUTPUT_FINDINGS_H

#include <stdio.h>

#include "analysis/section.h"

void findings_print(const struct section *section, FILE *out);

#endif
