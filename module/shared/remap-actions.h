/* SPDX-License-Identifier: GPL-2.0 */
/* What the addrtrace_remap trace event reports. The recorder includes this too. */
#ifndef ADDRTRACE_REMAP_ACTIONS_H
#define ADDRTRACE_REMAP_ACTIONS_H

enum remap_action {
	REMAP_UNMAP, /* munmap() begins */
	REMAP_MOVE, /* mremap() begins */
	REMAP_COPY, /* likewise, but the old range will stay mapped */
	REMAP_DONE, /* mremap() returns this range, which is empty if it has failed */
	REMAP_MISSED, /* the length is a number of calls that were not seen */
};

#endif
