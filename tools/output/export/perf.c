// SPDX-License-Identifier: GPL-2.0
/* Samples, losses and sideband as the records of a perf.data. */
#include <limits.h>
#include <sys/mman.h>

#include "names/listing.h"
#include "output/export/perf-header.h"

#define COMM_SIZE   16
#define KERNEL_PID  G_MAXUINT32
#define KERNEL_NAME "[kernel.kallsyms]_text"

#define HIT(old, new)                                                        \
	{                                                                    \
		PERF_MEM_LVL_HIT | PERF_MEM_LVL_##old, PERF_MEM_LVLNUM_##new \
	}
#define MISS(level)                                                               \
	{                                                                         \
		PERF_MEM_LVL_MISS | PERF_MEM_LVL_##level, PERF_MEM_LVLNUM_##level \
	}

/* perf has an old and a new way to name a level. perf c2c goes by the old one. */
struct perf_level {
	__u16 bits;
	__u8 number;
};

static const struct perf_level levels[ADDRTRACE_LEVEL_COUNT] = {
	[ADDRTRACE_LEVEL_ABSENT] = { PERF_MEM_LVL_NA, PERF_MEM_LVLNUM_NA },
	[ADDRTRACE_LEVEL_L1] = HIT(L1, L1),
	[ADDRTRACE_LEVEL_LFB] = HIT(LFB, LFB),
	[ADDRTRACE_LEVEL_L2] = HIT(L2, L2),
	[ADDRTRACE_LEVEL_L3] = HIT(L3, L3),
	[ADDRTRACE_LEVEL_PEER] = HIT(L3, ANY_CACHE),
	[ADDRTRACE_LEVEL_L4] = { PERF_MEM_LVL_HIT, PERF_MEM_LVLNUM_L4 },
	[ADDRTRACE_LEVEL_DRAM] = HIT(LOC_RAM, RAM),
	[ADDRTRACE_LEVEL_PMEM] = { PERF_MEM_LVL_HIT, PERF_MEM_LVLNUM_PMEM },
	[ADDRTRACE_LEVEL_CXL] = { PERF_MEM_LVL_HIT, PERF_MEM_LVLNUM_CXL },
	[ADDRTRACE_LEVEL_IO] = HIT(IO, IO),
	[ADDRTRACE_LEVEL_UNCACHED] = HIT(UNC, NA),
	[ADDRTRACE_LEVEL_L1_MISS] = MISS(L1),
	[ADDRTRACE_LEVEL_L2_MISS] = MISS(L2),
	[ADDRTRACE_LEVEL_L3_MISS] = MISS(L3),
	[ADDRTRACE_LEVEL_NODE] = HIT(L3, ANY_CACHE),
};

/* PERF_SAMPLE_FIELDS, in perf's order. */
struct perf_sample {
	struct perf_event_header header;
	__u64 id;
	__u64 ip;
	__u32 pid;
	__u32 tid;
	__u64 time;
	__u64 addr;
	__u64 cpu;
	__u64 period;
	__u64 weight;
	__u64 data_src;
	__u64 phys_addr;
	__u64 data_page_size;
};

/* Ends every other record. */
struct sample_id {
	__u32 pid;
	__u32 tid;
	__u64 time;
	__u64 cpu;
	__u64 id;
};

struct perf_task {
	__u32 pid;
	__u32 parent_pid;
	__u32 tid;
	__u32 parent_tid;
	__u64 time;
};

struct perf_mmap2 {
	__u32 pid;
	__u32 tid;
	__u64 start;
	__u64 length;
	__u64 offset;
	__u32 build_id_size;
	__u8 build_id[ADDRTRACE_BUILD_ID_SIZE];
	__u32 prot;
	__u32 flags;
};

struct perf_throttle {
	__u64 time;
	__u64 id;
	__u64 stream_id;
};

struct perf_export {
	struct sink *sink;
	const struct input *input;
	struct names_cache *names; /* if the trace has any REMAPPED entry */
	bool has_detail;
	bool throttled[ADDRTRACE_MAX_CPUS];
};

static struct perf_level level_of(const struct addrtrace_sample *sample)
{
	struct perf_level level = levels[sample->level < G_N_ELEMENTS(levels) ? sample->level : 0];
	bool cache = level.bits == (PERF_MEM_LVL_HIT | PERF_MEM_LVL_L3);

	if (sample->flags & ADDRTRACE_SAMPLE_REMOTE && cache)
		level.bits = PERF_MEM_LVL_HIT | PERF_MEM_LVL_REM_CCE1;
	else if (sample->flags & ADDRTRACE_SAMPLE_REMOTE && level.bits & PERF_MEM_LVL_LOC_RAM)
		level.bits = PERF_MEM_LVL_HIT | PERF_MEM_LVL_REM_RAM1;
	return level;
}

static __u64 data_source(const struct addrtrace_sample *sample)
{
	static const __u8 ops[] = { PERF_MEM_OP_NA, PERF_MEM_OP_LOAD, PERF_MEM_OP_STORE,
				    PERF_MEM_OP_LOAD | PERF_MEM_OP_STORE };
	struct perf_level level = level_of(sample);
	unsigned int flags = sample->flags;
	union perf_mem_data_src source = {
		.mem_op = ops[flags & OP_MASK],
		.mem_lvl = level.bits,
		.mem_lvl_num = level.number,
		.mem_remote = !!(flags & ADDRTRACE_SAMPLE_REMOTE),
		.mem_snoop = PERF_MEM_SNOOP_NA,
		.mem_lock = PERF_MEM_LOCK_NA,
		.mem_dtlb = PERF_MEM_TLB_NA,
		.mem_blk = PERF_MEM_BLK_NA,
	};

	if (flags & ADDRTRACE_SAMPLE_HAS_HITM)
		source.mem_snoop = flags & ADDRTRACE_SAMPLE_HITM ? PERF_MEM_SNOOP_HITM :
								   PERF_MEM_SNOOP_NONE;
	if (flags & ADDRTRACE_SAMPLE_HAS_LOCKED)
		source.mem_lock = flags & ADDRTRACE_SAMPLE_LOCKED ? PERF_MEM_LOCK_LOCKED : 0;
	if (flags & ADDRTRACE_SAMPLE_HAS_TLB)
		source.mem_dtlb = flags & ADDRTRACE_SAMPLE_TLB_MISS ?
					  PERF_MEM_TLB_MISS | PERF_MEM_TLB_L2 :
					  PERF_MEM_TLB_HIT | PERF_MEM_TLB_L1 | PERF_MEM_TLB_L2;
	return source.val;
}

static void write_sample(const struct perf_export *perf, __u32 cpu,
			 const struct addrtrace_sample *sample)
{
	__u16 mode = (__s64)sample->ip < 0 ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER;
	__u16 exact = sample->flags & ADDRTRACE_SAMPLE_IP_NEXT ? 0 : PERF_RECORD_MISC_EXACT_IP;
	bool detail = sample->flags & ADDRTRACE_SAMPLE_DETAIL;
	__u64 period = detail ? input_detail_weight(perf->input, cpu, sample) :
				input_weight(perf->input, cpu, sample);
	/* Records are whole words, so this is aligned. */
	struct perf_sample *out = (struct perf_sample *)sink_reserve(perf->sink);

	*out = (struct perf_sample){
		.header = { PERF_RECORD_SAMPLE, mode | exact, sizeof(*out) },
		.id = detail && perf->has_detail ? PERF_DETAIL_ID : PERF_EVENT_ID,
		.ip = sample->ip,
		.pid = sample->pid,
		.tid = sample->tid,
		.time = sample->time,
		.addr = sample->vaddr,
		.cpu = cpu,
		.period = period ?: 1,
		.weight = sample->latency,
		.data_src = data_source(sample),
		.phys_addr = sample->paddr,
		.data_page_size = sample->page_shift ? 1ULL << sample->page_shift % 64 : 0,
	};
	sink_commit(perf->sink, (const char *)(out + 1));
}

/* @header's size is that of @body. @name may be NULL. */
static void write_record(struct sink *sink, struct perf_event_header header, const void *body,
			 const char *name, struct sample_id id)
{
	static const char zeros[sizeof(__u64)];
	size_t most = header.type == PERF_RECORD_COMM ? COMM_SIZE : PATH_MAX;
	size_t length = name ? strnlen(name, most - 1) : 0, size = header.size;
	size_t padding = name ? sizeof(zeros) - length % sizeof(zeros) : 0;

	header.size = sizeof(header) + size + length + padding + sizeof(id);
	id.id = PERF_EVENT_ID;
	sink_write(sink, &header, sizeof(header));
	sink_write(sink, body, size);
	sink_write(sink, name, length);
	sink_write(sink, zeros, padding);
	sink_write(sink, &id, sizeof(id));
}

#define HEADER(type, misc, body) ((struct perf_event_header){ type, misc, sizeof(body) })

static void write_note(struct perf_export *perf, __u32 cpu, const union addrtrace_record *record)
{
	struct sample_id id = { .time = record->sample.time, .cpu = cpu };
	bool throttled = record->state.halted & ADDRTRACE_HALTED_THROTTLED;

	if (record->type == ADDRTRACE_RECORD_LOST && record->lost.count) {
		write_record(perf->sink, HEADER(PERF_RECORD_LOST_SAMPLES, 0, record->lost.count),
			     &record->lost.count, NULL, id);
	} else if (record->type == ADDRTRACE_RECORD_STATE && throttled != perf->throttled[cpu]) {
		struct perf_throttle body = { id.time, PERF_EVENT_ID, PERF_EVENT_ID };
		__u32 type = throttled ? PERF_RECORD_THROTTLE : PERF_RECORD_UNTHROTTLE;

		perf->throttled[cpu] = throttled;
		write_record(perf->sink, HEADER(type, 0, body), &body, NULL, id);
	}
}

static void write_mapping(struct sink *sink, const struct addrtrace_sideband *entry, __u16 misc)
{
	struct sample_id id = { entry->pid, entry->tid, entry->time };
	struct perf_mmap2 body = {
		.pid = entry->pid,
		.tid = entry->tid,
		.start = entry->start,
		.length = entry->length,
		.offset = entry->offset,
		.build_id_size = entry->build_id_size,
		.prot = entry->prot,
		.flags = entry->flags,
	};

	memcpy(body.build_id, entry->build_id, entry->build_id_size);
	if (entry->build_id_size)
		misc |= PERF_RECORD_MISC_MMAP_BUILD_ID;
	if (!(entry->prot & PROT_EXEC))
		misc |= PERF_RECORD_MISC_MMAP_DATA;
	write_record(sink, HEADER(PERF_RECORD_MMAP2, misc, body), &body, entry->name, id);
}

static void write_sideband(struct sink *sink, const struct addrtrace_sideband *entry)
{
	struct perf_task task = { entry->pid, entry->parent_pid, entry->tid, entry->parent_tid,
				  entry->time };
	struct sample_id id = { entry->pid, entry->tid, entry->time };
	__u64 lost[] = { PERF_EVENT_ID, entry->length };
	__u32 thread[] = { entry->pid, entry->tid };

	switch (entry->type) {
	case ADDRTRACE_SIDEBAND_COMM:
		write_record(sink, HEADER(PERF_RECORD_COMM, 0, thread), thread, entry->name, id);
		break;
	case ADDRTRACE_SIDEBAND_EXEC:
		write_record(sink, HEADER(PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC, thread),
			     thread, entry->name, id);
		break;
	case ADDRTRACE_SIDEBAND_FORK:
		write_record(sink, HEADER(PERF_RECORD_FORK, 0, task), &task, NULL, id);
		break;
	case ADDRTRACE_SIDEBAND_EXIT:
		write_record(sink, HEADER(PERF_RECORD_EXIT, 0, task), &task, NULL, id);
		break;
	case ADDRTRACE_SIDEBAND_MMAP:
		write_mapping(sink, entry, PERF_RECORD_MISC_USER);
		break;
	case ADDRTRACE_SIDEBAND_LOST:
		write_record(sink, HEADER(PERF_RECORD_LOST, 0, lost), lost, NULL, id);
		break;
	}
}

/* perf takes a module's mapping only if the kernel's ends before it. */
static void add_kernel_part(struct sink *sink, struct addrtrace_sideband *kernel,
			    struct addrtrace_sideband part)
{
	if (!strcmp(part.name, KERNEL_BINARY)) {
		kernel->build_id_size = part.build_id_size;
		memcpy(kernel->build_id, part.build_id, part.build_id_size);
		return;
	}
	if (part.start > kernel->start)
		kernel->length = MIN(kernel->length, part.start - kernel->start);
	part.time = 0;
	part.pid = KERNEL_PID;
	write_mapping(sink, &part, PERF_RECORD_MISC_KERNEL);
}

/* Without the build id, perf takes any vmlinux of that release, even one that has no symbols. */
static void write_kernel_mappings(struct sink *sink, struct addrtrace_trace *trace, __u64 text)
{
	const struct addrtrace_sideband *next;
	/* The offset is the named symbol's address, from which perf relocates the kernel. */
	struct addrtrace_sideband entry = { .pid = KERNEL_PID,
					    .start = text,
					    .length = G_MAXUINT64 - text,
					    .offset = text,
					    .prot = PROT_READ | PROT_EXEC,
					    .name = KERNEL_NAME };

	addrtrace_trace_rewind(trace, ADDRTRACE_ORDER_TIME);
	while ((next = addrtrace_trace_next_sideband(trace, G_MAXUINT64))) {
		if (next->type == ADDRTRACE_SIDEBAND_KERNEL)
			add_kernel_part(sink, &entry, *next);
	}
	write_mapping(sink, &entry, PERF_RECORD_MISC_KERNEL);
}

/* An MMAP entry for what lies at @address, up to the end of the REMAPPED @entry at most. */
static struct addrtrace_sideband describe_remapped(struct names_cache *names,
						   const struct addrtrace_sideband *entry,
						   __u64 address)
{
	struct addrtrace_sample caller = { .time = entry->time,
					   .pid = entry->pid,
					   .tid = entry->tid };
	const struct mapping *mapping = names_mapping(names, names_task(names, &caller).layout,
						      address);
	const struct binary *binary = mapping->binary;
	struct addrtrace_sideband map = {
		.time = entry->time,
		.pid = entry->pid,
		.tid = entry->tid,
		.start = address,
		.length = MIN(entry->start + entry->length - address, mapping->span.to - address),
		.offset = address - mapping->span.from + mapping->offset,
		.prot = mapping->prot,
		.flags = mapping->shared ? MAP_SHARED : MAP_PRIVATE,
		.build_id_size = binary->build_id_size,
		.name = binary->kind == BINARY_ANONYMOUS ? "//anon" : binary->name,
	};

	if (binary->build_id_size)
		memcpy(map.build_id, binary->build_id, binary->build_id_size);
	return map;
}

/* perf has no record for mremap(), so it is told of the result as if that had just been mapped. */
static void write_remapped(const struct perf_export *perf, const struct addrtrace_sideband *entry)
{
	struct addrtrace_sideband map;

	for (__u64 done = 0; done < entry->length; done += map.length) {
		map = describe_remapped(perf->names, entry, entry->start + done);
		if (!map.length)
			break;
		write_mapping(perf->sink, &map, PERF_RECORD_MISC_USER);
	}
}

static void write_sideband_until(const struct perf_export *perf, __u64 time)
{
	const struct addrtrace_sideband *entry;

	while ((entry = addrtrace_trace_next_sideband(perf->input->trace, time))) {
		if (entry->type == ADDRTRACE_SIDEBAND_REMAPPED && perf->names)
			write_remapped(perf, entry);
		else
			write_sideband(perf->sink, entry);
	}
}

void export_perf(struct exporter *export)
{
	struct perf_event_header round = { PERF_RECORD_FINISHED_ROUND, 0, sizeof(round) };
	const struct addrtrace_summary *summary = export->input->summary;
	bool seekable = perf_is_seekable(export->sink);
	struct perf_export perf = { export->sink, export->input, export->cache,
				    perf_has_detail(export->input) };
	struct addrtrace_batch batch;

	perf_begin(export, seekable);
	if (summary->machine && summary->machine->kernel_text)
		write_kernel_mappings(export->sink, export->input->trace,
				      summary->machine->kernel_text);
	input_start(export->input, ADDRTRACE_ORDER_TIME, ADDRTRACE_OMIT_NOTHING);
	while (export_next(export, &batch)) {
		for (size_t i = 0; i < batch.count; i++) {
			const union addrtrace_record *record = &batch.records[i];

			if (record->type != ADDRTRACE_RECORD_TOTALS)
				write_sideband_until(&perf, record->sample.time);
			if (record->type == ADDRTRACE_RECORD_SAMPLE) {
				write_sample(&perf, batch.cpus[i], &record->sample);
			} else {
				write_note(&perf, batch.cpus[i], record);
				input_note(export->input, batch.cpus[i], record);
			}
		}
		/* Lets perf release what it has queued for sorting. */
		sink_write(export->sink, &round, sizeof(round));
	}
	write_sideband_until(&perf, G_MAXUINT64);
	if (seekable)
		perf_finish_file(export);
}
