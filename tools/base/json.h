/* SPDX-License-Identifier: GPL-2.0 */
/* Names, counts and parts of the uapi, in the same JSON from every subcommand. */
#ifndef ADDRTRACE_JSON_H
#define ADDRTRACE_JSON_H

#include <jansson.h>
#include <linux/addrtrace.h>

#include <addrtrace/trace.h>

#include "base/enums.h"

/* The text is made printable; NULL becomes null. */
void json_set_text(json_t *object, const char *member, const char *text);
void json_set_count(json_t *object, const char *member, __u64 count);
/* Adds taken, written, filtered, invalid and lost to @object, and returns it. */
json_t *json_with_books(json_t *object, const struct addrtrace_books *books);
/* Likewise the settings that both a session and a trace know. */
json_t *json_with_settings(json_t *object, const struct addrtrace_config *config);
/* An array with the name of each bit that is set. */
json_t *json_bit_names(namer *names, unsigned int bits);
/* An array with what has been found wrong with a trace so far. */
json_t *json_problems(const struct addrtrace_trace *trace);
/* "0x7f00...": JSON readers round numbers of more than 53 bits. */
json_t *json_address(__u64 address);
/* Prints @root, indented, and releases it. */
void json_print(json_t *root);

#endif
