// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include <addrtrace/archive.h>

#include "analysis/driver.h"
#include "base/words.h"
#include "cli/analysis/results.h"
#include "cli/analysis/traces.h"
#include "cli/commands.h"
#include "names/contents.h"

static const char *output;
static bool quiet;

static size_t size_of(const struct content *content)
{
	return content->file ? g_mapped_file_get_length(content->file->memory) : 0;
}

static void write_archive(struct input *input, const GArray *contents)
{
	struct addrtrace_embedded *files = g_new(struct addrtrace_embedded, contents->len);
	const void **data = g_new0(const void *, contents->len);
	struct sink *sink = results_open(output);
	struct addrtrace_error error;

	for (guint i = 0; i < contents->len; i++) {
		const struct content *content = &g_array_index(contents, struct content, i);

		files[i] = (struct addrtrace_embedded){ content->name, size_of(content) };
		if (content->file)
			data[i] = g_mapped_file_get_contents(content->file->memory);
	}
	if (addrtrace_trace_write_archive(input->trace, sink->fd,
					  strcmp(output, "-") ? output : "standard output", files,
					  data, contents->len, &error))
		die_error(&error);
	results_close(sink, output);
	g_free(data);
	g_free(files);
}

static void disclose(const struct input *input, const GArray *contents)
{
	for (guint i = 0; i < contents->len; i++) {
		const struct content *content = &g_array_index(contents, struct content, i);

		if (content->file)
			cli_warn("%10s  %s%s", size_words(size_of(content)).text,
				 content->is_debug_file ? "a debugging file of " : "",
				 content->path);
	}
	cli_warn(
		"the archive discloses any files above in full: code, constants, symbols, types and the paths of sources. Its trace has the host's name, the command line, the names of threads, mapped files and generated code, and addresses%s",
		input->summary->machine && input->summary->machine->kernel_text ?
			", among them the kernel's, which are secret until that machine restarts" :
			"");
}

static void make_archive(struct input *input, struct names *names)
{
	g_autoptr(GArray) contents = contents_of(names, input->trace);
	const char *split;

	write_archive(input, contents);
	if (!quiet)
		disclose(input, contents);
	split = contents_split_binary(names);
	if (split)
		cli_warn(
			"%s has its types and inlined calls in .dwo files, which an archive does not hold; build without -gsplit-dwarf to pass those on",
			split);
}

static int run_archive(int argc, char **argv)
{
	struct addrtrace_error error;
	struct driver driver;
	struct input input;

	if (!output)
		die_usage("say where to write the archive: -o FILE");
	if (!strcmp(output, "-") && isatty(STDOUT_FILENO))
		die_usage("an archive is binary: give -o FILE, or redirect it");
	results_protect_traces(output, argc, argv);
	open_input(&input, argc, argv);
	if (!input.summary->version)
		die("files that cat saved name no binaries: use 'addrtrace record'");
	open_driver(&driver, &input, true);
	driver.names = names_new(input.summary, driver.options.root, NAMES_MAPPINGS);
	if (names_read(driver.names, input.trace, &error))
		die_error(&error);
	make_archive(&input, driver.names);
	close_driver(&driver);
	/* Nothing was filtered, so there is no silence to explain. */
	input.any_sample = true;
	return close_input(&input);
}

static const struct cli_option options[] = {
	{ "output", 'o', "FILE", parse_text, &output, "Where to write; - is standard output" },
	{ "quiet", 'q', NULL, parse_flag, &quiet, "Do not list what the archive holds" },
	{},
};

const struct command archive_command = {
	.name = "archive",
	.operands = "[FILE]",
	.summary = "Make a trace that gives the same names on another machine",
	.details =
		"Adds to a trace the programs and libraries that its samples and allocation sites are in, with their debugging files. Every command that reads a trace reads an archive.\n"
		"Whoever gets it has those files in full: code, constants, symbols, types and the paths of sources. The trace itself has the host's name, the command line, the names of threads, mapped files and generated code, and addresses. It has no source text, and nothing of what the traced memory held.",
	.example = "addrtrace archive addrtrace.data -o for-review.data",
	.options = { options, root_options },
	.run = run_archive,
};
