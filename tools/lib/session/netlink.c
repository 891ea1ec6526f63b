// SPDX-License-Identifier: GPL-2.0
/* Control through generic netlink. */
#include <errno.h>
#include <netlink/genl/ctrl.h>
#include <netlink/genl/family.h>
#include <netlink/genl/genl.h>
#include <stdbool.h>

#include "attributes.h"
#include "lib/session/transport.h"

/* One request, and what becomes of its replies. */
struct exchange {
	enum addrtrace_cmd command;
	int flags;
	const struct addrtrace_config *config; /* to send, or NULL */
	nl_recvmsg_msg_cb_t on_reply;
	void *result;
	struct nl_msg *request;
	struct addrtrace_error *error;
	int err;
	bool done;
};

static void read_fields(struct nl_msg *reply, const struct field *field, void *structure)
{
	for (; field->size; field++) {
		struct nlattr *found = nlmsg_find_attr(nlmsg_hdr(reply), GENL_HDRLEN,
						       field->attribute);

		nla_memcpy((char *)structure + field->offset, found, field->size);
	}
}

static int on_status(struct nl_msg *reply, void *result)
{
	struct addrtrace_status *status = result;

	read_fields(reply, status_fields, status);
	read_fields(reply, config_fields, &status->config);
	return NL_OK;
}

static int on_cpu(struct nl_msg *reply, void *cpus)
{
	struct addrtrace_cpu_status status = {};

	read_fields(reply, cpu_fields, &status);
	g_array_append_val(cpus, status);
	return NL_OK;
}

static unsigned int attribute_at(struct nl_msg *request, __u32 offset)
{
	struct nlmsghdr *header = nlmsg_hdr(request);

	if (offset + NLA_HDRLEN > header->nlmsg_len)
		return 0;
	return nla_type((struct nlattr *)((char *)header + offset));
}

/* libnl 3.7 does not read extended acks. They follow the first @skip bytes of the payload. */
static int conclude(struct exchange *exchange, struct nlmsghdr *ack, int skip)
{
	struct nlattr *message = nlmsg_find_attr(ack, skip, NLMSGERR_ATTR_MSG);
	struct nlattr *offset = nlmsg_find_attr(ack, skip, NLMSGERR_ATTR_OFFS);
	unsigned int attribute = offset ? attribute_at(exchange->request, nla_get_u32(offset)) : 0;
	int code = -*(int *)nlmsg_data(ack);

	exchange->done = true;
	if (code > 0)
		exchange->err = fail_refused(exchange->error, code, attribute,
					     message ? nla_get_string(message) : "");
	return NL_STOP;
}

static int on_error(struct sockaddr_nl *sender G_GNUC_UNUSED, struct nlmsgerr *ack, void *exchange)
{
	return conclude(exchange, (struct nlmsghdr *)((char *)ack - NLMSG_HDRLEN), sizeof(*ack));
}

static int on_ack(struct nl_msg *ack, void *exchange)
{
	return conclude(exchange, nlmsg_hdr(ack), sizeof(struct nlmsgerr));
}

static int on_end_of_dump(struct nl_msg *end, void *exchange)
{
	return conclude(exchange, nlmsg_hdr(end), sizeof(int));
}

static int fail_libnl(struct addrtrace_error *error, int err)
{
	return addrtrace_fail(error, EIO, "cannot reach the module by netlink: %s",
			      nl_geterror(err));
}

/* Defaults are sent too, so that a refusal can point at any setting. */
static int send_request(struct addrtrace_session *session, const struct exchange *exchange)
{
	const char *config = (const char *)exchange->config;
	int err = 0;

	genlmsg_put(exchange->request, NL_AUTO_PORT, NL_AUTO_SEQ, session->family, 0,
		    exchange->flags, exchange->command, ADDRTRACE_GENL_VERSION);
	for (const struct field *field = config_fields; config && field->size && !err; field++)
		err = nla_put(exchange->request, field->attribute, field->size,
			      config + field->offset);
	return err ? err : nl_send_auto(session->socket, exchange->request);
}

static int converse(struct addrtrace_session *session, struct exchange exchange)
{
	struct nl_sock *socket = session->socket;
	int err;

	exchange.request = nlmsg_alloc();
	if (!exchange.request)
		return fail_libnl(exchange.error, NLE_NOMEM);
	nl_socket_modify_cb(socket, NL_CB_VALID, NL_CB_CUSTOM, exchange.on_reply, exchange.result);
	nl_socket_modify_cb(socket, NL_CB_ACK, NL_CB_CUSTOM, on_ack, &exchange);
	nl_socket_modify_cb(socket, NL_CB_FINISH, NL_CB_CUSTOM, on_end_of_dump, &exchange);
	nl_socket_modify_err_cb(socket, NL_CB_CUSTOM, on_error, &exchange);
	err = send_request(session, &exchange);
	while (err >= 0 && !exchange.done)
		err = nl_recvmsgs_default(socket);
	nlmsg_free(exchange.request);
	return exchange.done ? exchange.err : fail_libnl(exchange.error, err);
}

static int find_family(struct addrtrace_session *session, struct addrtrace_error *error)
{
	struct genl_family *family;
	struct nl_cache *families;
	unsigned int version;
	int err = genl_ctrl_alloc_cache(session->socket, &families);

	if (err)
		return fail_libnl(error, err);
	family = genl_ctrl_search_by_name(families, ADDRTRACE_GENL_NAME);
	nl_cache_free(families);
	if (!family)
		return addrtrace_fail(error, ENETUNREACH,
				      "the module answers netlink only in the initial network "
				      "namespace: run this there, or use 'addrtrace record'");
	session->family = genl_family_get_id(family);
	version = genl_family_get_version(family);
	genl_family_put(family);
	return version == ADDRTRACE_GENL_VERSION ? 0 : fail_other_version(error);
}

static int netlink_open(struct addrtrace_session *session, struct addrtrace_error *error)
{
	const int on = 1;
	int err, fd;

	session->socket = nl_socket_alloc();
	err = session->socket ? genl_connect(session->socket) : NLE_NOMEM;
	if (err)
		return fail_libnl(error, err);
	fd = nl_socket_get_fd(session->socket);
	if (setsockopt(fd, SOL_NETLINK, NETLINK_EXT_ACK, &on, sizeof(on)) ||
	    setsockopt(fd, SOL_NETLINK, NETLINK_CAP_ACK, &on, sizeof(on)))
		return addrtrace_fail(error, errno, "cannot ask netlink for extended acks: %m");
	return find_family(session, error);
}

static void netlink_close(struct addrtrace_session *session)
{
	nl_socket_free(session->socket);
}

static int netlink_start(struct addrtrace_session *session, const struct addrtrace_config *config,
			 struct addrtrace_error *error)
{
	struct exchange start = { ADDRTRACE_CMD_START, .config = config, .error = error };

	return converse(session, start);
}

static int netlink_change(struct addrtrace_session *session, enum addrtrace_cmd command,
			  struct addrtrace_error *error)
{
	return converse(session, (struct exchange){ command, .error = error });
}

static int netlink_status(struct addrtrace_session *session, struct addrtrace_status *status,
			  struct addrtrace_error *error)
{
	struct exchange query = {
		.command = ADDRTRACE_CMD_STATUS,
		.on_reply = on_status,
		.result = status,
		.error = error,
	};

	return converse(session, query);
}

static int netlink_cpus(struct addrtrace_session *session, GArray *cpus,
			struct addrtrace_error *error)
{
	struct exchange dump = {
		.command = ADDRTRACE_CMD_CPU_STATUS,
		.flags = NLM_F_DUMP,
		.on_reply = on_cpu,
		.result = cpus,
		.error = error,
	};

	return converse(session, dump);
}

const struct transport netlink_transport = {
	.open = netlink_open,
	.close = netlink_close,
	.start = netlink_start,
	.change = netlink_change,
	.status = netlink_status,
	.cpus = netlink_cpus,
};
