/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The words for the uapi's numbers, the same in options, messages and exports. Each function takes
 * a value counting from 0 and returns NULL past the last, so it can serve as a list of choices.
 */
#ifndef ADDRTRACE_NAMES_H
#define ADDRTRACE_NAMES_H

typedef const char *namer(unsigned int value);

namer event_name; /* "mem", "l3-miss", "raw" */
namer level_name; /* "unknown" for ADDRTRACE_LEVEL_ABSENT, "l1", "dram", "l1-miss" */
namer op_name; /* of flags & OP_MASK: "unknown", "load", "store", "rmw" */
namer backend_name; /* "none", "ibs", "pebs" */
namer unit_name; /* "ops", "events", "tracked-loads", "cycles" */
namer target_name; /* "none", "all", "process", "command", "cgroup" */
namer end_name; /* "none", "stopped", "owner-gone" */
namer sideband_name; /* "none", "comm", "exec", "fork" */

#define OP_MASK (ADDRTRACE_SAMPLE_LOAD | ADDRTRACE_SAMPLE_STORE)

/* These take the number of a bit. */
namer field_name; /* ADDRTRACE_FIELD_* */
namer flag_name; /* ADDRTRACE_FLAG_* */
namer halted_name; /* ADDRTRACE_HALTED_* */
namer lost_name; /* ADDRTRACE_LOST_* */
namer thinning_name; /* ADDRTRACE_WEIGHT_* */

/* Never NULL: for a value from a file, which may be one that this version has no word for. */
const char *name_of(namer *names, unsigned int value);
/* The names of the bits that are set, or "". Free the result with g_free(). */
char *names_of_bits(namer *names, unsigned int bits, const char *separator);

#endif
