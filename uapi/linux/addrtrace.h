/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * addrtrace: sampled data addresses from AMD IBS and Intel PEBS.
 *
 * One session runs at a time. It is controlled through /dev/addrtrace/control or through generic
 * netlink, and it writes one stream of records per CPU to /dev/addrtrace/cpuN. Every call, reads
 * included, needs CAP_PERFMON or CAP_SYS_ADMIN in the initial user namespace.
 *
 * A stream is an array of 48-byte little-endian records:
 *
 *	START [RANGE] { SAMPLE [RAW] | LOST | STATE | WEIGHT }... STATE(ENDED) TOTALS
 *
 * Times are nanoseconds of CLOCK_MONOTONIC_RAW and never decrease within a stream. Reserved bytes
 * are zero. A reader skips record types that it does not know.
 */
#ifndef _UAPI_LINUX_ADDRTRACE_H
#define _UAPI_LINUX_ADDRTRACE_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define ADDRTRACE_ABI_VERSION 1
#define ADDRTRACE_MAGIC	      0x43525441 /* "ATRC" */
#define ADDRTRACE_RECORD_SIZE 48

/* Records */

enum addrtrace_record_type {
	ADDRTRACE_RECORD_START = 1,
	ADDRTRACE_RECORD_RANGE,
	ADDRTRACE_RECORD_SAMPLE,
	ADDRTRACE_RECORD_RAW,
	ADDRTRACE_RECORD_LOST,
	ADDRTRACE_RECORD_STATE,
	ADDRTRACE_RECORD_TOTALS,
	ADDRTRACE_RECORD_WEIGHT,
};

enum addrtrace_backend {
	ADDRTRACE_BACKEND_NONE,
	ADDRTRACE_BACKEND_IBS,
	ADDRTRACE_BACKEND_PEBS,
};

/* An event means the same on every processor. The four cache events select loads only. */
enum addrtrace_event {
	ADDRTRACE_EVENT_MEM, /* loads and stores */
	ADDRTRACE_EVENT_LOADS,
	ADDRTRACE_EVENT_STORES,
	ADDRTRACE_EVENT_L1_MISS,
	ADDRTRACE_EVENT_L2_HIT,
	ADDRTRACE_EVENT_L2_MISS,
	ADDRTRACE_EVENT_L3_MISS,
	ADDRTRACE_EVENT_TLB_MISS, /* missed every level of the TLB; on some cores, loads only */
	ADDRTRACE_EVENT_RAW, /* PEBS only: the code in addrtrace_config.raw_event */
	ADDRTRACE_EVENT_FULL, /* MEM, with levels and latencies: see ADDRTRACE_SAMPLE_DETAIL */
	ADDRTRACE_EVENT_COUNT
};

/* What served an access. Those that end in MISS say only how far it got. */
enum addrtrace_level {
	ADDRTRACE_LEVEL_ABSENT,
	ADDRTRACE_LEVEL_L1,
	ADDRTRACE_LEVEL_LFB, /* joined a miss that was already under way */
	ADDRTRACE_LEVEL_L2,
	ADDRTRACE_LEVEL_L3, /* or another core's cache behind the same L3 */
	ADDRTRACE_LEVEL_PEER, /* a cache behind another L3 */
	ADDRTRACE_LEVEL_L4, /* a memory-side cache */
	ADDRTRACE_LEVEL_DRAM,
	ADDRTRACE_LEVEL_PMEM,
	ADDRTRACE_LEVEL_CXL,
	ADDRTRACE_LEVEL_IO,
	ADDRTRACE_LEVEL_UNCACHED,
	ADDRTRACE_LEVEL_L1_MISS,
	ADDRTRACE_LEVEL_L2_MISS,
	ADDRTRACE_LEVEL_L3_MISS,
	ADDRTRACE_LEVEL_NODE, /* L3 or PEER, in the same node */
	ADDRTRACE_LEVEL_COUNT
};

/*
 * addrtrace_sample.flags. LOAD and STORE are both set for a read-modify-write, and both clear when
 * the hardware did not say. A HAS_ flag says that its field, or the flag beside it, is valid.
 */
#define ADDRTRACE_SAMPLE_LOAD	     0x0001
#define ADDRTRACE_SAMPLE_STORE	     0x0002
#define ADDRTRACE_SAMPLE_HAS_PADDR   0x0004
#define ADDRTRACE_SAMPLE_HAS_LATENCY 0x0008
#define ADDRTRACE_SAMPLE_HAS_TLB     0x0010
#define ADDRTRACE_SAMPLE_TLB_MISS    0x0020
#define ADDRTRACE_SAMPLE_HAS_REMOTE  0x0040
#define ADDRTRACE_SAMPLE_REMOTE	     0x0080 /* served by another NUMA node */
#define ADDRTRACE_SAMPLE_HAS_HITM    0x0100
#define ADDRTRACE_SAMPLE_HITM	     0x0200 /* found modified in another core's cache */
#define ADDRTRACE_SAMPLE_HAS_LOCKED  0x0400
#define ADDRTRACE_SAMPLE_LOCKED	     0x0800
/* paddr and page_shift come from the page tables, some time after the access. */
#define ADDRTRACE_SAMPLE_PADDR_LOOKUP 0x1000
/* ip is that of the instruction after the access (PEBS before Haswell). */
#define ADDRTRACE_SAMPLE_IP_NEXT 0x2000
/*
 * This load comes from Intel's load-latency counter, and has the level and the latency that the
 * stream's other loads lack. Those others count every load already, so leave it out of totals.
 */
#define ADDRTRACE_SAMPLE_DETAIL 0x4000

/**
 * struct addrtrace_sample - one memory access; an absent field holds zero
 * @type: ADDRTRACE_RECORD_SAMPLE
 * @level: enum addrtrace_level
 * @size: bytes accessed, or 0 if absent
 * @page_shift: log2 of the page size, or 0 if absent
 * @flags: ADDRTRACE_SAMPLE_*
 * @latency: core cycles, saturating. IBS measures from the L1 miss to the data, PEBS the whole load
 * @time: of the access with ADDRTRACE_FIELD_EXACT_TIME, else of its collection
 * @ip: instruction address, always valid; bit 63 is set in the kernel
 * @vaddr: virtual data address, always valid
 * @paddr: physical data address
 * @pid: process, in the pid namespace that started the session; 0 is the idle or a dead task
 * @tid: thread, likewise
 */
struct addrtrace_sample {
	__u8 type;
	__u8 level;
	__u8 size;
	__u8 page_shift;
	__u16 flags;
	__u16 latency;
	__aligned_u64 time;
	__aligned_u64 ip;
	__aligned_u64 vaddr;
	__aligned_u64 paddr;
	__u32 pid;
	__u32 tid;
};

/* What an event can fill on a CPU. Each sample still says what it holds. */
#define ADDRTRACE_FIELD_OP	    0x0001
#define ADDRTRACE_FIELD_SIZE	    0x0002
#define ADDRTRACE_FIELD_LOAD_LEVEL  0x0004
#define ADDRTRACE_FIELD_STORE_LEVEL 0x0008
#define ADDRTRACE_FIELD_LATENCY	    0x0010
#define ADDRTRACE_FIELD_TLB	    0x0020
#define ADDRTRACE_FIELD_PAGE_SIZE   0x0040
#define ADDRTRACE_FIELD_REMOTE	    0x0080
#define ADDRTRACE_FIELD_HITM	    0x0100
#define ADDRTRACE_FIELD_LOCKED	    0x0200
#define ADDRTRACE_FIELD_PADDR	    0x0400
#define ADDRTRACE_FIELD_EXACT_TIME  0x0800
#define ADDRTRACE_FIELD_EXACT_IP    0x1000
#define ADDRTRACE_FIELD_DETAIL	    0x2000 /* loads have a level only in detail samples */

/* What a period counts, and so what "samples times weight" estimates. */
enum addrtrace_unit {
	ADDRTRACE_UNIT_OPS, /* ops of any kind; the product estimates matching accesses */
	ADDRTRACE_UNIT_EVENTS, /* matching accesses; so does the product */
	ADDRTRACE_UNIT_TRACKED_LOADS, /* a random subset of loads; the product is a lower bound */
	ADDRTRACE_UNIT_CYCLES, /* the product estimates no count of accesses */
	ADDRTRACE_UNIT_WEIGHED_LOADS, /* tracked loads, which WEIGHT records scale to all loads */
};

/**
 * struct addrtrace_start - the first record that each reader gets
 * @type: ADDRTRACE_RECORD_START
 * @version: ADDRTRACE_ABI_VERSION
 * @record_size: ADDRTRACE_RECORD_SIZE
 * @backend: enum addrtrace_backend
 * @magic: ADDRTRACE_MAGIC
 * @time: when the session started; the same in all its streams
 * @cpu: whose stream this is
 * @period: the mean interval on this CPU, in units
 * @weight: how many units one sample stands for, until the first WEIGHT record
 * @fields: ADDRTRACE_FIELD_*
 * @raw_event: from struct addrtrace_config
 * @min_latency: likewise
 * @flags: likewise
 * @event: likewise
 * @target: likewise
 * @max_overhead: likewise
 * @unit: enum addrtrace_unit
 * @reserved: zero
 */
struct addrtrace_start {
	__u8 type;
	__u8 version;
	__u8 record_size;
	__u8 backend;
	__u32 magic;
	__aligned_u64 time;
	__u32 cpu;
	__u32 period;
	__u32 weight;
	__u32 fields;
	__u32 raw_event;
	__u16 min_latency;
	__u16 flags;
	__u8 event;
	__u8 target;
	__u8 max_overhead;
	__u8 unit;
	__u32 reserved;
};

/* Follows START if the session keeps only from <= vaddr < to. */
struct addrtrace_range {
	__u8 type;
	__u8 reserved[7];
	__aligned_u64 time;
	__aligned_u64 from;
	__aligned_u64 to;
	__aligned_u64 reserved2[2];
};

/*
 * Follows each sample under ADDRTRACE_FLAG_RAW. It holds no address, and zero in place of a word
 * that the hardware does not define for this sample.
 *
 *	IBS:  OP_CTL, OP_DATA, OP_DATA2, OP_DATA3
 *	PEBS: counter bitmap, data source, latency word, TSC
 */
struct addrtrace_raw {
	__u8 type;
	__u8 reserved[7];
	__aligned_u64 time;
	__aligned_u64 words[4];
};

/* addrtrace_weight.causes: why fewer samples are written than the period asks for. */
#define ADDRTRACE_WEIGHT_BUDGET 0x01 /* to keep to max_overhead */
#define ADDRTRACE_WEIGHT_RING	0x02 /* the ring is nearly full; LOST records count the rest */

/*
 * From here on a sample stands for weight units, and one with ADDRTRACE_SAMPLE_DETAIL for
 * detail_weight loads. The samples are always a fair draw, so sums of weights are true.
 */
struct addrtrace_weight {
	__u8 type;
	__u8 causes;
	__u8 reserved[6];
	__aligned_u64 time;
	__aligned_u64 weight;
	__aligned_u64 detail_weight;
	__aligned_u64 reserved2[2];
};

/* addrtrace_lost.causes */
#define ADDRTRACE_LOST_RING_FULL     0x01 /* the reader fell behind: raise buffer_size */
#define ADDRTRACE_LOST_HARDWARE_FULL 0x02 /* the unit stood still, its buffer full */
#define ADDRTRACE_LOST_TO_PERF	     0x04 /* perf reprogrammed the unit for a moment */

/*
 * Samples are missing between time and until. count is how many of them the hardware took; a unit
 * that stood still took none, so it may be 0. With ADDRTRACE_LOST_TO_PERF it is a lower bound.
 */
struct addrtrace_lost {
	__u8 type;
	__u8 causes;
	__u8 reserved[6];
	__aligned_u64 time;
	__aligned_u64 until;
	__aligned_u64 count;
	__aligned_u64 reserved2[2];
};

/* addrtrace_state.halted: why a CPU is not sampling. Zero means that it is. */
#define ADDRTRACE_HALTED_PAUSED	     0x01
#define ADDRTRACE_HALTED_THROTTLED   0x02 /* over max_overhead even at the longest period */
#define ADDRTRACE_HALTED_OFFLINE     0x04
#define ADDRTRACE_HALTED_SUSPENDED   0x08
#define ADDRTRACE_HALTED_UNAVAILABLE 0x10 /* the CPU's unit could not be had, or was taken away */
#define ADDRTRACE_HALTED_ENDED	     0x20

enum addrtrace_end {
	ADDRTRACE_END_NONE,
	ADDRTRACE_END_STOPPED,
	ADDRTRACE_END_OWNER_GONE, /* the descriptor that started the session was closed */
	ADDRTRACE_END_UNIT_LOST, /* another user of the PMU outranked the session */
	ADDRTRACE_END_SHUTDOWN, /* reboot, or the module was unloaded */
};

/*
 * Written whenever halted changes; a stream starts with halted 0. The two durations are running
 * totals, so they stay right when a full ring swallows some changes. throttled_ns includes the time
 * under ADDRTRACE_WEIGHT_BUDGET, which leaves no gap.
 */
struct addrtrace_state {
	__u8 type;
	__u8 halted;
	__u8 end; /* enum addrtrace_end, with ADDRTRACE_HALTED_ENDED */
	__u8 reserved[5];
	__aligned_u64 time;
	__aligned_u64 throttled_ns;
	__aligned_u64 stopped_ns; /* halted for any other reason */
	__aligned_u64 reserved2[2];
};

/* One CPU's account: taken = written + filtered + invalid + lost. */
struct addrtrace_books {
	__aligned_u64 taken; /* by the hardware */
	__aligned_u64 written; /* to the stream */
	__aligned_u64 filtered; /* no memory access, or not one that was asked for */
	__aligned_u64 invalid; /* the hardware gave no usable instruction or data address */
	__aligned_u64 lost; /* wanted, but see struct addrtrace_lost */
};

/* The last record, and the only one without a time. */
struct addrtrace_totals {
	__u8 type;
	__u8 reserved[7];
	struct addrtrace_books books;
};

union addrtrace_record {
	__u8 type;
	struct addrtrace_start start;
	struct addrtrace_range range;
	struct addrtrace_sample sample;
	struct addrtrace_raw raw;
	struct addrtrace_lost lost;
	struct addrtrace_state state;
	struct addrtrace_totals totals;
	struct addrtrace_weight weight;
};

/* Settings */

#define ADDRTRACE_MAX_CPUS	   8192
#define ADDRTRACE_MIN_BUFFER	   (48 << 10)
#define ADDRTRACE_DEFAULT_BUFFER   (3 << 20)
#define ADDRTRACE_MAX_BUFFER	   (1 << 30)
#define ADDRTRACE_DEFAULT_OVERHEAD 5
#define ADDRTRACE_MAX_OVERHEAD	   90
#define ADDRTRACE_MAX_LATENCY	   65535

enum addrtrace_target {
	ADDRTRACE_TARGET_ALL = 1, /* every task that the caller's pid namespace can see */
	ADDRTRACE_TARGET_PROCESS, /* target_id is a pid: its threads and descendants, old and new */
	ADDRTRACE_TARGET_COMMAND, /* likewise, but from that process's next execve() on */
	ADDRTRACE_TARGET_CGROUP, /* target_id is a descriptor of a cgroup v2 directory */
};

#define ADDRTRACE_FLAG_KERNEL 0x0001 /* kernel instructions and kernel addresses too */
#define ADDRTRACE_FLAG_PHYS   0x0002 /* fill paddr */
#define ADDRTRACE_FLAG_RAW    0x0004 /* a RAW record after each sample */
#define ADDRTRACE_FLAG_PAUSED 0x0008 /* start paused */

/**
 * struct addrtrace_config - what to sample; zero is the default for all but @target
 * @event: enum addrtrace_event
 * @raw_event: for ADDRTRACE_EVENT_RAW, umask << 8 | event code
 * @period: the mean number of units between samples; the default depends on the event and the CPU
 * @min_latency: keep only loads that took at least this many cycles
 * @target: enum addrtrace_target
 * @target_id: see there
 * @flags: ADDRTRACE_FLAG_*
 * @max_overhead: percent of each CPU's time that sampling may take
 * @buffer_size: bytes of ring per CPU, rounded up; together at most half of the free memory
 * @range_from: first virtual address to keep
 * @range_to: first virtual address past the range; 0 for no end
 * @reserved: must be zero
 * @cpus: bitmap of CPUs; empty for every CPU, online or not
 */
struct addrtrace_config {
	__u32 event;
	__u32 raw_event;
	__u32 period;
	__u32 min_latency;
	__u32 target;
	__u32 target_id;
	__u32 flags;
	__u32 max_overhead;
	__aligned_u64 buffer_size;
	__aligned_u64 range_from;
	__aligned_u64 range_to;
	__aligned_u64 reserved[5];
	__aligned_u64 cpus[ADDRTRACE_MAX_CPUS / 64];
};

enum addrtrace_session_state {
	ADDRTRACE_SESSION_NONE,
	ADDRTRACE_SESSION_RUNNING,
	ADDRTRACE_SESSION_PAUSED,
	ADDRTRACE_SESSION_ENDED, /* its streams can be read until the next session starts */
};

/* Can this CPU sample data addresses, and if not, why? */
enum addrtrace_verdict {
	ADDRTRACE_VERDICT_OK,
	ADDRTRACE_VERDICT_OTHER_VENDOR,
	ADDRTRACE_VERDICT_HYPERVISOR,
	ADDRTRACE_VERDICT_FIRMWARE,
	ADDRTRACE_VERDICT_NO_IBS,
	ADDRTRACE_VERDICT_NO_PEBS,
	ADDRTRACE_VERDICT_NO_DATA_ADDRESS,
	ADDRTRACE_VERDICT_ARCH_PEBS,
	ADDRTRACE_VERDICT_NEWER_FORMAT,
	ADDRTRACE_VERDICT_KERNEL, /* the kernel's perf driver has not set the unit up */
	ADDRTRACE_VERDICT_COUNT
};

/*
 * ioctls of /dev/addrtrace/control
 *
 * A session started here ends when its descriptor is closed, and only streams that are already
 * open can then be read. Any descriptor, or netlink, may pause, resume or stop it.
 */

#define ADDRTRACE_NAME_SIZE    64
#define ADDRTRACE_MESSAGE_SIZE 248

/* Why a call failed, beyond its errno. Output only; the message is empty after success. */
struct addrtrace_refusal {
	__u32 attribute; /* enum addrtrace_attr: the setting at fault, or 0 */
	__u32 reserved;
	char message[ADDRTRACE_MESSAGE_SIZE]; /* cause and remedy */
};

/* Set cpu, which must be online. */
struct addrtrace_probe {
	__u32 cpu;
	__u32 version; /* ADDRTRACE_ABI_VERSION */
	__u32 verdict; /* enum addrtrace_verdict */
	__u32 backend; /* enum addrtrace_backend */
	__aligned_u64 capabilities; /* CPUID 0x8000001b EAX, or IA32_PERF_CAPABILITIES */
	char core[ADDRTRACE_NAME_SIZE];
	struct addrtrace_refusal refusal;
};

/* Set cpu and event. An event that the CPU cannot give is refused with EOPNOTSUPP. */
struct addrtrace_description {
	__u32 cpu;
	__u32 event;
	__u32 fields; /* ADDRTRACE_FIELD_*, as with ADDRTRACE_FLAG_PHYS */
	__u32 unit; /* enum addrtrace_unit */
	__u32 default_period;
	__u32 min_period;
	__u32 max_period;
	__u32 reserved;
	char method[ADDRTRACE_NAME_SIZE]; /* how it is sampled, in words */
	struct addrtrace_refusal refusal;
};

struct addrtrace_request {
	struct addrtrace_config config;
	struct addrtrace_refusal refusal;
};

/* Output only. config has its defaults filled in, but for the period, which is per CPU. */
struct addrtrace_status {
	__u32 state; /* enum addrtrace_session_state */
	__u32 end; /* enum addrtrace_end */
	__aligned_u64 start_time;
	struct addrtrace_config config;
};

/* Set cpu. ENODATA if the session does not cover it. */
struct addrtrace_cpu_status {
	__u32 cpu;
	__u32 halted; /* ADDRTRACE_HALTED_* */
	__u32 period;
	__u32 reserved;
	__aligned_u64 throttled_ns;
	__aligned_u64 unread; /* records waiting in the ring */
	struct addrtrace_books books;
};

#define ADDRTRACE_IOC_TYPE	 0xad
#define ADDRTRACE_IOC_PROBE	 _IOWR(ADDRTRACE_IOC_TYPE, 0x40, struct addrtrace_probe)
#define ADDRTRACE_IOC_DESCRIBE	 _IOWR(ADDRTRACE_IOC_TYPE, 0x41, struct addrtrace_description)
#define ADDRTRACE_IOC_START	 _IOWR(ADDRTRACE_IOC_TYPE, 0x42, struct addrtrace_request)
#define ADDRTRACE_IOC_PAUSE	 _IOR(ADDRTRACE_IOC_TYPE, 0x43, struct addrtrace_refusal)
#define ADDRTRACE_IOC_RESUME	 _IOR(ADDRTRACE_IOC_TYPE, 0x44, struct addrtrace_refusal)
#define ADDRTRACE_IOC_STOP	 _IOR(ADDRTRACE_IOC_TYPE, 0x45, struct addrtrace_refusal)
#define ADDRTRACE_IOC_STATUS	 _IOR(ADDRTRACE_IOC_TYPE, 0x46, struct addrtrace_status)
#define ADDRTRACE_IOC_CPU_STATUS _IOWR(ADDRTRACE_IOC_TYPE, 0x47, struct addrtrace_cpu_status)

/*
 * perf has no record for munmap() and mremap(). Until this descriptor is closed, the calls of any
 * session's target appear as the trace event addrtrace_remap. Returns that event's id, for
 * perf_event_open(); or EOPNOTSUPP if the kernel cannot probe them. The first call is slow.
 */
#define ADDRTRACE_IOC_WATCH_REMAPS _IOR(ADDRTRACE_IOC_TYPE, 0x50, __u32)

/*
 * /dev/addrtrace/cpuN
 *
 * One reader at a time (EBUSY). The file joins the current session, or else waits for the next,
 * and stays with it. If that session does not cover the CPU, read() fails with ENODATA.
 *
 * read() returns whole records, so it needs room for one (EINVAL). START and RANGE come in a call
 * of their own. End of file follows TOTALS. Blocking reads and poll() wake when an eighth of the
 * ring has filled, and within 100 ms of any record; poll() adds POLLHUP once the session has ended.
 *
 * To avoid the copy, read() START and RANGE, map capacity records read-only, and loop on
 * ADDRTRACE_IOC_ADVANCE. Records tail to head are readable, record n at index n % capacity. Once
 * ended is set and tail has reached head, read() gives the closing records.
 */
struct addrtrace_window {
	__aligned_u64 consumed; /* in: records to release, counted from the tail last returned */
	__aligned_u64 tail;
	__aligned_u64 head;
	__u32 capacity;
	__u32 ended;
};

#define ADDRTRACE_IOC_ADVANCE _IOWR(ADDRTRACE_IOC_TYPE, 0x48, struct addrtrace_window)

/*
 * Generic netlink, in the initial network namespace
 *
 * A session started here lasts until it is stopped. A refusal comes as an extended ack, with the
 * message and the offset of the attribute at fault.
 */

#define ADDRTRACE_GENL_NAME    "addrtrace"
#define ADDRTRACE_GENL_VERSION ADDRTRACE_ABI_VERSION
#define ADDRTRACE_GENL_GROUP   "state" /* open to all, so it carries STATE and END alone */

enum addrtrace_cmd {
	ADDRTRACE_CMD_UNSPEC,
	ADDRTRACE_CMD_START, /* takes EVENT to CPUS */
	ADDRTRACE_CMD_PAUSE,
	ADDRTRACE_CMD_RESUME,
	ADDRTRACE_CMD_STOP,
	ADDRTRACE_CMD_STATUS, /* returns EVENT to START_TIME */
	ADDRTRACE_CMD_CPU_STATUS, /* dump only: PERIOD, and CPU to LOST, for each CPU */
	ADDRTRACE_CMD_NOTIFY, /* multicast at each change of state */
};

/* Each is the field of that name in addrtrace_config, addrtrace_status or addrtrace_cpu_status. */
enum addrtrace_attr {
	ADDRTRACE_ATTR_UNSPEC,
	ADDRTRACE_ATTR_PAD,
	ADDRTRACE_ATTR_EVENT, /* u32 */
	ADDRTRACE_ATTR_RAW_EVENT, /* u32 */
	ADDRTRACE_ATTR_PERIOD, /* u32 */
	ADDRTRACE_ATTR_MIN_LATENCY, /* u32 */
	ADDRTRACE_ATTR_TARGET, /* u32 */
	ADDRTRACE_ATTR_TARGET_ID, /* u32 */
	ADDRTRACE_ATTR_FLAGS, /* u32 */
	ADDRTRACE_ATTR_MAX_OVERHEAD, /* u32 */
	ADDRTRACE_ATTR_BUFFER_SIZE, /* u64 */
	ADDRTRACE_ATTR_RANGE_FROM, /* u64 */
	ADDRTRACE_ATTR_RANGE_TO, /* u64 */
	ADDRTRACE_ATTR_CPUS, /* binary: the bitmap, or any leading part of it */
	ADDRTRACE_ATTR_STATE, /* u32 */
	ADDRTRACE_ATTR_END, /* u32 */
	ADDRTRACE_ATTR_START_TIME, /* u64 */
	ADDRTRACE_ATTR_CPU, /* u32 */
	ADDRTRACE_ATTR_HALTED, /* u32 */
	ADDRTRACE_ATTR_THROTTLED_NS, /* u64 */
	ADDRTRACE_ATTR_UNREAD, /* u64 */
	ADDRTRACE_ATTR_TAKEN, /* u64 */
	ADDRTRACE_ATTR_WRITTEN, /* u64 */
	ADDRTRACE_ATTR_FILTERED, /* u64 */
	ADDRTRACE_ATTR_INVALID, /* u64 */
	ADDRTRACE_ATTR_LOST, /* u64 */
	ADDRTRACE_ATTR_COUNT
};

#endif /* _UAPI_LINUX_ADDRTRACE_H */
