/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How emuctl talks to the plugin: CPUID with CHANNEL_LEAF in EAX, and in RBX the address of a
 * resident, dirty buffer of CHANNEL_SIZE bytes that holds a command as a string. The reply
 * replaces the command, and EAX says how it went.
 */
#ifndef EMULATOR_CHANNEL_H
#define EMULATOR_CHANNEL_H

#define CHANNEL_LEAF	     0x4fffe301
#define CHANNEL_DONE	     0x656d7530
#define CHANNEL_REFUSED	     0x656d7531
#define CHANNEL_SIZE	     65536
#define CHANNEL_COMMAND_SIZE 512

#endif
