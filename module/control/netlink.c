// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>
#include <net/genetlink.h>

#include "control/netlink.h"
#include "control/session.h"
#include "shared/attributes.h"

/* Types only: the values are the session's to check. */
static const struct nla_policy start_policy[] = {
	[ADDRTRACE_ATTR_PAD] = { .type = NLA_BINARY },
	[ADDRTRACE_ATTR_EVENT... ADDRTRACE_ATTR_MAX_OVERHEAD] = { .type = NLA_U32 },
	[ADDRTRACE_ATTR_BUFFER_SIZE... ADDRTRACE_ATTR_RANGE_TO] = { .type = NLA_U64 },
	[ADDRTRACE_ATTR_CPUS] = { .type = NLA_BINARY, .len = ADDRTRACE_MAX_CPUS / BITS_PER_BYTE },
};

static struct genl_family family;

static void get_fields(void *structure, const struct field *field, struct nlattr **attributes)
{
	for (; field->attribute; field++)
		if (attributes[field->attribute])
			nla_memcpy(structure + field->offset, attributes[field->attribute],
				   field->size);
}

static int put_fields(struct sk_buff *message, const struct field *field, const void *structure)
{
	for (; field->attribute; field++)
		if (nla_put_64bit(message, field->attribute, field->size, structure + field->offset,
				  ADDRTRACE_ATTR_PAD))
			return -EMSGSIZE;
	return 0;
}

/*
 * The session checks the sender. Whoever opened the socket must have the right too, or a
 * set-uid program could be made to write the request.
 */
static int permit_opener(const struct sk_buff *request, struct refusal *refusal)
{
	if (netlink_capable(request, CAP_PERFMON) || netlink_capable(request, CAP_SYS_ADMIN))
		return 0;
	return at_refuse_unprivileged(refusal);
}

static int start(struct genl_info *info, struct refusal *refusal)
{
	struct addrtrace_config *config = kzalloc(sizeof(*config), GFP_KERNEL);
	int error;

	if (!config)
		return at_refuse_no_memory(refusal);
	get_fields(config, config_fields, info->attrs);
	error = at_session_start(config, NULL, refusal);
	if (error && refusal->attribute < ARRAY_SIZE(start_policy))
		NL_SET_BAD_ATTR(info->extack, info->attrs[refusal->attribute]);
	kfree(config);
	return error;
}

static int reply_status(struct genl_info *info, const struct addrtrace_status *status)
{
	struct sk_buff *reply = genlmsg_new(NLMSG_DEFAULT_SIZE, GFP_KERNEL);
	void *header;

	if (!reply)
		return -ENOMEM;
	header = genlmsg_put_reply(reply, info, &family, 0, ADDRTRACE_CMD_STATUS);
	if (!header || put_fields(reply, status_fields, status) ||
	    put_fields(reply, config_fields, &status->config)) {
		nlmsg_free(reply);
		return -EMSGSIZE;
	}
	genlmsg_end(reply, header);
	return genlmsg_reply(reply, info);
}

static int status(struct genl_info *info, struct refusal *refusal)
{
	struct addrtrace_status *status = kmalloc(sizeof(*status), GFP_KERNEL);
	int error;

	if (!status)
		return at_refuse_no_memory(refusal);
	error = at_session_status(status, refusal) ?: reply_status(info, status);
	kfree(status);
	return error;
}

static int dispatch(struct genl_info *info, struct refusal *refusal)
{
	switch (info->genlhdr->cmd) {
	case ADDRTRACE_CMD_START:
		return start(info, refusal);
	case ADDRTRACE_CMD_PAUSE:
		return at_session_pause(refusal);
	case ADDRTRACE_CMD_RESUME:
		return at_session_resume(refusal);
	case ADDRTRACE_CMD_STOP:
		return at_session_stop(refusal);
	default:
		return status(info, refusal);
	}
}

static int handle_request(struct sk_buff *request, struct genl_info *info)
{
	struct refusal refusal = {};
	int error = permit_opener(request, &refusal) ?: dispatch(info, &refusal);

	info->extack->_msg = refusal.message;
	return error;
}

static int put_cpu_status(struct sk_buff *reply, struct netlink_callback *dump,
			  const struct addrtrace_cpu_status *status)
{
	void *header = genlmsg_put(reply, NETLINK_CB(dump->skb).portid, dump->nlh->nlmsg_seq,
				   &family, NLM_F_MULTI, ADDRTRACE_CMD_CPU_STATUS);

	if (!header)
		return -EMSGSIZE;
	if (put_fields(reply, cpu_fields, status)) {
		genlmsg_cancel(reply, header);
		return -EMSGSIZE;
	}
	genlmsg_end(reply, header);
	return 0;
}

static int dump_cpus(struct sk_buff *reply, struct netlink_callback *dump)
{
	long *next_cpu = &dump->args[0];

	for (; *next_cpu < nr_cpu_ids; ++*next_cpu) {
		struct addrtrace_cpu_status status = { .cpu = *next_cpu };
		struct refusal refusal = {};
		int error = permit_opener(dump->skb, &refusal) ?:
				    at_session_cpu_status(&status, &refusal);

		if (error == -ENODATA)
			continue;
		if (error) {
			dump->extack->_msg = refusal.message;
			return error;
		}
		if (put_cpu_status(reply, dump, &status))
			break;
	}
	return reply->len;
}

/* Best effort, like all multicast: a listener that must be sure asks for the status. */
void at_netlink_notify(enum addrtrace_session_state state, enum addrtrace_end end)
{
	struct sk_buff *message = genlmsg_new(2 * nla_total_size(sizeof(u32)), GFP_KERNEL);
	void *header;

	if (!message)
		return;
	header = genlmsg_put(message, 0, 0, &family, 0, ADDRTRACE_CMD_NOTIFY);
	if (!header || nla_put_u32(message, ADDRTRACE_ATTR_STATE, state) ||
	    nla_put_u32(message, ADDRTRACE_ATTR_END, end)) {
		nlmsg_free(message);
		return;
	}
	genlmsg_end(message, header);
	genlmsg_multicast(&family, message, 0, 0, GFP_KERNEL);
}

/* An operation without a policy accepts no attribute. */
static const struct genl_ops operations[] = {
	{
		.cmd = ADDRTRACE_CMD_START,
		.doit = handle_request,
		.policy = start_policy,
		.maxattr = ARRAY_SIZE(start_policy) - 1,
	},
	{ .cmd = ADDRTRACE_CMD_PAUSE, .doit = handle_request },
	{ .cmd = ADDRTRACE_CMD_RESUME, .doit = handle_request },
	{ .cmd = ADDRTRACE_CMD_STOP, .doit = handle_request },
	{ .cmd = ADDRTRACE_CMD_STATUS, .doit = handle_request },
	{ .cmd = ADDRTRACE_CMD_CPU_STATUS, .dumpit = dump_cpus },
};

static const struct genl_multicast_group groups[] = { { .name = ADDRTRACE_GENL_GROUP } };

static struct genl_family family __ro_after_init = {
	.name = ADDRTRACE_GENL_NAME,
	.version = ADDRTRACE_GENL_VERSION,
	.module = THIS_MODULE,
	.parallel_ops = true,
	.ops = operations,
	.n_ops = ARRAY_SIZE(operations),
	.mcgrps = groups,
	.n_mcgrps = ARRAY_SIZE(groups),
};

int __init at_netlink_family_init(void)
{
	return genl_register_family(&family);
}

void at_netlink_family_exit(void)
{
	genl_unregister_family(&family);
}
