// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/sysfs.h"
#include "record/child.h"

#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND	127
#define EXIT_SIGNALLED	128

#define MAX_NAMED_PROCESSES 3

/* The child is ready, but without its preload. */
#define CANNOT_PRELOAD (-1)

/* The channel carries errnos. From the child, 0 means "ready"; from the parent, it means "go". */
static bool send_code(int channel, int code)
{
	return send(channel, &code, sizeof(code), MSG_NOSIGNAL) == sizeof(code);
}

static int receive_code(int channel, int at_end_of_file)
{
	int code;

	return TEMP_FAILURE_RETRY(read(channel, &code, sizeof(code))) == sizeof(code) ?
		       code :
		       at_end_of_file;
}

/* ld.so would complain on the command's stderr of a library that it cannot read. */
static int set_variables(const struct child_setup *setup)
{
	if (setup->preload && access(setup->preload, R_OK))
		return CANNOT_PRELOAD;
	for (char **variable = setup->variables; variable && *variable; variable++)
		putenv(*variable);
	return 0;
}

static G_GNUC_NORETURN void run_child(int channel, const struct child_setup *setup,
				      bool stdout_is_taken)
{
	if (stdout_is_taken)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	setrlimit(RLIMIT_NOFILE, &setup->descriptors);
	if (account_become(&setup->user)) {
		send_code(channel, set_variables(setup));
		if (receive_code(channel, EPIPE))
			_exit(EXIT_FAILURE);
		execvp(setup->argv[0], setup->argv);
	}
	send_code(channel, errno);
	_exit(EXIT_CANNOT_RUN);
}

/* Only for the main thread, which is the one that forks and that the kernel gives orphans to. */
static GHashTable *list_children(void)
{
	g_autofree char *list = file_text("/proc/thread-self/children");
	g_auto(GStrv) words = g_strsplit(list, " ", 0);
	GHashTable *pids = g_hash_table_new(NULL, NULL);

	for (char **word = words; *word; word++)
		g_hash_table_add(pids, GUINT_TO_POINTER(g_ascii_strtoull(*word, NULL, 10)));
	return pids;
}

/* A descendant whose parent ends becomes our child instead of init's, so no daemon goes unseen. */
static bool adopt_orphans(struct child *child)
{
	sigset_t exits;

	sigemptyset(&exits);
	sigaddset(&exits, SIGCHLD);
	sigprocmask(SIG_BLOCK, &exits, NULL);
	/* If it was inherited as ignored, the exit status would be thrown away. */
	signal(SIGCHLD, SIG_DFL);
	child->exits = signalfd(-1, &exits, SFD_CLOEXEC | SFD_NONBLOCK);
	return child->exits >= 0 && !prctl(PR_SET_CHILD_SUBREAPER, 1);
}

static void note_exit(struct child *child, pid_t pid, int how)
{
	g_hash_table_remove(child->inherited, GUINT_TO_POINTER(pid));
	if (pid != child->pid)
		return;
	child->pid = 0;
	child->status = WIFSIGNALED(how) ? EXIT_SIGNALLED + WTERMSIG(how) : WEXITSTATUS(how);
}

int child_prepare(struct child *child, const struct child_setup *setup, bool stdout_is_taken,
		  struct addrtrace_error *error)
{
	const char *name = setup->argv[0];
	int ends[2], code;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return addrtrace_fail(error, errno, "cannot start %s: %m", name);
	*child = (struct child){ .channel = ends[0], .inherited = list_children() };
	child->pid = fork();
	if (child->pid < 0)
		return addrtrace_fail(error, errno, "cannot start %s: %m", name);
	if (!child->pid) {
		close(ends[0]);
		run_child(ends[1], setup, stdout_is_taken);
	}
	close(ends[1]);
	if (!adopt_orphans(child))
		return addrtrace_fail(error, errno, "cannot follow %s: %m", name);
	/* Waiting for "ready" keeps what the child maps to look up its groups out of the trace. */
	code = receive_code(child->channel, ECHILD);
	child->cannot_preload = code == CANNOT_PRELOAD;
	if (code > 0)
		return addrtrace_fail(error, code, "cannot start %s as %s: %m", name,
				      setup->user.name ?: "this user");
	return 0;
}

/* A successful exec closes the child's end. So does a Ctrl-C that came while it waited. */
int child_release(struct child *child)
{
	int code, how;

	if (send_code(child->channel, 0)) {
		code = receive_code(child->channel, 0);
		close(child->channel);
		if (code)
			child->status = code == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
		return -code;
	}
	child->status = EXIT_FAILURE;
	if (errno != EPIPE || TEMP_FAILURE_RETRY(waitpid(child->pid, &how, 0)) < 0)
		return -errno;
	note_exit(child, child->pid, how);
	return -ESRCH;
}

/* The signal is taken first, so that a process which ends meanwhile raises it again. */
void child_reap(struct child *child)
{
	struct signalfd_siginfo signal;
	int how;

	if (read(child->exits, &signal, sizeof(signal)) != sizeof(signal))
		return;
	for (pid_t pid; (pid = waitpid(-1, &how, WNOHANG)) > 0;)
		note_exit(child, pid, how);
}

static gboolean is_among(void *pid, void *value G_GNUC_UNUSED, void *pids)
{
	return g_hash_table_contains(pids, pid);
}

static char *describe_processes(GHashTable *pids)
{
	guint count;
	g_autofree void **list = g_hash_table_get_keys_as_array(pids, &count);
	GString *text = g_string_new(NULL);

	for (guint i = 0; i < MIN(count, MAX_NAMED_PROCESSES); i++) {
		unsigned int pid = GPOINTER_TO_UINT(list[i]);
		g_autofree char *name = file_text("/proc/%u/comm", pid);

		g_string_append_printf(text, "%s%s (pid %u)", i ? ", " : "", name, pid);
	}
	if (count > MAX_NAMED_PROCESSES)
		g_string_append_printf(text, " and %u more", count - MAX_NAMED_PROCESSES);
	return g_string_free(text, FALSE);
}

char *child_orphans(const struct child *child)
{
	g_autoptr(GHashTable) pids = list_children();

	g_hash_table_foreach_remove(pids, is_among, child->inherited);
	return g_hash_table_size(pids) ? describe_processes(pids) : NULL;
}
