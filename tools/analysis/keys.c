// SPDX-License-Identifier: GPL-2.0
#include "analysis/keys.h"

#define DEFINE_KEY(name, top, takes_phys) { #name, &name##_view, top, takes_phys },

static const struct report_key keys[] = { REPORT_KEYS(DEFINE_KEY) };

const struct report_key *report_key_at(unsigned int index)
{
	return index < G_N_ELEMENTS(keys) ? &keys[index] : NULL;
}
