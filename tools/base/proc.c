// SPDX-License-Identifier: GPL-2.0
#include <stdbool.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clocks.h"
#include "base/proc.h"
#include "base/sysfs.h"

/* Among the fields of /proc/PID/stat that follow the name. */
#define START_TIME_FIELD 20

/* The values on the line that begins with @key, or NULL. */
static char **values_of(const char *text, const char *key)
{
	const char *line = strstr(text, key);
	g_autofree char *values = NULL;

	if (!line)
		return NULL;
	line += strlen(key);
	values = g_strndup(line, strcspn(line, "\n"));
	return g_strsplit(values, "\t", 0);
}

/* A task's ids, from /proc's namespace inwards. */
static char **ids_of(const char *directory)
{
	g_autofree char *status = file_text("%s/status", directory);

	return values_of(status, "\nNSpid:\t");
}

/* A kernel without pid namespaces lists no ids. */
unsigned int proc_depth(void)
{
	g_auto(GStrv) ids = ids_of("/proc/self");

	return ids ? g_strv_length(ids) - 1 : 0;
}

/* The /proc of an inner or an unrelated namespace does not even show this process. */
static bool is_foreign(void)
{
	return access("/proc/self", F_OK);
}

__u32 proc_number(__u32 pid, unsigned int depth)
{
	g_autofree char *info = NULL;
	g_auto(GStrv) number = NULL;
	int fd;

	if (!depth)
		return is_foreign() ? 0 : pid;
	fd = syscall(SYS_pidfd_open, pid, 0);
	if (fd < 0)
		return 0;
	info = file_text("/proc/self/fdinfo/%d", fd);
	close(fd);
	number = values_of(info, "\nPid:\t");
	return number ? MAX(g_ascii_strtoll(*number, NULL, 10), 0) : 0;
}

static void take_last_value(const char *status, const char *key, __u32 *value)
{
	g_auto(GStrv) values = values_of(status, key);

	if (values && *values)
		*value = g_ascii_strtoull(values[g_strv_length(values) - 1], NULL, 10);
}

void proc_identify(__u32 number, struct proc_identity *identity)
{
	g_autofree char *status = file_text("/proc/%u/status", number);
	g_autofree char *line = file_text("/proc/%u/stat", number);
	g_auto(GStrv) fields = g_strsplit(strrchr(line, ')') ?: "", " ", 0);

	take_last_value(status, "\nNSpid:\t", &identity->inner_pid);
	take_last_value(status, "\nUid:\t", &identity->uid);
	if (g_strv_length(fields) > START_TIME_FIELD)
		identity->started = clock_ns(CLOCK_REALTIME) - clock_ns(CLOCK_BOOTTIME) +
				    g_ascii_strtoull(fields[START_TIME_FIELD], NULL, 10) *
					    (NS_PER_SECOND / sysconf(_SC_CLK_TCK));
}

static __u32 id_of(const char *directory, const char *name, unsigned int depth)
{
	g_autofree char *path = NULL;
	g_auto(GStrv) ids = NULL;

	if (!depth)
		return g_ascii_strtoull(name, NULL, 10);
	path = g_build_filename(directory, name, NULL);
	ids = ids_of(path);
	if (!ids || g_strv_length(ids) <= depth)
		return 0;
	return g_ascii_strtoull(ids[depth], NULL, 10);
}

static GArray *list_tasks(const char *path, bool are_processes, unsigned int depth)
{
	GArray *tasks = g_array_new(FALSE, FALSE, sizeof(struct proc_task));
	g_autoptr(GDir) directory = g_dir_open(path, 0, NULL);
	const char *name;

	while (directory && (name = g_dir_read_name(directory))) {
		struct proc_task task = { g_ascii_strtoull(name, NULL, 10) };

		task.id = task.number ? id_of(path, name, depth) : 0;
		/* The id may be from another namespace of the same depth. */
		if (task.id && (!are_processes || proc_number(task.id, depth) == task.number))
			g_array_append_val(tasks, task);
	}
	return tasks;
}

GArray *proc_processes(void)
{
	return list_tasks("/proc", true, proc_depth());
}

GArray *proc_threads(__u32 number, unsigned int depth)
{
	g_autofree char *path = g_strdup_printf("/proc/%u/task", number);

	return list_tasks(path, false, depth);
}
