// SPDX-License-Identifier: GPL-2.0
/* Controls the emulated PMU from inside the guest. The commands themselves are in control.c. */
#include "../channel.h"

#include <err.h>
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#define OWN_NAME       "emuctl"
#define PROBE_NAME     "emuctl-probe"
#define PROBE_ATTEMPTS 10
#define EXIT_BUSY      2

static const char usage[] =
	"Usage: emuctl COMMAND\n"
	"  log start [NAME]    log every sample to a fresh $EMULATOR_DIR/NAME (samples.log)\n"
	"  log flush|stop      make the file complete; stop also ends logging\n"
	"  reset               count from zero\n"
	"  counters            a line per counter: name, total, then each CPU\n"
	"  counter NAME [CPU]  one number\n"
	"  registers           the PMU's control registers: CPU, name, value\n"
	"  busy                name the CPUs whose unit is not at rest; if any, exit with 2\n"
	"  mode [MODE...]      show or replace the modes; also none, hostile and -MODE\n"
	"  seed NUMBER         restart the random numbers\n"
	"  nmi CPU             raise one NMI that has no owner\n"
	"  task                the caller's pid, tid and name, as the log would give them\n";

static char buffer[CHANNEL_SIZE];

static const char *ask(const char *command)
{
	uint32_t status = CHANNEL_LEAF;
	char *address = buffer;

	/* This fills the whole buffer, which makes its pages resident and dirty. */
	strncpy(buffer, command, sizeof(buffer) - 1);
	buffer[sizeof(buffer) - 1] = '\0';
	asm volatile("cpuid" : "+a"(status), "+b"(address) : : "rcx", "rdx", "memory");
	if (status == CHANNEL_REFUSED)
		errx(EXIT_FAILURE, "%.*s", (int)strcspn(buffer, "\n"), buffer);
	if (status != CHANNEL_DONE)
		errx(EXIT_FAILURE, "the emulator does not answer: run this under scripts/vm");
	return buffer;
}

/* In a thread of its own, so that its pid and tid differ. */
static void *introduce_self(void *unused)
{
	char command[CHANNEL_COMMAND_SIZE];
	cpu_set_t here;

	CPU_ZERO(&here);
	CPU_SET(sched_getcpu(), &here);
	if (sched_setaffinity(0, sizeof(here), &here) || prctl(PR_SET_NAME, PROBE_NAME))
		err(EXIT_FAILURE, "cannot set up the probe");
	snprintf(command, sizeof(command), "probe %d %d " PROBE_NAME, getpid(), gettid());
	ask(command);
	gettid();
	return NULL;
}

/* The first success in a boot must come from the initial pid namespace. */
static void reveal_current(void)
{
	pthread_t thread;

	prctl(PR_SET_NAME, OWN_NAME);
	for (int attempt = 0; !strstr(ask("task"), " " OWN_NAME "\n"); attempt++) {
		if (attempt == PROBE_ATTEMPTS ||
		    pthread_create(&thread, NULL, introduce_self, NULL))
			errx(EXIT_FAILURE, "the emulator cannot find this kernel's tasks");
		pthread_join(thread, NULL);
	}
}

static bool needs_tasks(const char *name)
{
	return !strcmp(name, "log") || !strcmp(name, "mode") || !strcmp(name, "task");
}

int main(int argc, char **argv)
{
	char command[CHANNEL_COMMAND_SIZE];
	size_t length = 0;

	if (argc < 2 || argv[1][0] == '-') {
		fputs(usage, argc < 2 ? stderr : stdout);
		return argc < 2;
	}
	for (int i = 1; i < argc; i++) {
		length += snprintf(command + length, sizeof(command) - length, "%s%s",
				   i > 1 ? " " : "", argv[i]);
		if (length >= sizeof(command))
			errx(EXIT_FAILURE, "the command is too long");
	}
	if (needs_tasks(argv[1]))
		reveal_current();
	if (fputs(ask(command), stdout) == EOF || fflush(stdout))
		err(EXIT_FAILURE, "standard output");
	return !strcmp(argv[1], "busy") && *buffer ? EXIT_BUSY : EXIT_SUCCESS;
}
