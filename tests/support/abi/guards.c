// SPDX-License-Identifier: GPL-2.0
/*
 * Who may use the module. The caller has made the nodes readable by all, so that each refusal is
 * the module's own.
 */
#include <grp.h>
#include <linux/capability.h>
#include <poll.h>
#include <sched.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "abi.h"

#define NOBODY	  65534
#define ONLY(cap) (1ULL << (cap))
#define ENOUGH	  (ONLY(CAP_PERFMON) | ONLY(CAP_SYS_ADMIN))

struct user {
	const char *name;
	uid_t uid;
	__u64 capabilities;
	bool own_namespace; /* in which it has every capability */
};

static const struct user strangers[] = {
	{ "an ordinary user", NOBODY },
	{ "root with every other capability", 0, ~ENOUGH },
	{ "the owner of a user namespace", NOBODY, 0, true },
};

static const struct user friends[] = {
	{ "a user with CAP_PERFMON", NOBODY, ONLY(CAP_PERFMON) },
	{ "a user with CAP_SYS_ADMIN", NOBODY, ONLY(CAP_SYS_ADMIN) },
};

/* What root has opened, and a child inherits. */
static int inherited[TRANSPORTS], inherited_stream;
static struct addrtrace_config config;

static void keep_capabilities(__u64 effective)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[2];

	must(syscall(SYS_capget, &header, sets), "capget");
	sets[0].effective = sets[0].permitted & effective;
	sets[1].effective = sets[1].permitted & (effective >> 32);
	must(syscall(SYS_capset, &header, sets), "capset");
}

static void become(const struct user *user)
{
	must(prctl(PR_SET_KEEPCAPS, 1), "prctl");
	must(setgroups(0, NULL) ?: setgid(user->uid) ?: setuid(user->uid), "setuid");
	keep_capabilities(user->capabilities);
	if (user->own_namespace)
		must(unshare(CLONE_NEWUSER), "unshare");
}

static void as(const struct user *user, void (*test)(const char *name))
{
	int status;

	if (!must(fork(), "fork")) {
		become(user);
		test(user->name);
		exit(EXIT_SUCCESS);
	}
	must(wait(&status), "wait");
	if (status)
		check(false, "%s: the test runs to its end", user->name);
}

/* Every call fails with EPERM, says why where it can, and gives nothing away. */
static bool refuses_all(const struct transport *transport, int fd)
{
	struct addrtrace_status status;
	struct addrtrace_books books;
	struct answer answer;
	bool refused = transport->start(fd, &config, &answer) == EPERM &&
		       strstr(answer.refusal.message, "CAP_PERFMON");

	for (int what = ADDRTRACE_CMD_PAUSE; what <= ADDRTRACE_CMD_STOP; what++)
		refused &= transport->command(fd, what, &answer) == EPERM;
	return refused && transport->status(fd, &status) == EPERM && !status.state &&
	       !status.config.target_id && transport->books(fd, &books) == EPERM && !books.taken;
}

static void be_refused(const char *name)
{
	struct addrtrace_description description = {};
	struct addrtrace_window window = {};
	struct addrtrace_probe probe = {};
	int control = inherited[BY_IOCTL];
	char record[RECORD];

	check(error_of(open(CONTROL, O_RDONLY)) == EPERM &&
		      error_of(open_stream(1, O_RDONLY)) == EPERM,
	      "%s cannot open the devices", name);
	check(refuses_all(&transports[BY_NETLINK], netlink_open()), "%s cannot use netlink", name);
	for (int i = 0; i < TRANSPORTS; i++)
		check(refuses_all(&transports[i], inherited[i]),
		      "%s cannot use root's %s descriptor", name, transports[i].name);
	check(error_of(ioctl(control, ADDRTRACE_IOC_PROBE, &probe)) == EPERM &&
		      error_of(ioctl(control, ADDRTRACE_IOC_DESCRIBE, &description)) == EPERM,
	      "%s cannot probe", name);
	check(error_of(read(inherited_stream, record, RECORD)) == EPERM &&
		      error_of(ioctl(inherited_stream, ADDRTRACE_IOC_ADVANCE, &window)) == EPERM &&
		      mmap(NULL, PAGE, PROT_READ, MAP_SHARED, inherited_stream, 0) == MAP_FAILED &&
		      errno == EPERM && poll_stream(inherited_stream, 0) == POLLERR,
	      "%s cannot read, map or poll root's stream", name);
}

static void be_served(const char *name)
{
	struct addrtrace_config own = small_config();
	int control = transports[BY_IOCTL].open();

	own.flags = ADDRTRACE_FLAG_KERNEL | ADDRTRACE_FLAG_PHYS;
	for (int i = 0; i < TRANSPORTS; i++) {
		const struct transport *transport = &transports[i];
		int fd = transport->open(), stream;
		struct audit audit = {};
		struct answer answer;
		char title[128];

		if (!check_error(transport->start(fd, &own, &answer), 0, "%s starts by %s", name,
				 transport->name))
			continue;
		work_for_samples(control, 10);
		transport->command(fd, ADDRTRACE_CMD_STOP, &answer);
		stream = must(open_stream(0, O_RDONLY), "cpu0");
		read_stream(stream, &audit);
		snprintf(title, sizeof(title), "%s stops by %s, and reads", name, transport->name);
		check_audit(&audit, ADDRTRACE_END_STOPPED, title);
		close(stream);
		close(fd);
	}
}

static int open_without_rights(int (*open_socket)(void))
{
	int fd;

	keep_capabilities(0);
	fd = open_socket();
	keep_capabilities(~0ULL);
	return fd;
}

static bool hears_only(int listener, enum addrtrace_session_state state, enum addrtrace_end end)
{
	const ssize_t size = offsetof(struct message, attributes) +
			     2 * (NLA_HDRLEN + sizeof(__u32));
	struct message message;

	return recv(listener, &message, sizeof(message), MSG_DONTWAIT) == size &&
	       message.generic.cmd == ADDRTRACE_CMD_NOTIFY && !message.header.nlmsg_pid &&
	       message_number(&message, ADDRTRACE_ATTR_STATE) == state &&
	       message_number(&message, ADDRTRACE_ATTR_END) == end;
}

void test_guards(char **arguments)
{
	int listener = open_without_rights(netlink_listen);
	struct audit audit = {};

	(void)arguments;
	config = small_config();
	inherited[BY_IOCTL] = begin(&config);
	inherited[BY_NETLINK] = netlink_open();
	inherited_stream = must(open_stream(0, O_RDONLY), "cpu0");
	work_for_samples(inherited[BY_IOCTL], 10);
	command(inherited[BY_IOCTL], ADDRTRACE_CMD_PAUSE);
	for (size_t i = 0; i < ARRAY_SIZE(strangers); i++)
		as(&strangers[i], be_refused);
	check(refuses_all(&transports[BY_NETLINK], open_without_rights(netlink_open)),
	      "root's writes to a stranger's socket are refused");
	close(inherited[BY_IOCTL]);
	read_stream(inherited_stream, &audit);
	close(inherited_stream);
	check_audit(&audit, ADDRTRACE_END_OWNER_GONE, "none of them has touched root's session");
	check(hears_only(listener, ADDRTRACE_SESSION_RUNNING, ADDRTRACE_END_NONE) &&
		      hears_only(listener, ADDRTRACE_SESSION_PAUSED, ADDRTRACE_END_NONE) &&
		      hears_only(listener, ADDRTRACE_SESSION_ENDED, ADDRTRACE_END_OWNER_GONE) &&
		      !poll_stream(listener, 0),
	      "multicast carries each change of state, and nothing else");
	for (size_t i = 0; i < ARRAY_SIZE(friends); i++)
		as(&friends[i], be_served);
}
