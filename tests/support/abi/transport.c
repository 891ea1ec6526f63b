// SPDX-License-Identifier: GPL-2.0
/* The two ways to control a session, behind one table, so that every test can take both. */
#include "abi.h"

static int ioctl_open(void)
{
	return must(open(CONTROL, O_RDWR), CONTROL);
}

static int ioctl_start(int fd, const struct addrtrace_config *config, struct answer *answer)
{
	struct addrtrace_request request = { *config };
	int error = error_of(ioctl(fd, ADDRTRACE_IOC_START, &request));

	answer->refusal = request.refusal;
	return error;
}

static int ioctl_command(int fd, enum addrtrace_cmd command, struct answer *answer)
{
	static const unsigned long requests[] = {
		[ADDRTRACE_CMD_PAUSE] = ADDRTRACE_IOC_PAUSE,
		[ADDRTRACE_CMD_RESUME] = ADDRTRACE_IOC_RESUME,
		[ADDRTRACE_CMD_STOP] = ADDRTRACE_IOC_STOP,
	};

	answer->refusal = (struct addrtrace_refusal){};
	return error_of(ioctl(fd, requests[command], &answer->refusal));
}

static int ioctl_status(int fd, struct addrtrace_status *status)
{
	*status = (struct addrtrace_status){};
	return error_of(ioctl(fd, ADDRTRACE_IOC_STATUS, status));
}

static int ioctl_books(int fd, struct addrtrace_books *books)
{
	struct addrtrace_cpu_status status = {};
	int error = error_of(ioctl(fd, ADDRTRACE_IOC_CPU_STATUS, &status));

	*books = status.books;
	return error;
}

static int netlink_start(int fd, const struct addrtrace_config *config, struct answer *answer)
{
	struct message request;

	message_init(&request, ADDRTRACE_CMD_START);
	message_put_config(&request, config);
	return netlink_call(fd, &request, answer);
}

static int netlink_command(int fd, enum addrtrace_cmd command, struct answer *answer)
{
	struct message request;

	message_init(&request, command);
	return netlink_call(fd, &request, answer);
}

static int netlink_status(int fd, struct addrtrace_status *status)
{
	struct answer answer;
	int error = netlink_command(fd, ADDRTRACE_CMD_STATUS, &answer);

	*status = (struct addrtrace_status){};
	if (!answer.replies)
		return error ?: ENOMSG;
	status->state = message_number(&answer.reply, ADDRTRACE_ATTR_STATE);
	status->end = message_number(&answer.reply, ADDRTRACE_ATTR_END);
	status->start_time = message_number(&answer.reply, ADDRTRACE_ATTR_START_TIME);
	message_get_config(&answer.reply, &status->config);
	return error;
}

static int netlink_books(int fd, struct addrtrace_books *books)
{
	struct answer answer;
	int error = netlink_command(fd, ADDRTRACE_CMD_CPU_STATUS, &answer);

	*books = (struct addrtrace_books){};
	if (!answer.replies)
		return error ?: ENODATA;
	books->taken = message_number(&answer.reply, ADDRTRACE_ATTR_TAKEN);
	books->written = message_number(&answer.reply, ADDRTRACE_ATTR_WRITTEN);
	books->filtered = message_number(&answer.reply, ADDRTRACE_ATTR_FILTERED);
	books->invalid = message_number(&answer.reply, ADDRTRACE_ATTR_INVALID);
	books->lost = message_number(&answer.reply, ADDRTRACE_ATTR_LOST);
	return error;
}

const struct transport transports[TRANSPORTS] = {
	[BY_IOCTL] = { "ioctl", ioctl_open, ioctl_start, ioctl_command, ioctl_status, ioctl_books },
	[BY_NETLINK] = { "netlink", netlink_open, netlink_start, netlink_command, netlink_status,
			 netlink_books },
};
