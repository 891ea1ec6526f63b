// SPDX-License-Identifier: GPL-2.0
/*
 * A libFuzzer target for everything that reads a trace. The input is a file, but for its last byte,
 * which picks a subcommand or a report, and says whether to repair the checksums first: without
 * that, no mutation would get past them.
 */
#include <getopt.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cli/commands.h"
#include "lib/file/codec.h"
#include "reports.h"

/* More than this from a small input is only zstd at work, and slow to print. */
#define MAX_PRINTED 20000

static const char *const commands[] = {
	"info",
	"info --json",
	"dump --sideband",
	"export --format csv",
	"export --format jsonl",
	"export --format raw",
	"export --format perf",
	"export --format perf -o perf.data",
	"export --format dramsim3",
	"export --format lackey",
	"heatmap --root root --color never",
	"heatmap --root root --color always",
	"heatmap --root root -o map.svg",
};

static void repair_checksums(__u8 *file, size_t size)
{
	struct chunk_header header;

	for (size_t at = sizeof(struct file_header); at + sizeof(header) <= size;) {
		memcpy(&header, file + at, sizeof(header));
		if (header.magic != CHUNK_MAGIC ||
		    header.stored_size > size - at - sizeof(header)) {
			at++;
			continue;
		}
		chunk_seal(&header, file + at + sizeof(header));
		memcpy(file + at, &header, sizeof(header));
		at += sizeof(header) + header.stored_size;
	}
}

/* Any bytes at all, taken as records, must survive the codec. */
static void check_round_trip(const __u8 *data, size_t size)
{
	static union addrtrace_record in[MAX_CHUNK_RECORDS], out[MAX_CHUNK_RECORDS];
	size_t count = MIN(size / sizeof(*in), MAX_CHUNK_RECORDS);
	static struct codec *encoder, *decoder;
	struct payload payload;

	if (!count)
		return;
	encoder = encoder ?: codec_new();
	decoder = decoder ?: codec_new();
	memcpy(in, data, count * sizeof(*in));
	codec_encode(encoder, in, count, &payload);
	if (!codec_decode(decoder, &(struct unpacked){ payload.data, payload.size, payload.size },
			  ADDRTRACE_OMIT_NOTHING, out, count) ||
	    memcmp(in, out, count * sizeof(*in)) != 0)
		abort();
}

static __u64 count_records(struct addrtrace_trace *trace, enum addrtrace_order order)
{
	struct addrtrace_batch batch;
	__u64 count = 0;

	addrtrace_trace_rewind(trace, order);
	while (addrtrace_trace_next(trace, &batch))
		count += batch.count;
	return count;
}

static void check_reader(struct addrtrace_trace *trace)
{
	const struct addrtrace_summary *summary = addrtrace_trace_summary(trace);
	__u64 count = count_records(trace, ADDRTRACE_ORDER_TIME);
	const struct addrtrace_sideband *entries;
	size_t nr_entries = addrtrace_trace_sideband(trace, &entries);

	if (count != count_records(trace, ADDRTRACE_ORDER_CPU) ||
	    nr_entries != summary->nr_sideband)
		abort();
	/* Nothing is dropped in silence. */
	if (count != summary->nr_records && !addrtrace_trace_problem(trace, 0))
		abort();
	for (size_t i = 1; i < nr_entries; i++) {
		if (entries[i].time < entries[i - 1].time)
			abort();
	}
}

/* Returns where the command keeps the value of -o, or NULL. */
static const char **output_of(const struct command *command)
{
	for (const struct cli_option *option = command->options[0]; option && option->name;
	     option++)
		if (option->letter == 'o')
			return option->target;
	return NULL;
}

static void run_command(const char *command, const char *input)
{
	g_autofree char *line = g_strjoin(" ", command, input, NULL);
	g_auto(GStrv) argv = g_strsplit(line, " ", -1);
	int argc = g_strv_length(argv), first;
	const char **output, *usual;

	current_command = command_named(argv[0]);
	output = output_of(current_command);
	usual = output ? *output : NULL;
	optind = 0;
	first = options_parse(current_command, argc, argv);
	current_command->run(argc - first, argv + first);
	/* Options outlast a run. */
	if (output)
		*output = usual;
}

/* A command exits if it refuses a trace, so the heat map gets only those that it can draw. */
static void run_choice(unsigned int choice, const char *input)
{
	if (choice >= G_N_ELEMENTS(commands))
		check_report(input, choice - G_N_ELEMENTS(commands));
	else if (!g_str_has_prefix(commands[choice], "heatmap") || has_weight(input))
		run_command(commands[choice], input);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autofree __u8 *file = g_memdup2(data, size);
	static char *input;
	struct addrtrace_trace *trace;
	bool worth_printing;
	FILE *stream;
	__u8 choice;

	if (!size)
		return 0;
	choice = data[--size];
	input = input ?: g_strdup_printf("/proc/self/fd/%d", memfd_create("fuzz", 0));
	check_round_trip(data, size);
	if (choice & 1)
		repair_checksums(file, size);
	stream = fopen(input, "w");
	if (!stream || fwrite(file, 1, size, stream) != size || fclose(stream))
		abort();
	if (addrtrace_trace_open(&trace, (const char *const *)&input, 1, NULL))
		return 0;
	check_reader(trace);
	worth_printing = addrtrace_trace_summary(trace)->nr_records < MAX_PRINTED;
	addrtrace_trace_close(trace);
	if (worth_printing)
		run_choice(choice / 2, input);
	return 0;
}
