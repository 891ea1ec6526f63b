// SPDX-License-Identifier: GPL-2.0
/* The order of calls, and requests that are wrong in a way that only one transport allows. */
#include <limits.h>

#include "abi.h"

static const struct transport *const by_ioctl = &transports[BY_IOCTL];

static __u32 state_now(int control)
{
	struct addrtrace_status status;

	must(-by_ioctl->status(control, &status), "status");
	return status.state;
}

static bool refuses_commands(const struct transport *transport, int fd)
{
	struct answer answer;

	for (int what = ADDRTRACE_CMD_PAUSE; what <= ADDRTRACE_CMD_STOP; what++)
		if (transport->command(fd, what, &answer) != ENOENT || !*answer.refusal.message)
			return false;
	return true;
}

static bool obeys_commands(const struct transport *transport, int fd)
{
	static const __u32 steps[][2] = {
		{ ADDRTRACE_CMD_RESUME, ADDRTRACE_SESSION_RUNNING },
		{ ADDRTRACE_CMD_PAUSE, ADDRTRACE_SESSION_PAUSED },
		{ ADDRTRACE_CMD_PAUSE, ADDRTRACE_SESSION_PAUSED },
		{ ADDRTRACE_CMD_RESUME, ADDRTRACE_SESSION_RUNNING },
		{ ADDRTRACE_CMD_STOP, ADDRTRACE_SESSION_ENDED },
	};
	struct addrtrace_status status;
	struct answer answer;

	for (size_t i = 0; i < ARRAY_SIZE(steps); i++)
		if (transport->command(fd, steps[i][0], &answer) ||
		    transport->status(fd, &status) || status.state != steps[i][1])
			return false;
	return status.end == ADDRTRACE_END_STOPPED;
}

static void check_states(const struct transport *transport)
{
	struct addrtrace_config config = small_config();
	int fd = transport->open(), control;
	struct addrtrace_books books, direct;
	struct answer answer;

	check(refuses_commands(transport, fd), "%s: no session to command", transport->name);
	check_error(transport->books(fd, &books), ENODATA, "%s: no books", transport->name);
	control = begin(&config);
	check_error(transport->start(fd, &config, &answer), EBUSY, "%s: no second session",
		    transport->name);
	work_for_samples(control, 10);
	check(obeys_commands(transport, fd), "%s: commands another's session", transport->name);
	direct = books_now(control);
	check(!transport->books(fd, &books) && books_balance(&books) && books.written >= 10 &&
		      !memcmp(&books, &direct, sizeof(books)),
	      "%s: the books outlast the stop", transport->name);
	check(refuses_commands(transport, fd), "%s: an ended session takes no command",
	      transport->name);
	close(fd);
	close(control);
}

static void check_ioctl_numbers(int control)
{
	static char argument[1 << _IOC_SIZEBITS];
	const unsigned long numbers[] = {
		_IO(ADDRTRACE_IOC_TYPE, 0x3f),
		ADDRTRACE_IOC_ADVANCE,
		ADDRTRACE_IOC_START + (1 << _IOC_TYPESHIFT),
		ADDRTRACE_IOC_START - (8 << _IOC_SIZESHIFT),
		ADDRTRACE_IOC_START + (8 << _IOC_SIZESHIFT),
		ADDRTRACE_IOC_START | IOCSIZE_MASK,
		ADDRTRACE_IOC_START & ~IOC_OUT,
	};

	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		check_error(error_of(ioctl(control, numbers[i], argument)), ENOTTY,
			    "ioctl: %#lx is unknown", numbers[i]);
}

static void check_ioctl_pointers(int control)
{
	void *pages = mmap(NULL, 2 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
			   0);
	struct addrtrace_request *cut = pages + PAGE - sizeof(cut->config), *whole = pages;

	cut->config = small_config();
	whole->config = cut->config;
	must(mprotect(pages + PAGE, PAGE, PROT_NONE), "mprotect");
	check_error(error_of(ioctl(control, ADDRTRACE_IOC_START, NULL)), EFAULT, "ioctl: NULL");
	check_error(error_of(ioctl(control, ADDRTRACE_IOC_START, cut)), EFAULT,
		    "ioctl: a request that is cut short");
	must(mprotect(pages, PAGE, PROT_READ), "mprotect");
	check_error(error_of(ioctl(control, ADDRTRACE_IOC_START, whole)), EFAULT,
		    "ioctl: a read-only request");
	check(state_now(control) == ADDRTRACE_SESSION_NONE, "ioctl: EFAULT has started nothing");
	munmap(pages, 2 * PAGE);
}

static void check_ioctl_fields(int control)
{
	struct addrtrace_description event = { .event = ADDRTRACE_EVENT_COUNT };
	const __u32 cpus[] = { 63, ADDRTRACE_MAX_CPUS, INT_MAX, UINT_MAX };
	struct addrtrace_config config = small_config();
	int owner = begin(&config);
	struct answer answer;

	for (size_t i = 0; i < ARRAY_SIZE(cpus); i++) {
		struct addrtrace_description description = { .cpu = cpus[i] };
		struct addrtrace_cpu_status status = { .cpu = cpus[i] };
		struct addrtrace_probe probe = { .cpu = cpus[i] };

		check(error_of(ioctl(control, ADDRTRACE_IOC_PROBE, &probe)) == ENXIO &&
			      probe.refusal.attribute == ADDRTRACE_ATTR_CPU &&
			      error_of(ioctl(control, ADDRTRACE_IOC_DESCRIBE, &description)) ==
				      ENXIO &&
			      error_of(ioctl(control, ADDRTRACE_IOC_CPU_STATUS, &status)) ==
				      ENODATA,
		      "ioctl: there is no CPU %u to probe, describe or count", cpus[i]);
	}
	close(owner);
	check_error(error_of(ioctl(control, ADDRTRACE_IOC_DESCRIBE, &event)), EINVAL,
		    "ioctl: an unknown event has no description");
	for (size_t i = 0; i < ARRAY_SIZE(config.reserved); i++) {
		config.reserved[i] = 1ULL << 63;
		check_error(by_ioctl->start(control, &config, &answer), EINVAL,
			    "ioctl: reserved word %zu must be zero", i);
		config.reserved[i] = 0;
	}
}

/* Each is a sound request and one more attribute, of zeros. */
static const struct {
	const char *name;
	__u8 command;
	__u16 attribute;
	__u16 size;
	int error;
} additions[] = {
	{ "a short u32", ADDRTRACE_CMD_START, ADDRTRACE_ATTR_PERIOD, 2, EINVAL },
	{ "a long u32", ADDRTRACE_CMD_START, ADDRTRACE_ATTR_PERIOD, 8, EINVAL },
	{ "an empty u32", ADDRTRACE_CMD_START, ADDRTRACE_ATTR_FLAGS, 0, EINVAL },
	{ "a short u64", ADDRTRACE_CMD_START, ADDRTRACE_ATTR_RANGE_TO, 4, EINVAL },
	{ "a long bitmap", ADDRTRACE_CMD_START, ADDRTRACE_ATTR_CPUS, ADDRTRACE_MAX_CPUS / 8 + 1,
	  ERANGE },
	{ "a bitmap of one byte", ADDRTRACE_CMD_START, ADDRTRACE_ATTR_CPUS, 1 },
	{ "padding", ADDRTRACE_CMD_START, ADDRTRACE_ATTR_PAD, 0 },
	{ "attribute 0", ADDRTRACE_CMD_START, ADDRTRACE_ATTR_UNSPEC, 4, EINVAL },
	{ "an attribute of replies", ADDRTRACE_CMD_START, ADDRTRACE_ATTR_STATE, 4, EINVAL },
	{ "an unknown attribute", ADDRTRACE_CMD_START, ADDRTRACE_ATTR_COUNT, 4, EINVAL },
	{ "a nested u32", ADDRTRACE_CMD_START, ADDRTRACE_ATTR_PERIOD | NLA_F_NESTED, 4, EINVAL },
	{ "a setting to pause", ADDRTRACE_CMD_PAUSE, ADDRTRACE_ATTR_PERIOD, 4, EINVAL },
	{ "a setting to resume", ADDRTRACE_CMD_RESUME, ADDRTRACE_ATTR_PERIOD, 4, EINVAL },
	{ "a setting to stop", ADDRTRACE_CMD_STOP, ADDRTRACE_ATTR_PERIOD, 4, EINVAL },
	{ "a setting to status", ADDRTRACE_CMD_STATUS, ADDRTRACE_ATTR_PERIOD, 4, EINVAL },
	{ "a CPU to the dump", ADDRTRACE_CMD_CPU_STATUS, ADDRTRACE_ATTR_CPU, 4, EINVAL },
	{ "command 0", ADDRTRACE_CMD_UNSPEC, ADDRTRACE_ATTR_PAD, 0, EOPNOTSUPP },
	{ "a notification", ADDRTRACE_CMD_NOTIFY, ADDRTRACE_ATTR_STATE, 4, EOPNOTSUPP },
	{ "an unknown command", UCHAR_MAX, ADDRTRACE_ATTR_PAD, 0, EOPNOTSUPP },
};

static void check_netlink_attributes(int fd, int control)
{
	struct addrtrace_config config = small_config();
	static const char zeros[2048];
	struct message request;
	struct answer answer;
	int error;

	for (size_t i = 0; i < ARRAY_SIZE(additions); i++) {
		message_init(&request, additions[i].command);
		if (additions[i].command == ADDRTRACE_CMD_START)
			message_put_config(&request, &config);
		message_put(&request, additions[i].attribute, zeros, additions[i].size);
		error = netlink_call(fd, &request, &answer);
		check_error(error, additions[i].error, "netlink: %s", additions[i].name);
		if (state_now(control) == ADDRTRACE_SESSION_RUNNING)
			command(control, ADDRTRACE_CMD_STOP);
	}
}

static void check_netlink_frames(int fd)
{
	struct addrtrace_config config = small_config();
	struct message request;
	struct answer answer;

	message_init(&request, ADDRTRACE_CMD_START);
	check_error(netlink_call(fd, &request, &answer), EINVAL, "netlink: a start with no target");
	message_put_config(&request, &config);
	request.header.nlmsg_len -= NLA_ALIGNTO;
	check_error(netlink_call(fd, &request, &answer), EINVAL, "netlink: a cut attribute");
	message_init(&request, ADDRTRACE_CMD_STATUS);
	request.generic.reserved = 1;
	check_error(netlink_call(fd, &request, &answer), EINVAL,
		    "netlink: a reserved header field");
	message_init(&request, ADDRTRACE_CMD_STATUS);
	request.header.nlmsg_flags |= NLM_F_DUMP;
	check_error(netlink_call(fd, &request, &answer), EOPNOTSUPP, "netlink: status is no dump");
	message_init(&request, ADDRTRACE_CMD_CPU_STATUS);
	request.header.nlmsg_flags &= ~NLM_F_DUMP;
	check_error(netlink_call(fd, &request, &answer), EOPNOTSUPP,
		    "netlink: the CPUs' status is only a dump");
}

void test_requests(char **arguments)
{
	struct addrtrace_config config = small_config();
	int fd = netlink_open(), control;

	(void)arguments;
	/* The session that ends with its descriptor takes any older one's remains with it. */
	close(begin(&config));
	for (int i = 0; i < TRANSPORTS; i++)
		check_states(&transports[i]);
	control = by_ioctl->open();
	check_ioctl_numbers(control);
	check_ioctl_pointers(control);
	close(control);
	control = by_ioctl->open();
	check_ioctl_fields(control);
	check_netlink_attributes(fd, control);
	check_netlink_frames(fd);
}
