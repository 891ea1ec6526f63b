/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ADDRTRACE_PROCESSOR_H
#define ADDRTRACE_PROCESSOR_H

#include <addrtrace/host.h>

/* What CPUID says of the CPU that the caller happens to run on. */
enum addrtrace_verdict processor_verdict(void);

#endif
