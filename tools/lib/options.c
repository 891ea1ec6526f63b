// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <glib.h>
#include <string.h>

#include "lib/options.h"

#define MAX_OPTIONS_SIZE 4096

int options_copy(void *ours, size_t our_size, const void *theirs, size_t their_size,
		 struct addrtrace_error *error)
{
	if (their_size < sizeof(their_size) || their_size > MAX_OPTIONS_SIZE)
		return addrtrace_fail(error, EINVAL,
				      "the options have a size of %zu: set it to their sizeof",
				      their_size);
	for (size_t i = our_size; i < their_size; i++) {
		if (((const char *)theirs)[i])
			return addrtrace_fail(
				error, EOPNOTSUPP,
				"an option is set that libaddrtrace " PACKAGE_VERSION
				" does not know: install the library that the program was built with");
	}
	memset(ours, 0, our_size);
	memcpy(ours, theirs, MIN(our_size, their_size));
	return 0;
}
