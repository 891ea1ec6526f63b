// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "lib/session/loader.h"
#include "lib/session/transport.h"

int fail_refused(struct addrtrace_error *error, int code, unsigned int attribute,
		 const char *message)
{
	if (*message)
		addrtrace_fail(error, code, "%s", message);
	else if (code == EPERM)
		addrtrace_fail(error, code, "sampling needs root or CAP_PERFMON: use sudo");
	else
		addrtrace_fail(error, code, "the module refused: %m");
	if (error)
		error->attribute = attribute;
	return -code;
}

int fail_other_version(struct addrtrace_error *error)
{
	return addrtrace_fail(error, EPROTO,
			      "the loaded module is of another version than this program (%s): "
			      "install both from one release, then run 'sudo rmmod addrtrace'",
			      PACKAGE_VERSION);
}

int addrtrace_session_open(struct addrtrace_session **result, unsigned int flags,
			   struct addrtrace_error *error)
{
	struct addrtrace_session *session;
	int err;

	if (!addrtrace_module_is_loaded()) {
		if (flags & ADDRTRACE_OPEN_NO_LOAD)
			return addrtrace_fail(error, ENODEV,
					      "there is no session: the module is not loaded");
		err = module_load(error);
		if (err)
			return err;
	}
	session = g_new0(struct addrtrace_session, 1);
	session->fd = -1;
	session->transport = flags & ADDRTRACE_OPEN_NETLINK ? &netlink_transport : &ioctl_transport;
	err = session->transport->open(session, error);
	if (err)
		addrtrace_session_close(session);
	else
		*result = session;
	return err;
}

void addrtrace_session_close(struct addrtrace_session *session)
{
	if (session)
		session->transport->close(session);
	g_free(session);
}

int addrtrace_session_start(struct addrtrace_session *session,
			    const struct addrtrace_config *config, struct addrtrace_error *error)
{
	return session->transport->start(session, config, error);
}

int addrtrace_session_pause(struct addrtrace_session *session, struct addrtrace_error *error)
{
	return session->transport->change(session, ADDRTRACE_CMD_PAUSE, error);
}

int addrtrace_session_resume(struct addrtrace_session *session, struct addrtrace_error *error)
{
	return session->transport->change(session, ADDRTRACE_CMD_RESUME, error);
}

int addrtrace_session_stop(struct addrtrace_session *session, struct addrtrace_error *error)
{
	return session->transport->change(session, ADDRTRACE_CMD_STOP, error);
}

int addrtrace_session_status(struct addrtrace_session *session, struct addrtrace_status *status,
			     struct addrtrace_error *error)
{
	*status = (struct addrtrace_status){};
	return session->transport->status(session, status, error);
}

int addrtrace_session_cpus(struct addrtrace_session *session, struct addrtrace_cpu_status **cpus,
			   size_t *count, struct addrtrace_error *error)
{
	g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(**cpus));
	int err = session->transport->cpus(session, found, error);

	if (!err)
		*cpus = g_array_steal(found, count);
	return err;
}
