// SPDX-License-Identifier: GPL-2.0
/* The C library's calls for sockets could cancel the thread, so these are system calls. */
#include "heap/recorder.h"

#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include "heap/seccomp.h"

/* A copy, since the program may clear its environment and then fork. */
static struct heap_invitation invitation;

bool recorder_is_known(void)
{
	if (!invitation.seccomp) {
		const char *text = secure_getenv(HEAP_VARIABLE);

		if (!text || strlen(text) != sizeof(invitation) - 1)
			return false;
		invitation = *(const struct heap_invitation *)text;
	}
	return !seccomp_is_stricter(&invitation);
}

/* Returns a socket, or a negative errno. */
static int connect_to_recorder(void)
{
	struct sockaddr_un address = { AF_UNIX };
	size_t size = offsetof(struct sockaddr_un, sun_path) + 1 + sizeof(invitation.socket);
	int fd = syscall(SYS_socket, AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	int err;

	if (fd < 0)
		return -errno;
	__builtin_memcpy(address.sun_path + 1, invitation.socket, sizeof(invitation.socket));
	if (!syscall(SYS_connect, fd, &address, size))
		return fd;
	err = errno;
	syscall(SYS_close, fd);
	return -err;
}

bool recorder_greet(struct heap_hello *hello, int log)
{
	union {
		struct cmsghdr header;
		char bytes[CMSG_SPACE(sizeof(log))];
	} control = { .bytes = {} };
	struct iovec data = { hello, sizeof(*hello) };
	struct msghdr message = { .msg_iov = &data,
				  .msg_iovlen = 1,
				  .msg_control = &control,
				  .msg_controllen = log < 0 ? 0 : sizeof(control) };
	int fd = connect_to_recorder();
	bool sent;

	if (fd < 0)
		return false;
	control.header = (struct cmsghdr){ CMSG_LEN(sizeof(log)), SOL_SOCKET, SCM_RIGHTS };
	__builtin_memcpy(control.bytes + CMSG_LEN(0), &log, sizeof(log));
	__builtin_memcpy(hello->secret, invitation.secret, sizeof(hello->secret));
	sent = syscall(SYS_sendmsg, fd, &message, MSG_NOSIGNAL) == sizeof(*hello);
	syscall(SYS_close, fd);
	return sent;
}

bool recorder_has_ended(void)
{
	int fd = seccomp_is_stricter(&invitation) ? -EPERM : connect_to_recorder();

	if (fd >= 0)
		syscall(SYS_close, fd);
	return fd == -ECONNREFUSED;
}
