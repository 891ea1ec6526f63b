/* SPDX-License-Identifier: GPL-2.0 */
/* libaddrtrace: run a sampling session, consume its samples live, read trace files. */
#ifndef ADDRTRACE_H
#define ADDRTRACE_H

#include <linux/addrtrace.h>

#include "error.h"

#ifndef ADDRTRACE_VERSION
#define ADDRTRACE_VERSION "0.1.0"
#endif

#endif
