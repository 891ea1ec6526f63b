// SPDX-License-Identifier: GPL-2.0
/* Generic netlink by hand, because a library would refuse to send what the tests must. */
#include <err.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>

#include "abi.h"

#define FIELD(attribute, member)                                                    \
	[ADDRTRACE_ATTR_##attribute] = { offsetof(struct addrtrace_config, member), \
					 sizeof(((struct addrtrace_config *)0)->member) }

static const struct {
	size_t offset;
	size_t size;
} fields[] = {
	FIELD(EVENT, event),
	FIELD(RAW_EVENT, raw_event),
	FIELD(PERIOD, period),
	FIELD(MIN_LATENCY, min_latency),
	FIELD(TARGET, target),
	FIELD(TARGET_ID, target_id),
	FIELD(FLAGS, flags),
	FIELD(MAX_OVERHEAD, max_overhead),
	FIELD(BUFFER_SIZE, buffer_size),
	FIELD(RANGE_FROM, range_from),
	FIELD(RANGE_TO, range_to),
	FIELD(CPUS, cpus),
};

static __u16 family;
static __u32 group;

static const void *payload(const struct nlattr *attribute)
{
	return attribute + 1;
}

static const struct nlattr *find(const void *at, const void *end, __u16 type)
{
	for (const struct nlattr *attribute; at < end; at += NLA_ALIGN(attribute->nla_len)) {
		attribute = at;
		if ((attribute->nla_type & NLA_TYPE_MASK) == type)
			return attribute;
	}
	return NULL;
}

static const struct nlattr *find_inside(const struct nlattr *nest, __u16 type)
{
	return nest ? find(payload(nest), (const void *)nest + nest->nla_len, type) : NULL;
}

static const struct nlattr *message_find(const struct message *message, __u16 type)
{
	return find(message->attributes, (const void *)message + message->header.nlmsg_len, type);
}

static __u64 number(const struct nlattr *attribute)
{
	__u64 value = 0;

	if (!attribute || attribute->nla_len > NLA_HDRLEN + sizeof(value))
		return ~0ULL;
	memcpy(&value, payload(attribute), attribute->nla_len - NLA_HDRLEN);
	return value;
}

__u64 message_number(const struct message *message, __u16 type)
{
	return number(message_find(message, type));
}

void message_init(struct message *message, __u8 command)
{
	*message = (struct message){
		.header = { offsetof(struct message, attributes), family,
			    NLM_F_REQUEST | NLM_F_ACK },
		.generic = { command, ADDRTRACE_GENL_VERSION },
	};
	if (command == ADDRTRACE_CMD_CPU_STATUS)
		message->header.nlmsg_flags |= NLM_F_DUMP;
}

void message_put(struct message *message, __u16 type, const void *data, size_t size)
{
	struct nlattr *attribute = (void *)message + message->header.nlmsg_len;

	*attribute = (struct nlattr){ NLA_HDRLEN + size, type };
	memcpy(attribute + 1, data, size);
	message->header.nlmsg_len += NLA_ALIGN(attribute->nla_len);
}

void message_put_config(struct message *message, const struct addrtrace_config *config)
{
	for (size_t type = ADDRTRACE_ATTR_EVENT; type < ARRAY_SIZE(fields); type++)
		message_put(message, type, (const void *)config + fields[type].offset,
			    fields[type].size);
}

void message_get_config(const struct message *message, struct addrtrace_config *config)
{
	for (size_t type = ADDRTRACE_ATTR_EVENT; type < ARRAY_SIZE(fields); type++) {
		const struct nlattr *attribute = message_find(message, type);

		if (attribute && attribute->nla_len <= NLA_HDRLEN + fields[type].size)
			memcpy((void *)config + fields[type].offset, payload(attribute),
			       attribute->nla_len - NLA_HDRLEN);
	}
}

static void read_refusal(const void *from, const void *end, const struct message *request,
			 struct addrtrace_refusal *refusal)
{
	const struct nlattr *text = find(from, end, NLMSGERR_ATTR_MSG);
	__u64 offset = number(find(from, end, NLMSGERR_ATTR_OFFS));

	if (text)
		snprintf(refusal->message, sizeof(refusal->message), "%s",
			 (const char *)payload(text));
	if (offset < request->header.nlmsg_len)
		refusal->attribute =
			((const struct nlattr *)((const void *)request + offset))->nla_type;
}

/* Returns -1 if more is to come. */
static int take_reply(const struct nlmsghdr *header, const struct message *request,
		      struct answer *answer)
{
	const struct nlmsgerr *ack = NLMSG_DATA(header);

	if (header->nlmsg_type == NLMSG_ERROR)
		read_refusal(ack + 1, (const void *)header + header->nlmsg_len, request,
			     &answer->refusal);
	if (header->nlmsg_type == NLMSG_ERROR || header->nlmsg_type == NLMSG_DONE)
		return -ack->error;
	if (!answer->replies++ && header->nlmsg_len <= sizeof(answer->reply))
		memcpy(&answer->reply, header, header->nlmsg_len);
	return -1;
}

/* With no address given, the kernel asks for the rights of whoever opened the socket too. */
int netlink_call(int fd, const struct message *request, struct answer *answer)
{
	struct message buffer[2];
	int error = -1;

	*answer = (struct answer){};
	must(write(fd, request, request->header.nlmsg_len), "write to netlink");
	while (error < 0) {
		const struct nlmsghdr *header = &buffer->header;
		size_t size = must(read(fd, buffer, sizeof(buffer)), "read from netlink");

		for (; error < 0 && NLMSG_OK(header, size); header = NLMSG_NEXT(header, size))
			error = take_reply(header, request, answer);
	}
	return error;
}

static void look_up_family(int fd)
{
	struct message request;
	struct answer answer;

	message_init(&request, CTRL_CMD_GETFAMILY);
	request.header.nlmsg_type = GENL_ID_CTRL;
	message_put(&request, CTRL_ATTR_FAMILY_NAME, ADDRTRACE_GENL_NAME,
		    sizeof(ADDRTRACE_GENL_NAME));
	if (netlink_call(fd, &request, &answer))
		errx(EXIT_FAILURE, "there is no netlink family %s", ADDRTRACE_GENL_NAME);
	family = message_number(&answer.reply, CTRL_ATTR_FAMILY_ID);
	group = number(
		find_inside(find_inside(message_find(&answer.reply, CTRL_ATTR_MCAST_GROUPS), 1),
			    CTRL_ATTR_MCAST_GRP_ID));
}

static void set_option(int fd, int option, int value)
{
	must(setsockopt(fd, SOL_NETLINK, option, &value, sizeof(value)), "setsockopt");
}

int netlink_open(void)
{
	int fd = must(socket(AF_NETLINK, SOCK_RAW, NETLINK_GENERIC), "socket");
	struct sockaddr_nl address = { AF_NETLINK };

	must(bind(fd, (void *)&address, sizeof(address)), "bind");
	set_option(fd, NETLINK_EXT_ACK, true);
	set_option(fd, NETLINK_CAP_ACK, true);
	if (!family)
		look_up_family(fd);
	return fd;
}

int netlink_listen(void)
{
	int fd = netlink_open();

	set_option(fd, NETLINK_ADD_MEMBERSHIP, group);
	return fd;
}
