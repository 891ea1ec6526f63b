/* SPDX-License-Identifier: GPL-2.0 */
/* libaddrtrace: run a sampling session, consume its samples live, read trace files. */
#ifndef ADDRTRACE_H
#define ADDRTRACE_H

#include <linux/addrtrace.h>

#include "archive.h"
#include "enums.h"
#include "error.h"
#include "host.h"
#include "parallel.h"
#include "pool.h"
#include "records.h"
#include "session.h"
#include "trace.h"
#include "watcher.h"
#include "weights.h"
#include "writer.h"

#endif
