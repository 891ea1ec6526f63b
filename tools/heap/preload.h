/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The library that "record --heap" preloads. It runs inside other people's programs, so it never
 * allocates from their heap, waits for the recorder, keeps a descriptor or changes errno.
 *
 * It has no thread-local variables either: for each library that has some, glibc allocates 16 bytes
 * more whenever a thread is made, which would move every later block within its cache line.
 */
#ifndef ADDRTRACE_PRELOAD_H
#define ADDRTRACE_PRELOAD_H

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/heap-log.h"

#define PAGE_BYTES   4096
#define GOLDEN_RATIO 0x9e3779b97f4a7c15ULL

#define EXPORT	      __attribute__((visibility("default")))
#define COLD	      __attribute__((cold, noinline))
#define likely(x)     __builtin_expect(!!(x), 1)
#define unlikely(x)   __builtin_expect(!!(x), 0)
#define ARRAY_SIZE(a) (sizeof(a) / sizeof(*(a)))
#define barrier()     __atomic_signal_fence(__ATOMIC_SEQ_CST)

#define load_acquire(at)	 __atomic_load_n(at, __ATOMIC_ACQUIRE)
#define store_release(at, value) __atomic_store_n(at, value, __ATOMIC_RELEASE)
#define exchange_if(at, expected, value) \
	__atomic_compare_exchange_n(at, expected, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)

static inline void restore_errno(const int *saved)
{
	errno = *saved;
}

/* Declares that errno will be as it is now when the block is left. */
#define KEEP_ERRNO const int saved_errno __attribute__((cleanup(restore_errno), unused)) = errno

/* For what runs during relocation, when another's syscall() may not work yet. */
static inline long early_syscall(long number, long first, long second, long third, long fourth)
{
	register long r10 __asm__("r10") = fourth;

	__asm__ volatile("syscall"
			 : "+a"(number)
			 : "D"(first), "S"(second), "d"(third), "r"(r10)
			 : "rcx", "r11", "memory");
	return number;
}

static inline size_t hash_bits(__u64 value, unsigned int bits)
{
	return value * GOLDEN_RATIO >> (64 - bits);
}

#pragma GCC visibility push(hidden)
/* The linker's names for where this library begins, and where its instructions end. */
extern const char __ehdr_start[], __etext[];
#pragma GCC visibility pop

static inline bool is_own_code(uintptr_t address)
{
	return address >= (uintptr_t)__ehdr_start && address < (uintptr_t)__etext;
}

#endif
