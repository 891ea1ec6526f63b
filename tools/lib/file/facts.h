/* SPDX-License-Identifier: GPL-2.0 */
/* The payloads that are not records: the machine, and the sideband. */
#ifndef ADDRTRACE_FACTS_H
#define ADDRTRACE_FACTS_H

#include "lib/file/format.h"

/* A machine as read, with the storage behind its arrays and strings. */
struct machine_copy {
	struct addrtrace_machine machine;
	__s32 *cpu_nodes;
	struct addrtrace_memory *memory;
	GStringChunk *strings;
};

void machine_copy_clear(struct machine_copy *copy);

void machine_encode(GByteArray *out, const struct addrtrace_machine *machine);
void sideband_encode(GByteArray *out, const struct addrtrace_sideband *entry);

/* What is left of a payload. */
struct remainder {
	const __u8 *data;
	size_t size;
};

/* Both return false if the payload is malformed. */
bool machine_decode(struct remainder rest, struct machine_copy *copy);
/* Takes one entry, whose name then points into the payload. */
bool sideband_decode(struct remainder *rest, struct addrtrace_sideband *entry);

#endif
