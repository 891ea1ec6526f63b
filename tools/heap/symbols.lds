/* SPDX-License-Identifier: GPL-2.0 */
/* The library withdraws some of its own symbols as it is loaded, so they lie among its data. */
SECTIONS { .dynsym : { *(.dynsym) } } INSERT AFTER .data;
