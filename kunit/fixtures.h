/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ADDRTRACE_KUNIT_FIXTURES_H
#define ADDRTRACE_KUNIT_FIXTURES_H

#include <kunit/test.h>

#include "shared/identify.h"
#include "stream/stream.h"

#define FLAG(name)     ADDRTRACE_SAMPLE_##name
#define LEVEL_OF(name) ADDRTRACE_LEVEL_##name

#define AMD(family_, model_, capabilities) \
	(&(struct cpu_facts){ .family = (family_), .model = (model_), .ibs_eax = (capabilities) })

#define BARCELONA AMD(0x10, 0x02, 0x7)
#define BOBCAT	  AMD(0x14, 0x01, 0xff)
#define BULLDOZER AMD(0x15, 0x01, 0xff)
#define ZEN2	  AMD(0x17, 0x31, 0x3ff)
#define MILAN	  AMD(0x19, 0x01, 0x3ff)
#define ZEN4	  AMD(0x19, 0x11, 0xbff)
#define ZEN5	  AMD(0x1a, 0x02, 0x81bff)
#define ZEN6	  AMD(0x1a, 0x50, 0x9fbff)

#define INTEL(model_, id, format)                \
	(&(struct cpu_facts){ .family = 6,       \
			      .model = (model_), \
			      .core_id = (id),   \
			      .perf_capabilities = 0x40c0 | (format) << 8 })

#define NEHALEM		INTEL(0x1a, 0, 1)
#define IVY_BRIDGE	INTEL(0x3a, 0, 1)
#define HASWELL		INTEL(0x3c, 0, 2)
#define SKYLAKE_SP	INTEL(0x55, 0, 3)
#define ICE_LAKE	INTEL(0x6a, 0, 4)
#define SAPPHIRE_RAPIDS INTEL(0x8f, 0, 4)
#define GOLDMONT	INTEL(0x5c, 0, 3)
#define GRACEMONT	INTEL(0x97, 0x20000001, 4)
#define CRESTMONT	INTEL(0xaa, 0x20000002, 5)
#define LION_COVE	INTEL(0xbd, 0x40000003, 6)
#define UNLISTED_INTEL	INTEL(0xfe, 0, 6)

/* A trace of everything, with defaults. */
struct addrtrace_config *new_config(struct kunit *test, enum addrtrace_event event);

/* With the smallest ring. Both go when the test ends. */
struct stream *new_stream(struct kunit *test, struct addrtrace_config *config);

#endif
