/* SPDX-License-Identifier: GPL-2.0 */
/* Two renderings of the same report. Each holds only a few rows at a time. */
#ifndef ADDRTRACE_OUTPUT_REPORT_H
#define ADDRTRACE_OUTPUT_REPORT_H

#include <stdio.h>

#include "analysis/report.h"

void report_print_text(const struct report *report, FILE *out);
void report_print_json(const struct report *report, FILE *out);

#endif
