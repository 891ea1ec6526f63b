// SPDX-License-Identifier: GPL-2.0
/*
 * Writes the trace that a script on stdin describes to stdout, so that a test knows every answer.
 * A line is a verb and KEY=VALUE settings, quoted as for a shell; see the tables below. "stream"
 * and "memory" come first. The clock advances by a microsecond with each record.
 *
 *	stream weight=100
 *	mmap from=0x1000 to=0x9000 name=[heap]
 *	sample count=8 address=0x1000 step=4096 op=store
 */
#include <err.h>
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/enums.h"
#include <addrtrace/writer.h>

#define START_TIME 1000000000ULL
#define TICK	   1000
#define MAX_CPUS   64
#define MAX_BANKS  16

static const char *const defaults =
	"cpu=0 node=0 weight=100 unit=events event=mem backend=pebs fields=0x1fff pid=100 "
	"parent=100 name=//anon prot=rw offset=0 id= count=1 threads=1 step=0 spread=1 ip=0 "
	"code=1 op=load level=unknown size=8 flags=0 halted=0 duration=0 realtime=0 compress=1";

static GHashTable *settings;
static struct addrtrace_error error;
static struct addrtrace_writer *writer;
static struct addrtrace_encoder *encoder;
static __u64 now = START_TIME;
static bool compress = true;

static struct addrtrace_machine machine = { "host", "kernel", "cpu", "scripted", "scripted" };
static struct addrtrace_memory banks[MAX_BANKS];
static __s32 nodes[MAX_CPUS];
static struct {
	struct addrtrace_start start;
	struct addrtrace_state state;
	struct addrtrace_books books;
	__u64 over_budget_since; /* or 0 */
} streams[MAX_CPUS];

static const char *text(const char *key)
{
	const char *value = g_hash_table_lookup(settings, key);

	if (!value)
		errx(EXIT_FAILURE, "%s= is missing", key);
	return value;
}

static __u64 number(const char *key)
{
	return strtoull(text(key), NULL, 0);
}

static __u64 number_or(const char *key, __u64 otherwise)
{
	return g_hash_table_contains(settings, key) ? number(key) : otherwise;
}

static unsigned int choice(const char *key, namer *names)
{
	for (unsigned int i = 0; names(i); i++)
		if (!strcmp(names(i), text(key)))
			return i;
	errx(EXIT_FAILURE, "no such %s: %s", key, text(key));
}

static void must(int result)
{
	if (result)
		errx(EXIT_FAILURE, "%s", error.message);
}

static void emit(__u32 cpu, union addrtrace_record record)
{
	must(addrtrace_encoder_add(encoder, cpu, &record, 1, &error));
}

static void begin(void)
{
	if (writer)
		return;
	machine.cpu_nodes = nodes;
	machine.memory = banks;
	machine.clocks.raw = START_TIME;
	must(addrtrace_writer_open(&writer, STDOUT_FILENO, "stdout", &machine, compress, &error));
	encoder = addrtrace_encoder_new(writer);
	for (__u32 cpu = 0; cpu < machine.nr_cpus; cpu++)
		emit(cpu, (union addrtrace_record){ .start = streams[cpu].start });
}

static void do_stream(void)
{
	__u32 cpu = machine.nr_cpus++ % MAX_CPUS;

	nodes[cpu] = (__s32)number("node");
	machine.clocks.realtime = number("realtime");
	compress = number("compress");
	streams[cpu].state.type = ADDRTRACE_RECORD_STATE;
	streams[cpu].start = (struct addrtrace_start){
		.type = ADDRTRACE_RECORD_START,
		.version = ADDRTRACE_ABI_VERSION,
		.record_size = ADDRTRACE_RECORD_SIZE,
		.backend = choice("backend", addrtrace_backend_name),
		.magic = ADDRTRACE_MAGIC,
		.time = START_TIME,
		.cpu = cpu,
		.period = number("weight"),
		.weight = number("weight"),
		.fields = number("fields"),
		.flags = number("fields") & ADDRTRACE_FIELD_PADDR ? ADDRTRACE_FLAG_PHYS : 0,
		.event = choice("event", addrtrace_event_name),
		.target = ADDRTRACE_TARGET_ALL,
		.unit = choice("unit", addrtrace_unit_name),
	};
}

static void do_memory(void)
{
	banks[machine.nr_memory++ % MAX_BANKS] =
		(struct addrtrace_memory){ number("from"), number("to"), number("node") };
}

static void add_named(struct addrtrace_sideband entry, const char *escaped)
{
	g_autofree char *name = g_strcompress(escaped);

	entry.time = now += TICK;
	entry.pid = number("pid");
	entry.tid = number_or("tid", entry.pid);
	entry.name = name;
	must(addrtrace_writer_add_sideband(writer, &entry, &error));
}

static void add_sideband(struct addrtrace_sideband entry)
{
	add_named(entry, text("name"));
}

static void do_exec(void)
{
	add_sideband((struct addrtrace_sideband){ .type = ADDRTRACE_SIDEBAND_EXEC });
}

static void do_comm(void)
{
	add_sideband((struct addrtrace_sideband){ .type = ADDRTRACE_SIDEBAND_COMM });
}

static void do_exit(void)
{
	add_sideband((struct addrtrace_sideband){ .type = ADDRTRACE_SIDEBAND_EXIT });
}

static void do_fork(void)
{
	add_sideband((struct addrtrace_sideband){ .type = ADDRTRACE_SIDEBAND_FORK,
						  .parent_pid = number("parent"),
						  .parent_tid = number("parent") });
}

static void do_forget(void)
{
	add_sideband((struct addrtrace_sideband){ .type = ADDRTRACE_SIDEBAND_LOST,
						  .length = number("count") });
}

static void add_mapping(enum addrtrace_sideband_type type)
{
	struct addrtrace_sideband entry = {
		.type = type,
		.start = number("from"),
		.length = number("to") - number("from"),
		.offset = number("offset"),
		.flags = strchr(text("prot"), 's') ? MAP_SHARED : MAP_PRIVATE,
		.file = { number_or("inode", 0), number_or("device", 0),
			  number_or("generation", 0) },
		.prot = (strchr(text("prot"), 'r') ? PROT_READ : 0) |
			(strchr(text("prot"), 'w') ? PROT_WRITE : 0) |
			(strchr(text("prot"), 'x') ? PROT_EXEC : 0),
	};

	for (const char *id = text("id");
	     id[0] && id[1] && entry.build_id_size < ADDRTRACE_BUILD_ID_SIZE; id += 2)
		entry.build_id[entry.build_id_size++] = g_ascii_xdigit_value(id[0]) << 4 |
							g_ascii_xdigit_value(id[1]);
	add_sideband(entry);
}

static void do_mmap(void)
{
	add_mapping(ADDRTRACE_SIDEBAND_MMAP);
}

static void do_kernel(void)
{
	add_mapping(ADDRTRACE_SIDEBAND_KERNEL);
}

static void do_kernel_symbol(void)
{
	add_mapping(ADDRTRACE_SIDEBAND_KERNEL_SYMBOL);
}

static void do_jit(void)
{
	add_mapping(ADDRTRACE_SIDEBAND_JIT_SYMBOL);
}

static void add_range(enum addrtrace_sideband_type type)
{
	add_sideband((struct addrtrace_sideband){ .type = type,
						  .start = number("from"),
						  .length = number("to") - number("from"),
						  .flags = number("flags") });
}

static void do_unmap(void)
{
	add_range(ADDRTRACE_SIDEBAND_UNMAP);
}

static void do_remap(void)
{
	add_range(ADDRTRACE_SIDEBAND_REMAP);
}

static void do_remapped(void)
{
	add_range(ADDRTRACE_SIDEBAND_REMAPPED);
}

/* As in: site site=1 frames="0x401234 0x401300" blocks=8 bytes=512 [label=pool] */
static void do_site(void)
{
	struct addrtrace_sideband entry = { .type = ADDRTRACE_SIDEBAND_SITE,
					    .offset = number("site") };

	add_named(entry, text("frames"));
	entry.type = ADDRTRACE_SIDEBAND_SITE_LABEL;
	if (g_hash_table_contains(settings, "label"))
		add_named(entry, text("label"));
	entry.type = ADDRTRACE_SIDEBAND_SITE_TOTALS;
	entry.start = number_or("blocks", 1);
	entry.length = number_or("bytes", 0);
	add_named(entry, "");
}

static void do_heap(void)
{
	add_named((struct addrtrace_sideband){ .type = ADDRTRACE_SIDEBAND_HEAP,
					       .start = number_or("logged", 0),
					       .length = number_or("lost", 0) },
		  g_hash_table_lookup(settings, "refusal") ?: "");
}

/* With site=, a sample is in a block of bytes=. One begins at from=, and at every stride= after. */
static void attach_block(__u32 cpu, const struct addrtrace_sample *sample)
{
	struct addrtrace_block block = { ADDRTRACE_RECORD_BLOCK, .time = sample->time };
	union addrtrace_record record;

	block.site = number("site");
	if (block.site) {
		__u64 from = number_or("from", number("address"));

		block.start = sample->vaddr - (sample->vaddr - from) % number_or("stride", -1);
		block.size = number("bytes");
	}
	memcpy(&record, &block, sizeof(block));
	emit(cpu, record);
}

static struct addrtrace_sample first_sample(void)
{
	return (struct addrtrace_sample){
		.type = ADDRTRACE_RECORD_SAMPLE,
		.level = choice("level", addrtrace_level_name),
		.size = number("size"),
		.flags = choice("op", addrtrace_op_name) | number("flags") |
			 (number_or("paddr", 0) ? ADDRTRACE_SAMPLE_HAS_PADDR : 0) |
			 (number_or("latency", 0) ? ADDRTRACE_SAMPLE_HAS_LATENCY : 0),
		.latency = number_or("latency", 0),
		.ip = number("ip"),
		.vaddr = number("address"),
		.paddr = number_or("paddr", 0),
		.pid = number("pid"),
		.tid = number_or("tid", number("pid")),
	};
}

/*
 * Sample i is at address + i * step, plus a random number of words below spread, from a random
 * instruction below code. Threads take turns, each on the next CPU.
 */
static void do_sample(void)
{
	const struct addrtrace_sample first = first_sample();
	__u64 count = number("count"), threads = number("threads"), first_cpu = number("cpu");
	__u64 step = number("step"), spread = number("spread"), code = number("code");
	bool in_block = g_hash_table_contains(settings, "site");
	static __u64 random = 1;

	for (__u64 i = 0; i < count; i++) {
		union addrtrace_record record = { .sample = first };
		__u32 cpu = (first_cpu + i % threads) % machine.nr_cpus;

		random = random * 6364136223846793005 + 1442695040888963407;
		record.sample.time = now += TICK;
		record.sample.tid += i % threads;
		record.sample.vaddr += i * step + ((random >> 24) % spread & -sizeof(long));
		record.sample.ip += (random >> 48) % code;
		streams[cpu].books.written++;
		emit(cpu, record);
		if (in_block)
			attach_block(cpu, &record.sample);
	}
}

static void do_lost(void)
{
	__u32 cpu = number("cpu") % machine.nr_cpus;
	struct addrtrace_lost lost = { .type = ADDRTRACE_RECORD_LOST, .time = now };

	lost.count = number("count");
	lost.causes = number_or("causes", lost.count ? ADDRTRACE_LOST_RING_FULL :
						       ADDRTRACE_LOST_HARDWARE_FULL);
	lost.until = now += number("duration");
	streams[cpu].books.lost += lost.count;
	emit(cpu, (union addrtrace_record){ .lost = lost });
}

static void book_thinned_time(__u32 cpu)
{
	if (!streams[cpu].over_budget_since)
		return;
	streams[cpu].state.throttled_ns += now - streams[cpu].over_budget_since;
	streams[cpu].over_budget_since = now;
}

static void do_weight(void)
{
	__u32 cpu = number("cpu") % machine.nr_cpus;
	struct addrtrace_weight weight = { .type = ADDRTRACE_RECORD_WEIGHT,
					   .causes = number_or("causes", 0),
					   .time = now,
					   .weight = number("weight"),
					   .detail_weight = number_or("detail", 0) };

	book_thinned_time(cpu);
	streams[cpu].over_budget_since = weight.causes & ADDRTRACE_WEIGHT_BUDGET ? now : 0;
	emit(cpu, (union addrtrace_record){ .weight = weight });
}

static void emit_state(__u32 cpu, __u8 halted)
{
	book_thinned_time(cpu);
	streams[cpu].state.time = now;
	streams[cpu].state.halted = halted;
	emit(cpu, (union addrtrace_record){ .state = streams[cpu].state });
}

static void do_halt(void)
{
	__u32 cpu = number("cpu") % machine.nr_cpus;

	emit_state(cpu, number("halted"));
	now += number("duration");
	if (number("halted") == ADDRTRACE_HALTED_THROTTLED)
		streams[cpu].state.throttled_ns += number("duration");
	else
		streams[cpu].state.stopped_ns += number("duration");
	emit_state(cpu, 0);
}

static void finish(void)
{
	begin();
	for (__u32 cpu = 0; cpu < machine.nr_cpus; cpu++) {
		struct addrtrace_totals totals = { ADDRTRACE_RECORD_TOTALS };

		streams[cpu].state.end = ADDRTRACE_END_STOPPED;
		emit_state(cpu, ADDRTRACE_HALTED_ENDED);
		totals.books = streams[cpu].books;
		totals.books.taken = totals.books.written + totals.books.lost;
		emit(cpu, (union addrtrace_record){ .totals = totals });
	}
	must(addrtrace_encoder_flush(encoder, &error));
	addrtrace_encoder_free(encoder);
	must(addrtrace_writer_close(writer, &(struct addrtrace_clocks){ .raw = now }, &error));
}

static const struct {
	const char *name;
	void (*run)(void);
	bool in_header;
} verbs[] = {
	{ "stream", do_stream, true }, { "memory", do_memory, true },
	{ "exec", do_exec },	       { "comm", do_comm },
	{ "fork", do_fork },	       { "exit", do_exit },
	{ "mmap", do_mmap },	       { "forget", do_forget },
	{ "sample", do_sample },       { "lost", do_lost },
	{ "halt", do_halt },	       { "weigh", do_weight },
	{ "unmap", do_unmap },	       { "remap", do_remap },
	{ "remapped", do_remapped },   { "site", do_site },
	{ "heap", do_heap },	       { "kernel", do_kernel },
	{ "ksym", do_kernel_symbol },  { "jit", do_jit },
};

static void run_line(const char *line)
{
	g_autofree char *whole = g_strjoin(" ", defaults, line, NULL);
	g_auto(GStrv) words = NULL;
	const char *verb = NULL;

	if (!g_shell_parse_argv(whole, NULL, &words, NULL))
		errx(EXIT_FAILURE, "bad quoting: %s", line);
	g_hash_table_remove_all(settings);
	for (char **word = words; *word; word++) {
		char *value = *word;
		char *key = strsep(&value, "=");

		if (value)
			g_hash_table_insert(settings, key, value);
		else
			verb = key;
	}
	for (size_t i = 0; verb && i < G_N_ELEMENTS(verbs); i++) {
		if (strcmp(verb, verbs[i].name))
			continue;
		if (!verbs[i].in_header)
			begin();
		verbs[i].run();
		return;
	}
	if (verb)
		errx(EXIT_FAILURE, "no such verb: %s", verb);
}

int main(void)
{
	g_autofree char *line = NULL;
	size_t size = 0;

	settings = g_hash_table_new(g_str_hash, g_str_equal);
	while (getline(&line, &size, stdin) > 0)
		run_line(line);
	finish();
	return EXIT_SUCCESS;
}
