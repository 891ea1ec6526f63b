// SPDX-License-Identifier: GPL-2.0
/*
 * How a recording ends when its surroundings are at fault. The real recorder runs in a child
 * process, linked with the stand-ins below in place of the library's calls to the module.
 */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

#include <addrtrace/session.h>
#include <addrtrace/trace.h>

#include "base/clocks.h"
#include "base/sysfs.h"
#include "cli/commands.h"
#include "cli/descriptors.h"

#include "../support/mock-session.h"

#define PATIENCE_MS	 20000
#define SAMPLES_PER_READ 2000
#define READ_INTERVAL_US 20000

/* What happens, in the recorder's process, as its session starts. Returns 0 or -errno. */
static int (*at_start)(void);

int addrtrace_session_open(struct addrtrace_session **session, unsigned int flags G_GNUC_UNUSED,
			   struct addrtrace_error *error G_GNUC_UNUSED)
{
	*session = NULL;
	return open("/dev/null", O_RDONLY | O_CLOEXEC) < 0 ? -errno : 0;
}

int addrtrace_session_start(struct addrtrace_session *session G_GNUC_UNUSED,
			    const struct addrtrace_config *config, struct addrtrace_error *error)
{
	int err;

	status = (struct addrtrace_status){ ADDRTRACE_SESSION_RUNNING, .config = *config };
	status.config.cpus[0] = 1;
	err = at_start ? at_start() : 0;
	return err ? addrtrace_fail(error, -err, "refused: %m") : 0;
}

int addrtrace_session_resume(struct addrtrace_session *session G_GNUC_UNUSED,
			     struct addrtrace_error *error G_GNUC_UNUSED)
{
	return -EOPNOTSUPP;
}

int addrtrace_streams_open(struct addrtrace_streams **streams, const __u64 *cpus G_GNUC_UNUSED,
			   struct addrtrace_error *error G_GNUC_UNUSED)
{
	*streams = NULL;
	return 0;
}

void addrtrace_streams_close(struct addrtrace_streams *streams G_GNUC_UNUSED)
{
}

/* One CPU, with addresses that do not compress, so that a pipe soon fills. */
int addrtrace_streams_read(struct addrtrace_streams *streams G_GNUC_UNUSED,
			   int timeout_ms G_GNUC_UNUSED, addrtrace_consumer *consume, void *context,
			   struct addrtrace_error *error G_GNUC_UNUSED)
{
	static union addrtrace_record records[1 + SAMPLES_PER_READ + 2];
	static __u64 taken;
	union addrtrace_record *next = records;
	bool last = stopped;

	g_usleep(READ_INTERVAL_US);
	if (!taken)
		next++->start = (struct addrtrace_start){ ADDRTRACE_RECORD_START,
							  ADDRTRACE_ABI_VERSION,
							  ADDRTRACE_RECORD_SIZE,
							  ADDRTRACE_BACKEND_IBS, ADDRTRACE_MAGIC };
	for (int i = 0; i < SAMPLES_PER_READ; i++)
		next++->sample = (struct addrtrace_sample){ ADDRTRACE_RECORD_SAMPLE,
							    .time = ++taken,
							    .vaddr = g_random_int() };
	if (last) {
		next++->state = (struct addrtrace_state){ ADDRTRACE_RECORD_STATE,
							  ADDRTRACE_HALTED_ENDED,
							  ADDRTRACE_END_STOPPED, .time = taken };
		next++->totals = (struct addrtrace_totals){ ADDRTRACE_RECORD_TOTALS,
							    .books = { taken, taken } };
	}
	return consume(context, 0, records, next - records) ?: !last;
}

static struct {
	pid_t pid;
	int terminal;
	GString *said;
} recorder;

/* @options follow "addrtrace record". Without a command, this process is the target. */
static void start_recorder(const char *options, bool close_output)
{
	g_autofree char *line = strstr(options, " -- ") ?
					g_strdup_printf("record %s", options) :
					g_strdup_printf("record -p %d %s", getpid(), options);
	g_auto(GStrv) argv = g_strsplit(line, " ", 0);
	int its_end;

	assert_int_equal(openpty(&recorder.terminal, &its_end, NULL, NULL, NULL), 0);
	recorder.said = g_string_new(NULL);
	fflush(NULL);
	recorder.pid = fork();
	assert_true(recorder.pid >= 0);
	if (recorder.pid) {
		close(its_end);
		return;
	}
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	/* cmocka's handler would go on to the next test in this process too. */
	signal(SIGSEGV, SIG_DFL);
	unsetenv("SUDO_UID");
	setenv("ADDRTRACE_STORE", "", 1);
	dup2(its_end, STDERR_FILENO);
	if (close_output)
		close_range(STDOUT_FILENO, STDERR_FILENO, 0);
	descriptors_raise_limit();
	exit(command_run(g_strv_length(argv), argv));
}

/* Returns false once the recorder has gone. */
static bool hear_more(void)
{
	struct pollfd terminal = { recorder.terminal, POLLIN };
	char text[BUFSIZ];
	ssize_t size;

	if (poll(&terminal, 1, PATIENCE_MS) != 1)
		fail_msg("the recorder hangs, having said: %s", recorder.said->str);
	size = read(recorder.terminal, text, sizeof(text));
	g_string_append_len(recorder.said, text, MAX(size, 0));
	return size > 0;
}

static void expect_words(const char *words)
{
	while (!strstr(recorder.said->str, words)) {
		if (!hear_more())
			fail_msg("expected '%s' in: %s", words, recorder.said->str);
	}
}

static void expect_exit(int expected)
{
	int how;

	while (hear_more())
		;
	assert_int_equal(waitpid(recorder.pid, &how, 0), recorder.pid);
	assert_int_equal(how, W_EXITCODE(expected, 0));
}

static void expect_sound_trace(const char *path)
{
	struct addrtrace_trace *trace;
	struct addrtrace_batch batch;

	assert_int_equal(addrtrace_trace_open(&trace, &path, 1, NULL), 0);
	while (addrtrace_trace_next(trace, &batch))
		;
	assert_null(addrtrace_trace_problem(trace, 0));
	assert_true(addrtrace_trace_summary(trace)->streams->seen.samples >= SAMPLES_PER_READ);
	addrtrace_trace_close(trace);
}

/* Returns the end that nobody reads. The duration outlasts the first line of progress. */
static int stall_a_recording(void)
{
	int fifo;

	assert_int_equal(mkfifo("fifo", 0600), 0);
	fifo = open("fifo", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	/* One page, which a single read overfills however slow the machine is. */
	assert_true(fcntl(fifo, F_SETPIPE_SZ, 1) > 0);
	start_recorder("-o fifo --duration 1s", false);
	expect_words("waiting for fifo");
	return fifo;
}

static void a_stalled_pipe_is_waited_for(void **state G_GNUC_UNUSED)
{
	int fifo = stall_a_recording();
	g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fifo);

	expect_sound_trace(path);
	expect_exit(EXIT_SUCCESS);
	close(fifo);
}

static void a_signal_gives_up_on_a_stalled_pipe(void **state G_GNUC_UNUSED)
{
	int fifo = stall_a_recording();

	kill(recorder.pid, SIGINT);
	expect_words("the trace ends there");
	expect_exit(EXIT_FAILURE);
	close(fifo);
}

static void expect_earlier_trace_kept(const char *options, bool close_output, int exit_status)
{
	g_autofree char *text = NULL;

	assert_true(g_file_set_contents("trace", "precious", -1, NULL));
	start_recorder(options, close_output);
	expect_exit(exit_status);
	text = file_text("trace");
	assert_string_equal(text, "precious");
}

static int refuse(void)
{
	return -EBUSY;
}

static void no_message_lands_in_the_earlier_trace(void **state G_GNUC_UNUSED)
{
	at_start = refuse;
	expect_earlier_trace_kept("-o trace", true, EXIT_FAILURE);
}

static int kill_the_command(void)
{
	siginfo_t how;

	if (status.config.target != ADDRTRACE_TARGET_COMMAND)
		return -EINVAL;
	kill(status.config.target_id, SIGKILL);
	return waitid(P_PID, status.config.target_id, &how, WEXITED | WNOWAIT) ? -errno : 0;
}

static void a_command_that_never_ran_replaces_no_trace(void **state G_GNUC_UNUSED)
{
	at_start = kill_the_command;
	expect_earlier_trace_kept("-o trace -- true", false, 128 + SIGKILL);
}

static int block_the_name(void)
{
	return mkdir("trace", 0700) ? -errno : 0;
}

static void the_summary_names_the_file_that_was_written(void **state G_GNUC_UNUSED)
{
	g_autofree char *path = NULL;
	const char *name;

	at_start = block_the_name;
	start_recorder("-o trace -- true", false);
	expect_exit(EXIT_SUCCESS);
	expect_words("written to ");
	name = strstr(recorder.said->str, "written to ") + strlen("written to ");
	path = g_strndup(name, strcspn(name, "\r\n"));
	expect_sound_trace(path);
}

static int enter_scratch(void **directory)
{
	at_start = NULL;
	*directory = g_dir_make_tmp(NULL, NULL);
	return *directory ? chdir(*directory) : -1;
}

static int leave_scratch(void **directory)
{
	g_autoptr(GDir) files = g_dir_open(".", 0, NULL);

	for (const char *name; (name = g_dir_read_name(files));)
		remove(name);
	return chdir("/") || rmdir(*directory);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, enter_scratch, leave_scratch)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(a_stalled_pipe_is_waited_for),
		TEST(a_signal_gives_up_on_a_stalled_pipe),
		TEST(no_message_lands_in_the_earlier_trace),
		TEST(a_command_that_never_ran_replaces_no_trace),
		TEST(the_summary_names_the_file_that_was_written),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
