/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads a file that "addrtrace record" wrote, or the files that cat saved from the devices:
 *
 *	addrtrace_trace_open(&trace, paths, nr_paths, &error);
 *	while (addrtrace_trace_next(trace, &batch))
 *		for (i = 0; i < batch.count; i++)
 *			if (batch.records[i].type == ADDRTRACE_RECORD_SAMPLE)
 *				use(batch.cpus[i], &batch.records[i].sample);
 *	for (i = 0; (problem = addrtrace_trace_problem(trace, i)); i++)
 *		puts(problem);
 *	addrtrace_trace_close(trace);
 *
 * A trace is not loaded into memory, only an index of it. Pointers into it last until it is closed.
 * Its strings are whatever bytes the file held: escape them before showing them.
 */
#ifndef ADDRTRACE_TRACE_H
#define ADDRTRACE_TRACE_H

#include <linux/addrtrace.h>
#include <stdbool.h>
#include <stddef.h>

#include "error.h"
#include "records.h"

#define ADDRTRACE_MAX_NODES	1024
#define ADDRTRACE_MAX_BATCH	8192
#define ADDRTRACE_BUILD_ID_SIZE 20

/* One instant on three clocks, in nanoseconds. Records are timed by the first. */
struct addrtrace_clocks {
	__u64 raw;
	__u64 monotonic;
	__u64 realtime;
};

/* Physical addresses from <= paddr < to belong to a NUMA node, which may have no CPU. */
struct addrtrace_memory {
	__u64 from;
	__u64 to;
	__u64 node;
};

/* Where and how a trace was recorded. A string that is not known is "". */
struct addrtrace_machine {
	const char *host;
	const char *kernel; /* its release */
	const char *cpu_model;
	const char *recorder; /* program and version */
	const char *command; /* the recorder's command line, quoted for a shell */
	struct addrtrace_clocks clocks; /* at the start */
	__u64 kernel_text; /* address of _text under ADDRTRACE_FLAG_KERNEL, else 0 */
	__u64 buffer_size; /* bytes of ring per CPU */
	const __s32 *cpu_nodes; /* the node of each CPU, or -1 */
	size_t nr_cpus;
	const struct addrtrace_memory *memory;
	size_t nr_memory;
};

enum addrtrace_sideband_type {
	ADDRTRACE_SIDEBAND_COMM = 1, /* a thread has, or takes, a name */
	ADDRTRACE_SIDEBAND_EXEC, /* likewise, and its process's mappings are gone */
	ADDRTRACE_SIDEBAND_FORK, /* a new thread if pid == parent_pid, else a new process */
	ADDRTRACE_SIDEBAND_EXIT, /* of one thread */
	ADDRTRACE_SIDEBAND_MMAP, /* replaces whatever it overlaps */
	ADDRTRACE_SIDEBAND_LOST, /* sideband entries are missing before this time */
	/* Since format 2. */
	ADDRTRACE_SIDEBAND_UNMAP, /* a thread is about to unmap a range */
	ADDRTRACE_SIDEBAND_REMAP, /* or to move or resize one; flags may be MREMAP_DONTUNMAP */
	ADDRTRACE_SIDEBAND_REMAPPED, /* where that range is now; of length 0 if the call failed */
	ADDRTRACE_SIDEBAND_NO_REMAPS, /* the last three could not be recorded */
	/* Of "record --heap". In the first three, offset is the site, as in addrtrace_block. */
	ADDRTRACE_SIDEBAND_SITE = 11, /* the name lists its calls' addresses, innermost first */
	ADDRTRACE_SIDEBAND_SITE_LABEL, /* the name is what a pool calls the site's ranges */
	ADDRTRACE_SIDEBAND_SITE_TOTALS, /* it has allocated start more blocks, of length bytes */
	ADDRTRACE_SIDEBAND_HEAP, /* start more calls were logged and length lost, or why none are */
	/* Names that no mapped file holds. A symbol is a function's if prot has PROT_EXEC. */
	ADDRTRACE_SIDEBAND_KERNEL = 16, /* the kernel or a module: its start and its build id */
	ADDRTRACE_SIDEBAND_KERNEL_SYMBOL, /* offset is the start of its KERNEL entry */
	ADDRTRACE_SIDEBAND_JIT_SYMBOL, /* holds for all of its process's life */
};

/* Which file is mapped. Shared memory of every kind is a file to the kernel. */
struct addrtrace_file {
	__u64 inode; /* for System V memory the shmid, which may be 0 */
	__u32 device; /* major << 20 | minor; 0 if there is no file, or it is not known */
	__u32 generation; /* tells apart the files that have had this inode; 0 if not known */
};

/* What a task did, apart from its accesses. Fields that do not apply are zero. */
struct addrtrace_sideband {
	__u64 time; /* for what was already so when recording began, no later than the start */
	__u32 type; /* enum addrtrace_sideband_type */
	__u32 pid;
	__u32 tid;
	__u32 parent_pid; /* FORK and EXIT */
	__u32 parent_tid;
	__u32 prot; /* MMAP: PROT_* */
	__u64 start;
	__u64 length; /* in bytes; for LOST, in entries */
	__u64 offset; /* into the file */
	__u32 flags; /* MAP_SHARED, MAP_PRIVATE, MAP_HUGETLB */
	__u32 build_id_size;
	union { /* the kernel reports one or the other */
		__u8 build_id[ADDRTRACE_BUILD_ID_SIZE];
		struct addrtrace_file file; /* MMAP, if build_id_size is 0 */
	};
	const char *name; /* of the thread; or a path, "[heap]", "[stack]", "//anon" */
};

/* One CPU's stream. All but @seen is known as soon as the trace is open. */
struct addrtrace_stream {
	struct addrtrace_start start; /* the settings; only cpu is set if damage took it */
	struct addrtrace_range range; /* zero if there is none */
	struct addrtrace_state end; /* the closing STATE, or zero */
	struct addrtrace_books books; /* from TOTALS, or zero */
	bool has_totals; /* false if the stream is cut off */
	/* What has really been delivered since the last rewind. */
	struct {
		__u64 samples;
		__u64 lost; /* the sum of the LOST records */
		__u64 throttled_ns; /* from the latest STATE */
		__u64 stopped_ns;
	} seen;
};

struct addrtrace_summary {
	const struct addrtrace_machine *machine; /* NULL for files saved by cat, or if damaged */
	struct addrtrace_clocks end_clocks; /* zero unless the recorder finished the file */
	const struct addrtrace_stream *streams; /* in order of CPU */
	size_t nr_streams;
	__u64 start_time; /* of the session */
	__u64 end_time; /* of the latest record */
	__u64 nr_records; /* of all types */
	__u64 nr_sideband; /* entries */
	__u64 lost_sideband; /* the sum of the ADDRTRACE_SIDEBAND_LOST entries */
	__u64 nr_bytes; /* in the files */
	unsigned int version; /* of the file format; 0 for files saved by cat */
	bool has_heap; /* it was recorded with --heap */
	__u64 heap_logged; /* allocations and frees, by the ADDRTRACE_SIDEBAND_HEAP entries */
	__u64 heap_lost;
};

/* Record i came from CPU cpus[i]. A batch lasts until the next one is asked for. */
struct addrtrace_batch {
	const union addrtrace_record *records;
	const __u32 *cpus;
	size_t count;
};

enum addrtrace_problem_code {
	ADDRTRACE_PROBLEM_DAMAGED, /* a chunk, or bytes between chunks, had to be skipped */
	ADDRTRACE_PROBLEM_CUT_OFF, /* the file or a stream lacks its end */
	ADDRTRACE_PROBLEM_TRAILING_DATA, /* the file goes on after the recording's end */
	ADDRTRACE_PROBLEM_UNREADABLE, /* a read failed, or the file changed meanwhile */
	ADDRTRACE_PROBLEM_NO_START, /* a stream lacks its settings */
	ADDRTRACE_PROBLEM_BAD_WEIGHT,
	ADDRTRACE_PROBLEM_OUT_OF_ORDER, /* a stream's samples go back in time */
	ADDRTRACE_PROBLEM_UNBALANCED, /* a stream's books do not add up */
	ADDRTRACE_PROBLEM_MISCOUNTED, /* they disagree with its samples or its LOST records */
	ADDRTRACE_PROBLEM_MORE, /* stands for all that come after the first 20 */
};

struct addrtrace_problem {
	__u32 code; /* enum addrtrace_problem_code */
	__s32 cpu; /* or -1 if it is not of one stream */
	const char *message;
};

enum addrtrace_order {
	ADDRTRACE_ORDER_TIME, /* CPUs merged; an attachment follows its sample, in one batch */
	ADDRTRACE_ORDER_CPU, /* each CPU's stream whole, one after another: faster */
};

/* Addresses that a pass does not look at. They are not decoded, and may be zero in its samples. */
enum addrtrace_omission {
	ADDRTRACE_OMIT_NOTHING,
	ADDRTRACE_OMIT_PADDR,
	ADDRTRACE_OMIT_ADDRESSES, /* paddr and vaddr */
};

/* How to read the records. Zero is the default for all but @size. */
struct addrtrace_pass {
	size_t size; /* of this struct */
	__u32 order; /* enum addrtrace_order, for addrtrace_trace_next() */
	__u32 omit; /* enum addrtrace_omission */
	/* Is called for each note before that is delivered, and never on two threads at once. */
	addrtrace_note_handler *note;
	void *context;
};

/* As in addrtrace_trace_start_pass(trace, ADDRTRACE_PASS(.order = ADDRTRACE_ORDER_CPU), NULL). */
#define ADDRTRACE_PASS(...) \
	(&(struct addrtrace_pass){ .size = sizeof(struct addrtrace_pass), __VA_ARGS__ })

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

struct addrtrace_trace;

/*
 * Opens one recorded file, or any number of files saved by cat from one session, in time order.
 * "-" is standard input. A pipe is first read to its end, into an unnamed file in $TMPDIR.
 */
int addrtrace_trace_open(struct addrtrace_trace **trace, const char *const *paths, size_t nr_paths,
			 struct addrtrace_error *error);
void addrtrace_trace_close(struct addrtrace_trace *trace);

const struct addrtrace_summary *addrtrace_trace_summary(const struct addrtrace_trace *trace);

/*
 * Gives the next sideband entry in time order, if it is no later than @until, or else NULL. The
 * entry lasts until the next call.
 */
const struct addrtrace_sideband *addrtrace_trace_next_sideband(struct addrtrace_trace *trace,
							       __u64 until);

/*
 * Loads all of it, in memory that grows with it, and returns the number of entries. This does not
 * move addrtrace_trace_next_sideband(), nor depend on it.
 */
size_t addrtrace_trace_sideband(struct addrtrace_trace *trace,
				const struct addrtrace_sideband **entries);

/* Goes back to the first record and the first sideband entry. */
void addrtrace_trace_rewind(struct addrtrace_trace *trace, enum addrtrace_order order);

/* Likewise, with more choices. Fails only if @pass asks for what this version does not know. */
int addrtrace_trace_start_pass(struct addrtrace_trace *trace, const struct addrtrace_pass *pass,
			       struct addrtrace_error *error);

/* Gives the next records, of every type, or returns false at the end. Damage is skipped. */
bool addrtrace_trace_next(struct addrtrace_trace *trace, struct addrtrace_batch *batch);

/*
 * Describes one thing found wrong so far, or returns NULL past the last: damage, a cut, or books
 * that disagree with the samples. A trace is sound if it has been read to the end and has none.
 */
const char *addrtrace_trace_problem(const struct addrtrace_trace *trace, size_t index);
/* The same, with a code. */
const struct addrtrace_problem *addrtrace_trace_problem_at(const struct addrtrace_trace *trace,
							   size_t index);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
