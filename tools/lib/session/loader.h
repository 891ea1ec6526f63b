/* SPDX-License-Identifier: GPL-2.0 */
/* Loading the kernel module, and saying why not. */
#ifndef ADDRTRACE_LOADER_H
#define ADDRTRACE_LOADER_H

#include <addrtrace/host.h>

/* Leaves the kernel alone if CPUID already shows that this processor cannot sample. */
int module_load(struct addrtrace_error *error);
/* Turns the errno with which the kernel refused the module into a cause and a remedy. */
int module_explain(int code, struct addrtrace_error *error);

#endif
