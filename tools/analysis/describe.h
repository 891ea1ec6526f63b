/* SPDX-License-Identifier: GPL-2.0 */
/* Each adds members to a row, with names made safe to print and null for what is not known. */
#ifndef ADDRTRACE_DESCRIBE_H
#define ADDRTRACE_DESCRIBE_H

#include "base/json.h"
#include "names/names.h"

void describe_process(json_t *row, const struct process *process); /* pid, process */
void describe_thread(json_t *row, const struct thread *thread); /* tid, thread */
void describe_function(json_t *row, struct code code); /* function, binary */
void describe_source(json_t *row, struct code code); /* source: "PATH:LINE" */
/* variable: the first few that overlap the bytes, as "name" or "name+offset"; and mapping. */
void describe_memory(json_t *row, struct mapping *mapping, struct span bytes);

#endif
