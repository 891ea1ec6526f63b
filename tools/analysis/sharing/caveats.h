/* SPDX-License-Identifier: GPL-2.0 */
/* Why a trace may hide sharing, so that --by sharing gives no all-clear that it cannot back. */
#ifndef ADDRTRACE_CAVEATS_H
#define ADDRTRACE_CAVEATS_H

#include "analysis/sharing/shared-memory.h"
#include "analysis/sharing/spread.h"

/* Adds a note for each caveat, and the all-clear if there is neither a caveat nor a finding. */
void caveats_note(struct section *section, const struct spread *spread,
		  const struct shared_memory *memory, bool any_contended);

#endif
