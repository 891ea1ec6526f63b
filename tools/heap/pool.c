// SPDX-License-Identifier: GPL-2.0
/* What <addrtrace/pool.h> calls. */
#include "heap/calls.h"

EXPORT void addrtrace_pool_hook(const void *start, size_t size, const char *label)
{
	struct thread *thread = this_thread();
	__u32 site = HEAP_SITE_UNKNOWN;

	if (!thread || !log_enter(thread, NULL))
		return;
	if (label)
		site = stack_with_label(thread, stack_site(thread, __builtin_frame_address(0)),
					label);
	log_long(thread, label ? HEAP_NAME : HEAP_UNNAME, start, size, site);
	log_leave(thread);
}
