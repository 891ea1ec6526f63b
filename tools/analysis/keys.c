// SPDX-License-Identifier: GPL-2.0
#include "analysis/keys.h"

#define KEY(word, ...)                                           \
	{                                                        \
		.name = #word, .type = &word##_view, __VA_ARGS__ \
	}

static const struct report_key keys[] = {
#include "analysis/keys.def"
};

const struct report_key *report_key_at(unsigned int index)
{
	return index < G_N_ELEMENTS(keys) ? &keys[index] : NULL;
}
