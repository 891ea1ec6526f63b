/* SPDX-License-Identifier: GPL-2.0 */
/* Every difference between kernel versions. The rest of the module uses the newest spelling. */
#ifndef ADDRTRACE_COMPAT_H
#define ADDRTRACE_COMPAT_H

#include <linux/hrtimer.h>
#include <linux/mm.h>
#include <linux/version.h>
#include <asm/msr.h>

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 1, 0)
#error "addrtrace needs Linux 6.1 or later"
#endif

#if !defined(CONFIG_X86_64) || !defined(CONFIG_RELAY) || !defined(CONFIG_PERF_EVENTS) || \
	!defined(CONFIG_TRACING) || !defined(CONFIG_NET)
#error "addrtrace needs an x86-64 kernel built with RELAY, PERF_EVENTS, TRACING and NET"
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 3, 0)
#define vm_flags_mod(vma, set, clear) compat_vm_flags_mod(vma, set, clear)

static inline void compat_vm_flags_mod(struct vm_area_struct *vma, vm_flags_t set, vm_flags_t clear)
{
	vma->vm_flags = (vma->vm_flags | set) & ~clear;
}
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 13, 0)
#define hrtimer_setup compat_hrtimer_setup

static inline void compat_hrtimer_setup(struct hrtimer *timer,
					enum hrtimer_restart (*function)(struct hrtimer *),
					clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 14, 0)
#define MMAP_LOCK_PROBE_ARGS struct mm_struct *mm, const char *memcg_path, bool write
#else
#define MMAP_LOCK_PROBE_ARGS struct mm_struct *mm, bool write
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 16, 0)
#define native_rdmsrq __rdmsr
#define native_wrmsrq native_wrmsrl
#define rdmsrq_safe   rdmsrl_safe
#else
#include <asm/cpuid/api.h>
#endif

#endif
