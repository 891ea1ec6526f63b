/* SPDX-License-Identifier: GPL-2.0 */
/* Every difference between kernel versions. The rest of the module uses the newest spelling. */
#ifndef ADDRTRACE_COMPAT_H
#define ADDRTRACE_COMPAT_H

#include <linux/hrtimer.h>
#include <linux/mm.h>
#include <linux/version.h>
#include <asm/msr.h>

#define KERNEL_BEFORE(major, minor)                                         \
	(KERNEL_VERSION(LINUX_VERSION_MAJOR, LINUX_VERSION_PATCHLEVEL, 0) < \
	 KERNEL_VERSION(major, minor, 0))

#if KERNEL_BEFORE(6, 1)
#error "addrtrace needs Linux 6.1 or later"
#endif

#if !defined(CONFIG_X86_64) || !defined(CONFIG_RELAY) || !defined(CONFIG_PERF_EVENTS) || \
	!defined(CONFIG_TRACING) || !defined(CONFIG_CGROUPS) || !defined(CONFIG_NET)
#error "addrtrace needs an x86-64 kernel built with RELAY, PERF_EVENTS, TRACING, CGROUPS and NET"
#endif

#if KERNEL_BEFORE(6, 3)
#define vm_flags_mod(vma, set, clear) compat_vm_flags_mod(vma, set, clear)

static inline void compat_vm_flags_mod(struct vm_area_struct *vma, vm_flags_t set, vm_flags_t clear)
{
	vma->vm_flags = (vma->vm_flags | set) & ~clear;
}
#endif

#if KERNEL_BEFORE(6, 13)
#define hrtimer_setup compat_hrtimer_setup

static inline void compat_hrtimer_setup(struct hrtimer *timer,
					enum hrtimer_restart (*function)(struct hrtimer *),
					clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}
#endif

#if KERNEL_BEFORE(6, 14)
#define MMAP_LOCK_PROBE_ARGS struct mm_struct *mm, const char *memcg_path, bool write
#else
#define MMAP_LOCK_PROBE_ARGS struct mm_struct *mm, bool write
#endif

#if KERNEL_BEFORE(6, 16)
#define native_rdmsrq __rdmsr
#define native_wrmsrq compat_wrmsrq
#define rdmsrq_safe   rdmsrl_safe

static __always_inline void compat_wrmsrq(u32 msr, u64 value)
{
	__wrmsr(msr, lower_32_bits(value), upper_32_bits(value));
}
#else
#include <asm/cpuid/api.h>
#endif

#endif
