// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: keep TRACE [STORE-SIZE [COMMAND]]
 *
 * Records a scripted trace again, to stdout, and keeps its names as "addrtrace record --kernel"
 * would: from the real files and processes that it speaks of. COMMAND runs in bash before the end.
 */
#include <err.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include <addrtrace/host.h>

#include "base/store.h"
#include "record/keeper.h"
#include "record/kernel.h"
#include "record/store.h"

static struct addrtrace_error error;

static void must(int result)
{
	if (result)
		errx(EXIT_FAILURE, "%s", error.message);
}

static void keep_rights(void)
{
}

static void copy_trace(struct addrtrace_trace *trace, struct addrtrace_writer *writer,
		       struct keeper *keeper)
{
	struct addrtrace_encoder *encoder = addrtrace_encoder_new(writer);
	const struct addrtrace_sideband *entry;
	struct addrtrace_batch batch;

	while ((entry = addrtrace_trace_next_sideband(trace, G_MAXUINT64))) {
		must(addrtrace_writer_add_sideband(writer, entry, &error));
		keeper_note(keeper, entry);
	}
	addrtrace_trace_rewind(trace, ADDRTRACE_ORDER_CPU);
	while (addrtrace_trace_next(trace, &batch)) {
		for (size_t i = 0; i < batch.count; i++)
			must(addrtrace_encoder_add(encoder, batch.cpus[i], &batch.records[i], 1,
						   &error));
	}
	must(addrtrace_encoder_flush(encoder, &error));
	addrtrace_encoder_free(encoder);
}

static void run(char *command)
{
	int status;

	if (!g_spawn_sync(NULL, (char *[]){ "bash", "-c", command, NULL }, NULL,
			  G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL, NULL, NULL,
			  &status, NULL) ||
	    status)
		errx(EXIT_FAILURE, "failed: %s", command);
}

static void tell(const struct addrtrace_error *problem)
{
	if (problem->code)
		warnx("%s", problem->message);
}

int main(int argc, char **argv)
{
	struct keeper_setup setup = { store_directory(NULL),
				      argc > 2 ? strtoull(argv[2], NULL, 0) : DEFAULT_STORE_SIZE,
				      { keep_rights, keep_rights } };
	struct addrtrace_machine *host =
		addrtrace_machine_new(&(struct addrtrace_config){ .flags = ADDRTRACE_FLAG_KERNEL });
	const struct addrtrace_summary *summary;
	struct addrtrace_machine machine;
	struct keeper_problems problems;
	struct addrtrace_writer *writer;
	struct addrtrace_trace *trace;
	struct kernel_names *kernel;
	struct keeper *keeper;

	must(addrtrace_trace_open(&trace, (const char **)argv + 1, MIN(argc - 1, 1), &error));
	summary = addrtrace_trace_summary(trace);
	machine = *summary->machine;
	machine.kernel_text = host->kernel_text;
	must(addrtrace_writer_open(&writer, STDOUT_FILENO, "stdout", &machine, true, &error));
	kernel = kernel_names_new(writer, machine.kernel_text, summary->start_time);
	must(keeper_start(&keeper, &setup, writer, &error));
	copy_trace(trace, writer, keeper);
	if (argc > 3)
		run(argv[3]);
	keeper_end_trace(keeper);
	must(kernel_names_finish(kernel, &error));
	must(addrtrace_writer_close(writer, &summary->end_clocks, &error));
	poll(&(struct pollfd){ keeper_fd(keeper), POLLIN }, 1, -1);
	keeper_finish(keeper, &problems);
	tell(&problems.jit);
	tell(&problems.store);
	return EXIT_SUCCESS;
}
