// SPDX-License-Identifier: GPL-2.0
#include "record/heap/listener.h"

#include <errno.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/sysfs.h"

#define NAME_PREFIX "addrtrace-heap-"
/* Anybody can connect, so neither the time nor the descriptors that they take are unbounded. */
#define BACKLOG	   4096
#define MAX_SILENT 256

static bool fill_with_letters(char *text, size_t size)
{
	if (getrandom(text, size, 0) != (ssize_t)size)
		return false;
	for (size_t i = 0; i < size; i++)
		text[i] = 'a' + (text[i] & 15);
	return true;
}

static char count_filters(void)
{
	g_autofree char *status = file_text(HEAP_STATUS_FILE);
	const char *line = strstr(status, HEAP_FILTERS_LINE);
	__u64 count = line ? g_ascii_strtoull(line + strlen(HEAP_FILTERS_LINE), NULL, 10) : 0;

	return '0' + MIN(count, '~' - '0');
}

static bool make_invitation(struct heap_invitation *invitation)
{
	const size_t prefix = strlen(NAME_PREFIX);
	int seccomp = prctl(PR_GET_SECCOMP);

	*invitation = (struct heap_invitation){ NAME_PREFIX, .seccomp = '0' + MAX(seccomp, 0),
						.filters = count_filters() };
	return fill_with_letters(invitation->socket + prefix,
				 sizeof(invitation->socket) - prefix) &&
	       fill_with_letters(invitation->secret, sizeof(invitation->secret));
}

static bool start_listening(const struct listener *listener)
{
	const size_t length = sizeof(listener->invitation.socket);
	struct sockaddr_un address = { AF_UNIX };

	memcpy(address.sun_path + 1, listener->invitation.socket, length);
	return !bind(listener->socket, (struct sockaddr *)&address,
		     offsetof(struct sockaddr_un, sun_path) + 1 + length) &&
	       !listen(listener->socket, BACKLOG);
}

int listener_open(struct listener *listener, struct addrtrace_error *error)
{
	int err;

	listener->socket = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (listener->socket >= 0 && make_invitation(&listener->invitation) &&
	    start_listening(listener)) {
		listener->silent = g_array_new(FALSE, FALSE, sizeof(int));
		return 0;
	}
	err = addrtrace_fail(error, errno, "cannot open a socket for --heap: %m");
	if (listener->socket >= 0)
		close(listener->socket);
	return err;
}

void listener_close(struct listener *listener)
{
	for (guint i = 0; i < listener->silent->len; i++)
		close(g_array_index(listener->silent, int, i));
	g_array_unref(listener->silent);
	close(listener->socket);
}

/* There is room for exactly one descriptor, so the kernel closes any others. */
static ssize_t receive(int connection, struct heap_hello *hello, int *log)
{
	union {
		struct cmsghdr header;
		char bytes[CMSG_SPACE(sizeof(*log))];
	} control = {};
	struct iovec data = { hello, sizeof(*hello) };
	struct msghdr message = { .msg_iov = &data,
				  .msg_iovlen = 1,
				  .msg_control = &control,
				  .msg_controllen = CMSG_LEN(sizeof(*log)) };
	ssize_t size = recvmsg(connection, &message, MSG_CMSG_CLOEXEC | MSG_DONTWAIT);

	if (size >= 0 && control.header.cmsg_type == SCM_RIGHTS &&
	    control.header.cmsg_len == CMSG_LEN(sizeof(*log)))
		memcpy(log, control.bytes + CMSG_LEN(0), sizeof(*log));
	return size;
}

/* Returns false, and keeps the connection, if the hello has yet to come. */
static bool take_hello(const struct listener *listener, int connection, hello_handler *handle,
		       void *context)
{
	socklen_t peer_size = sizeof(struct ucred);
	struct heap_hello hello;
	struct ucred peer;
	int log = -1;
	ssize_t size = receive(connection, &hello, &log);

	if (size < 0 && errno == EAGAIN)
		return false;
	if (size == sizeof(hello) && hello.version == HEAP_VERSION &&
	    !memcmp(hello.secret, listener->invitation.secret, sizeof(hello.secret)) &&
	    !getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &peer_size) && peer.pid > 0)
		handle(context, peer.pid, &hello, log);
	if (log >= 0)
		close(log);
	close(connection);
	return true;
}

void listener_take(struct listener *listener, hello_handler *handle, void *context)
{
	GArray *silent = listener->silent;

	for (guint i = 0; i < silent->len;) {
		if (take_hello(listener, g_array_index(silent, int, i), handle, context))
			g_array_remove_index(silent, i);
		else
			i++;
	}
	for (int i = 0; i < BACKLOG; i++) {
		int connection = accept4(listener->socket, NULL, NULL, SOCK_CLOEXEC);

		if (connection < 0)
			return;
		if (take_hello(listener, connection, handle, context))
			continue;
		if (silent->len == MAX_SILENT) {
			close(g_array_index(silent, int, 0));
			g_array_remove_index(silent, 0);
		}
		g_array_append_val(silent, connection);
	}
}
