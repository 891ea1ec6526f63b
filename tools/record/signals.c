// SPDX-License-Identifier: GPL-2.0
#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "record/signals.h"

int signals_catch(void)
{
	struct sigaction hangup;
	sigset_t signals;

	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	sigemptyset(&signals);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGQUIT);
	sigaddset(&signals, SIGTERM);
	/* A blocked signal is queued even if it is ignored, which would defeat nohup. */
	sigaction(SIGHUP, NULL, &hangup);
	if (hangup.sa_handler != SIG_IGN)
		sigaddset(&signals, SIGHUP);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	return signalfd(-1, &signals, SFD_CLOEXEC);
}

/* What is typed at the terminal reaches the command too, which decides whether to go on. */
bool signals_take(int fd, const struct child *child)
{
	struct signalfd_siginfo signal;

	if (read(fd, &signal, sizeof(signal)) != sizeof(signal))
		return false;
	if (!child->pid)
		return true;
	if (signal.ssi_code == SI_KERNEL && signal.ssi_signo != SIGHUP)
		return false;
	kill(child->pid, signal.ssi_signo);
	return true;
}
