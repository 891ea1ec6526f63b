/* SPDX-License-Identifier: GPL-2.0 */
/* The head of a report, as in struct report. Each gives a new object. */
#ifndef ADDRTRACE_HEAD_H
#define ADDRTRACE_HEAD_H

#include "analysis/driver.h"

json_t *head_facts(const struct driver *driver, const char *key);
json_t *head_lines(const struct driver *driver);

#endif
