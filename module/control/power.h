/* SPDX-License-Identifier: GPL-2.0 */
/* Tells the session of suspend, resume, reboot and kexec. */
#ifndef ADDRTRACE_POWER_H
#define ADDRTRACE_POWER_H

int at_power_init(void);
void at_power_exit(void);

#endif
