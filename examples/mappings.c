// SPDX-License-Identifier: GPL-2.0
/*
 * Prints what a process and its children have mapped, and then what they map, fork and exec.
 *
 *	cc mappings.c -o mappings $(pkg-config --cflags --libs addrtrace)
 *	sudo ./mappings PID SECONDS
 */
#include <addrtrace/addrtrace.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void print_entry(void *out, const struct addrtrace_sideband *entry)
{
	fprintf(out, "%s %u %#llx %#llx %s\n", addrtrace_sideband_name(entry->type), entry->pid,
		entry->start, entry->start + entry->length, entry->name);
	fflush(out);
}

int main(int argc, char **argv)
{
	struct addrtrace_config config = { ADDRTRACE_EVENT_LOADS, .flags = ADDRTRACE_FLAG_PAUSED };
	const struct addrtrace_watch *watch =
		ADDRTRACE_WATCH(.config = &config, .entry = print_entry, .context = stdout);
	struct addrtrace_session *session;
	struct addrtrace_watcher *watcher;
	struct addrtrace_error error;

	if (argc != 3)
		errx(2, "usage: mappings PID SECONDS");
	config.target = ADDRTRACE_TARGET_PROCESS;
	config.target_id = strtoul(argv[1], NULL, 10);
	if (addrtrace_session_open(&session, 0, &error) ||
	    addrtrace_session_start(session, &config, &error) ||
	    addrtrace_watcher_start(&watcher, session, watch, &error))
		errx(1, "%s", error.message);
	if (addrtrace_watcher_warning(watcher))
		warnx("%s", addrtrace_watcher_warning(watcher)->message);
	sleep(strtoul(argv[2], NULL, 10));
	if (addrtrace_watcher_stop(watcher))
		warnx("the kernel dropped some entries");
	addrtrace_session_close(session);
	return 0;
}
