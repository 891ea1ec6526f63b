// SPDX-License-Identifier: GPL-2.0
/*
 * Makes up a trace, the same for the same options, for tests and benchmarks. Its instruction
 * addresses lie in this program's own functions, so they have symbols.
 */
#include <fcntl.h>
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "synth/models.h"
#include <addrtrace/writer.h>

#define START_TIME 1000000000000ULL
#define PID	   4242

static gint64 nr_samples = 1000;
static int nr_cpus = 2, seed = 1, span = ADDRTRACE_MAX_BATCH, nr_tasks;
static char *model_name = "program", *output, *cat_prefix, *comm = "synth";
static gboolean plain, with_raw, with_loss, timed;
static struct addrtrace_encoder *encoder;
static double encoding_seconds;

static G_GNUC_NORETURN void fail(const char *message)
{
	fprintf(stderr, "synth: %s\n", message);
	exit(EXIT_FAILURE);
}

static double cpu_seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec + now.tv_nsec / 1e9;
}

static void emit(int cpu, const union addrtrace_record *records, size_t count)
{
	double began = cpu_seconds();
	struct addrtrace_error error;

	if (encoder && addrtrace_encoder_add(encoder, cpu, records, count, &error))
		fail(error.message);
	encoding_seconds += cpu_seconds() - began;
	if (cat_prefix) {
		g_autofree char *path = g_strdup_printf("%s%d", cat_prefix, cpu);
		FILE *file = fopen(path, records->type == ADDRTRACE_RECORD_START ? "w" : "a");

		if (!file || fwrite(records, sizeof(*records), count, file) != count ||
		    fclose(file))
			fail("cannot write a stream");
	}
}

static void emit_start(const struct model *model, int cpu)
{
	union addrtrace_record record = { .start = *model->start };

	record.start.type = ADDRTRACE_RECORD_START;
	record.start.version = ADDRTRACE_ABI_VERSION;
	record.start.record_size = ADDRTRACE_RECORD_SIZE;
	record.start.magic = ADDRTRACE_MAGIC;
	record.start.time = START_TIME + seed;
	record.start.cpu = cpu;
	record.start.target = ADDRTRACE_TARGET_COMMAND;
	record.start.max_overhead = ADDRTRACE_DEFAULT_OVERHEAD;
	record.start.flags |= with_raw ? ADDRTRACE_FLAG_RAW : 0;
	emit(cpu, &record, 1);
}

/* Ten samples lost, then as long throttled. */
static size_t add_loss(struct cpu *cpu, union addrtrace_record *records)
{
	__u64 time = cpu->time, gap = 100000;

	cpu->books.lost += 10;
	records[0].lost = (struct addrtrace_lost){ ADDRTRACE_RECORD_LOST, ADDRTRACE_LOST_RING_FULL,
						   .time = time, time + gap, 10 };
	records[1].state = (struct addrtrace_state){ ADDRTRACE_RECORD_STATE,
						     ADDRTRACE_HALTED_THROTTLED, .time = time + gap,
						     cpu->throttled_ns };
	cpu->throttled_ns += gap;
	cpu->time += 2 * gap;
	records[2].state = (struct addrtrace_state){ ADDRTRACE_RECORD_STATE, .time = cpu->time,
						     cpu->throttled_ns };
	return 3;
}

static void emit_span(const struct model *model, struct cpu *cpu, int number, size_t samples,
		      union addrtrace_record *records)
{
	size_t count = 0;

	for (size_t i = 0; i < samples; i++) {
		struct addrtrace_sample *sample = &records[count++].sample;

		*sample = (struct addrtrace_sample){ ADDRTRACE_RECORD_SAMPLE, .pid = PID,
						     .tid = PID + number };
		cpu->time += model->sample(cpu, sample);
		sample->time = cpu->time;
		if (with_raw)
			records[count++].raw = (struct addrtrace_raw){
				ADDRTRACE_RECORD_RAW,
				.time = cpu->time,
				{ 1, sample->level, sample->latency, 3 * cpu->time }
			};
	}
	cpu->books.written += samples;
	if (with_loss)
		count += add_loss(cpu, records + count);
	emit(number, records, count);
}

static void emit_end(struct cpu *cpu, int number, __u64 time)
{
	struct addrtrace_books books = cpu->books;
	union addrtrace_record records[2];

	books.filtered = books.written / 2;
	books.invalid = books.written / 100;
	books.taken = books.written + books.filtered + books.invalid + books.lost;
	records[0].state = (struct addrtrace_state){ ADDRTRACE_RECORD_STATE, ADDRTRACE_HALTED_ENDED,
						     ADDRTRACE_END_STOPPED, .time = time,
						     cpu->throttled_ns };
	records[1].totals = (struct addrtrace_totals){ ADDRTRACE_RECORD_TOTALS, .books = books };
	emit(number, records, G_N_ELEMENTS(records));
}

/* Returns the time of the end. */
static __u64 emit_streams(const struct model *model)
{
	g_autofree union addrtrace_record *records = g_new(union addrtrace_record, 2 * span + 3);
	g_autofree struct cpu *cpus = g_new0(struct cpu, nr_cpus);
	__u64 end = 0;

	for (int i = 0; i < nr_cpus; i++) {
		cpus[i].time = START_TIME + seed;
		cpus[i].random = (__u64)seed << 32 | i;
		emit_start(model, i);
	}
	for (__u64 done = 0; done <= (__u64)nr_samples / nr_cpus; done += span) {
		for (int i = 0; i < nr_cpus; i++) {
			__u64 share = nr_samples / nr_cpus + (i < nr_samples % nr_cpus);

			if (share > done)
				emit_span(model, &cpus[i], i, MIN(share - done, (__u64)span),
					  records);
			end = MAX(end, cpus[i].time);
		}
	}
	for (int i = 0; i < nr_cpus; i++)
		emit_end(&cpus[i], i, end);
	return end;
}

static void add(struct addrtrace_writer *writer, struct addrtrace_sideband entry)
{
	struct addrtrace_error error;

	entry.time = entry.time ?: START_TIME;
	entry.pid = entry.pid ?: PID;
	entry.tid = entry.tid ?: entry.pid;
	if (addrtrace_writer_add_sideband(writer, &entry, &error))
		fail(error.message);
}

static void add_mapping(struct addrtrace_writer *writer, __u64 start, __u64 length, int prot,
			const char *name)
{
	add(writer, (struct addrtrace_sideband){ .type = ADDRTRACE_SIDEBAND_MMAP,
						 .start = start,
						 .length = length,
						 .prot = PROT_READ | prot,
						 .flags = MAP_PRIVATE,
						 .name = name });
}

static void add_sideband(struct addrtrace_writer *writer)
{
	struct addrtrace_sideband child = { .type = ADDRTRACE_SIDEBAND_FORK,
					    .parent_pid = PID,
					    .parent_tid = PID };
	g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);

	add(writer, (struct addrtrace_sideband){ .type = ADDRTRACE_SIDEBAND_EXEC, .name = comm });
	add_mapping(writer, TEXT, TEXT_SIZE, PROT_EXEC, self);
	add_mapping(writer, HEAP, HEAP_SIZE, PROT_WRITE, "//anon");
	add_mapping(writer, STACK, STACK_SIZE, PROT_WRITE, "[stack]");
	for (child.tid = PID + 1; child.tid < (__u32)(PID + nr_cpus); child.tid++)
		add(writer, child);
	/* Out of order within every thousand, as when they come from several CPUs' rings. */
	for (int i = 0; i < nr_tasks; i++) {
		child.time = START_TIME + 1000ULL * (i / 1000 * 1000 + 1000 - i % 1000);
		child.pid = PID + nr_cpus + i;
		child.tid = child.pid;
		add(writer, child);
	}
}

static void record(const struct model *model)
{
	static const struct addrtrace_memory memory[] = { { 0, NODE_SIZE, 0 },
							  { NODE_SIZE, 2 * NODE_SIZE, 1 } };
	g_autofree __s32 *nodes = g_new0(__s32, nr_cpus);
	struct addrtrace_machine machine = {
		.host = "synthetic",
		.kernel = "none",
		.cpu_model = "No processor: these samples are made up",
		.recorder = "synth",
		.command = comm,
		.clocks = { START_TIME, START_TIME, 1700000000 * 1000000000ULL },
		.buffer_size = ADDRTRACE_DEFAULT_BUFFER,
		.cpu_nodes = nodes,
		.nr_cpus = nr_cpus,
		.memory = memory,
		.nr_memory = G_N_ELEMENTS(memory),
	};
	int fd = strcmp(output, "-") ? creat(output, 0600) : STDOUT_FILENO;
	struct addrtrace_clocks end = machine.clocks;
	struct addrtrace_error error;
	struct addrtrace_writer *writer;

	if (addrtrace_writer_open(&writer, fd, output, &machine, !plain, &error))
		fail(error.message);
	add_sideband(writer);
	if (addrtrace_writer_flush(writer, &error))
		fail(error.message);
	encoder = addrtrace_encoder_new(writer);
	end.raw = emit_streams(model);
	end.monotonic = end.raw;
	end.realtime += end.raw - START_TIME;
	if (addrtrace_encoder_flush(encoder, &error) ||
	    addrtrace_writer_close(writer, &end, &error))
		fail(error.message);
	addrtrace_encoder_free(encoder);
	if (timed)
		printf("%.1f million samples/s\n", nr_samples / encoding_seconds / 1e6);
}

static const GOptionEntry options[] = {
	{ "output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "Write a recorded file", "FILE" },
	{ "cat", 0, 0, G_OPTION_ARG_FILENAME, &cat_prefix, "Write PREFIX0... as cat would",
	  "PREFIX" },
	{ "samples", 'n', 0, G_OPTION_ARG_INT64, &nr_samples, "In all (1000)", "N" },
	{ "cpus", 0, 0, G_OPTION_ARG_INT, &nr_cpus, "With a thread on each (2)", "N" },
	{ "model", 0, 0, G_OPTION_ARG_STRING, &model_name, "pebs, ibs, program or server (program)",
	  "M" },
	{ "seed", 0, 0, G_OPTION_ARG_INT, &seed, "Also makes it another session (1)", "N" },
	{ "span", 0, 0, G_OPTION_ARG_INT, &span, "Samples that a CPU gives at a time (8192)", "N" },
	{ "tasks", 0, 0, G_OPTION_ARG_INT, &nr_tasks, "Further processes in the sideband", "N" },
	{ "comm", 0, 0, G_OPTION_ARG_FILENAME, &comm, "The process's name", "NAME" },
	{ "raw", 0, 0, G_OPTION_ARG_NONE, &with_raw, "A RAW record after each sample" },
	{ "loss", 0, 0, G_OPTION_ARG_NONE, &with_loss, "Loss and throttling after each span" },
	{ "no-compress", 0, 0, G_OPTION_ARG_NONE, &plain, "As for addrtrace record" },
	{ "rate", 0, 0, G_OPTION_ARG_NONE, &timed, "Print the writer's rate, by CPU time" },
	{},
};

int main(int argc, char **argv)
{
	g_autoptr(GOptionContext) context = g_option_context_new(NULL);
	g_autoptr(GError) error = NULL;
	const struct model *model;

	g_option_context_add_main_entries(context, options, NULL);
	if (!g_option_context_parse(context, &argc, &argv, &error))
		fail(error->message);
	if (argc > 1 || (!output && !cat_prefix) || nr_cpus < 1 || span < 1 || nr_samples < 0)
		fail("see --help");
	model = model_named(model_name);
	if (!model)
		fail("no such model");
	if (output)
		record(model);
	else
		emit_streams(model);
	return EXIT_SUCCESS;
}
