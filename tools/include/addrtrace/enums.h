/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The words for the numbers in records and settings, as the tool's options and exports have them.
 * Each function counts from 0 and returns NULL past the last, so it can serve as a list of choices.
 */
#ifndef ADDRTRACE_ENUMS_H
#define ADDRTRACE_ENUMS_H

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

const char *addrtrace_event_name(unsigned int value); /* "mem", "l3-miss", "raw" */
const char *addrtrace_level_name(unsigned int value); /* "unknown", "l1", "dram", "l1-miss" */
const char *addrtrace_backend_name(unsigned int value); /* "none", "ibs", "pebs" */
const char *addrtrace_unit_name(unsigned int value); /* "ops", "events", "tracked-loads" */
const char *addrtrace_target_name(unsigned int value); /* "none", "all", "process" */
const char *addrtrace_end_name(unsigned int value); /* "none", "stopped", "owner-gone" */
const char *addrtrace_sideband_name(unsigned int value); /* "none", "comm", "exec", "fork" */
const char *addrtrace_problem_name(unsigned int value); /* "damaged", "cut-off" */
/* Of a sample's LOAD and STORE flags: "unknown", "load", "store", "rmw". */
const char *addrtrace_op_name(unsigned int value);

/* These take the number of a bit. */
const char *addrtrace_field_name(unsigned int value); /* ADDRTRACE_FIELD_* */
const char *addrtrace_flag_name(unsigned int value); /* ADDRTRACE_FLAG_* */
const char *addrtrace_halted_name(unsigned int value); /* ADDRTRACE_HALTED_* */
const char *addrtrace_lost_name(unsigned int value); /* ADDRTRACE_LOST_* */
const char *addrtrace_thinning_name(unsigned int value); /* ADDRTRACE_WEIGHT_* */

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
