/* SPDX-License-Identifier: GPL-2.0 */
/* The emulator's log: the truth about every sample that the hardware took. */
#ifndef MATCH_LOG_LOG_H
#define MATCH_LOG_LOG_H

#include <glib.h>
#include <linux/addrtrace.h>
#include <stdbool.h>

/* Each of these is in the order of its words in log.c. */
enum true_level {
	TRUE_L1,
	TRUE_L2,
	TRUE_L3,
	TRUE_DRAM,
	TRUE_CXL,
	TRUE_IO,
};

/* What the hardware let software know. */
enum told {
	TOLD_IP = 1 << 0,
	TOLD_NEXT_IP = 1 << 1,
	TOLD_VADDR = 1 << 2,
	TOLD_PADDR = 1 << 3,
	TOLD_SIZE = 1 << 4,
	TOLD_LEVEL = 1 << 5,
	TOLD_LATENCY = 1 << 6,
	TOLD_TLB = 1 << 7,
	TOLD_PAGE = 1 << 8,
	TOLD_HITM = 1 << 9,
	TOLD_LOCKED = 1 << 10,
	TOLD_TSC = 1 << 11,
};

enum fate {
	FATE_READ,
	FATE_WRITTEN,
	FATE_ERASED, /* by software, unread */
	FATE_DROPPED, /* for want of room */
};

enum note {
	NOTE_NONE,
	NOTE_LEAK,
	NOTE_AMBIGUOUS, /* the record does not say which counter it is for */
	NOTE_LATE_VAL, /* it came after the unit was stopped */
	NOTE_NMI_LOST,
};

struct truth {
	__u64 ip, next_ip, vaddr, paddr, tsc;
	__u32 line;
	__u32 pid, tid;
	__u32 latency;
	__u16 told;
	__u8 op; /* ADDRTRACE_SAMPLE_LOAD and _STORE */
	__u8 level, fate, note, size, page_shift;
	bool user, tlb_miss, hitm, remote, locked;
	bool tracked, counted; /* the record serves load latency; any other event */
	bool stranger; /* in user mode, with a name that is not a target's */
};

static inline bool is_kernel_address(__u64 address)
{
	return address >> 63;
}

static inline bool has_addresses(const struct truth *truth)
{
	return (truth->told & TOLD_VADDR) && (truth->told & (TOLD_IP | TOLD_NEXT_IP));
}

/* A line has one note, and that of a lost NMI replaces the other. */
static inline bool may_be_after_stop(const struct truth *truth)
{
	return !truth->user && (truth->note == NOTE_LATE_VAL || truth->note == NOTE_NMI_LOST);
}

/* Returns an array of struct truth for each CPU. @names, or NULL, are those of the targets. */
GPtrArray *log_read(const char *path, const char *const *names);

#endif
