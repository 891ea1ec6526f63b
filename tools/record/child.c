// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "record/child.h"
#include "cli/cli.h"
#include "cli/descriptors.h"
#include "base/sysfs.h"

#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND	127
#define EXIT_SIGNALLED	128

#define MAX_NAMED_PROCESSES 3

/* Each way, the channel carries an errno: 0 for "ready" and for "go". */
static bool tell(int channel, int code)
{
	return send(channel, &code, sizeof(code), MSG_NOSIGNAL) == sizeof(code);
}

static int hear(int channel, int at_end_of_file)
{
	int code;

	return TEMP_FAILURE_RETRY(read(channel, &code, sizeof(code))) == sizeof(code) ?
		       code :
		       at_end_of_file;
}

static G_GNUC_NORETURN void run_child(int channel, char **argv, const struct account *user,
				      bool stdout_is_taken)
{
	if (stdout_is_taken)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	descriptors_restore_limit();
	if (account_become(user)) {
		tell(channel, 0);
		if (hear(channel, EPIPE))
			_exit(EXIT_FAILURE);
		execvp(argv[0], argv);
	}
	tell(channel, errno);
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
static void adopt_orphans(struct child *child)
{
	sigset_t exits;

	sigemptyset(&exits);
	sigaddset(&exits, SIGCHLD);
	sigprocmask(SIG_BLOCK, &exits, NULL);
	/* If it was inherited as ignored, the exit status would be thrown away. */
	signal(SIGCHLD, SIG_DFL);
	child->exits = signalfd(-1, &exits, SFD_CLOEXEC | SFD_NONBLOCK);
	if (child->exits < 0 || prctl(PR_SET_CHILD_SUBREAPER, 1))
		die("cannot follow %s: %m", child->name);
}

static void note_exit(struct child *child, pid_t pid, int how)
{
	g_hash_table_remove(child->inherited, GUINT_TO_POINTER(pid));
	if (pid != child->pid)
		return;
	child->pid = 0;
	child->status = WIFSIGNALED(how) ? EXIT_SIGNALLED + WTERMSIG(how) : WEXITSTATUS(how);
}

static int wait_for_status(struct child *child)
{
	int how;

	if (TEMP_FAILURE_RETRY(waitpid(child->pid, &how, 0)) < 0)
		die("cannot wait for %s: %m", child->name);
	note_exit(child, child->pid, how);
	return child->status;
}

void child_prepare(struct child *child, char **argv, const struct account *user,
		   bool stdout_is_taken)
{
	int ends[2], code;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		die("cannot start %s: %m", argv[0]);
	*child = (struct child){ argv[0], .channel = ends[0], .inherited = list_children() };
	child->pid = fork();
	if (child->pid < 0)
		die("cannot start %s: %m", argv[0]);
	if (!child->pid) {
		close(ends[0]);
		run_child(ends[1], argv, user, stdout_is_taken);
	}
	close(ends[1]);
	adopt_orphans(child);
	/* What the child maps to look up its groups is over before the trace begins. */
	code = hear(child->channel, ECHILD);
	if (code)
		die("cannot start %s as %s: %s", argv[0], user->name ?: "this user",
		    g_strerror(code));
}

/* A successful exec closes the child's end. So does a Ctrl-C that came while it waited. */
int child_release(struct child *child)
{
	int code;

	if (!tell(child->channel, 0)) {
		if (errno != EPIPE)
			die("cannot start %s: %m", child->name);
		cli_warn("%s was killed before it could run", child->name);
		return wait_for_status(child);
	}
	code = hear(child->channel, 0);
	close(child->channel);
	if (!code)
		return 0;
	cli_warn("cannot run %s: %s", child->name, g_strerror(code));
	return code == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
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
