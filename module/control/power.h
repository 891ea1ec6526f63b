/* SPDX-License-Identifier: GPL-2.0 */
/* Tells the session of suspend, resume, reboot and kexec. */
#ifndef ADDRTRACE_POWER_H
#define ADDRTRACE_POWER_H

int power_init(void);
void power_exit(void);

#endif
