// SPDX-License-Identifier: GPL-2.0
/* Control through /dev/addrtrace/control. */
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/cpus.h"
#include "lib/session/device.h"
#include "lib/session/transport.h"

/* @refusal lies within @argument, or is NULL if the request has none. */
static int call(struct addrtrace_session *session, unsigned long request, void *argument,
		struct addrtrace_refusal *refusal, struct addrtrace_error *error)
{
	static const struct addrtrace_refusal wordless;
	const struct addrtrace_refusal *why = refusal ? refusal : &wordless;

	if (session->fd < 0)
		return addrtrace_fail(error, EINVAL, "only an ioctl connection can ask this");
	if (refusal)
		*refusal = wordless;
	if (!ioctl(session->fd, request, argument))
		return 0;
	/* A request's number holds the size of its structure. */
	if (errno == ENOTTY)
		return fail_other_version(error);
	return fail_refused(error, errno, why->attribute, why->message);
}

int addrtrace_session_probe(struct addrtrace_session *session, struct addrtrace_probe *probe,
			    struct addrtrace_error *error)
{
	return call(session, ADDRTRACE_IOC_PROBE, probe, &probe->refusal, error);
}

int addrtrace_session_describe(struct addrtrace_session *session,
			       struct addrtrace_description *description,
			       struct addrtrace_error *error)
{
	return call(session, ADDRTRACE_IOC_DESCRIBE, description, &description->refusal, error);
}

int addrtrace_session_watch_remaps(struct addrtrace_session *session, __u32 *event_id,
				   struct addrtrace_error *error)
{
	return call(session, ADDRTRACE_IOC_WATCH_REMAPS, event_id, NULL, error);
}

static int ioctl_open(struct addrtrace_session *session, struct addrtrace_error *error)
{
	struct addrtrace_probe probe = { .cpu = sched_getcpu() };
	int err;

	session->fd = device_open("control", O_RDWR, error);
	if (session->fd < 0)
		return session->fd;
	/* Any other failure is left for the call that the user asked for to explain. */
	err = addrtrace_session_probe(session, &probe, NULL);
	if (err == -EPROTO || (!err && probe.version != ADDRTRACE_ABI_VERSION))
		return fail_other_version(error);
	return 0;
}

static void ioctl_close(struct addrtrace_session *session)
{
	if (session->fd >= 0)
		close(session->fd);
}

static int ioctl_start(struct addrtrace_session *session, const struct addrtrace_config *config,
		       struct addrtrace_error *error)
{
	struct addrtrace_request request = { .config = *config };

	return call(session, ADDRTRACE_IOC_START, &request, &request.refusal, error);
}

static int ioctl_change(struct addrtrace_session *session, enum addrtrace_cmd command,
			struct addrtrace_error *error)
{
	static const unsigned long requests[] = {
		[ADDRTRACE_CMD_PAUSE] = ADDRTRACE_IOC_PAUSE,
		[ADDRTRACE_CMD_RESUME] = ADDRTRACE_IOC_RESUME,
		[ADDRTRACE_CMD_STOP] = ADDRTRACE_IOC_STOP,
	};
	struct addrtrace_refusal refusal;

	return call(session, requests[command], &refusal, &refusal, error);
}

static int ioctl_status(struct addrtrace_session *session, struct addrtrace_status *status,
			struct addrtrace_error *error)
{
	return call(session, ADDRTRACE_IOC_STATUS, status, NULL, error);
}

static int ioctl_cpus(struct addrtrace_session *session, GArray *cpus,
		      struct addrtrace_error *error)
{
	struct cpus present;

	cpus_present(&present);
	for_each_cpu(cpu, &present) {
		struct addrtrace_cpu_status status = { .cpu = cpu };
		int err = call(session, ADDRTRACE_IOC_CPU_STATUS, &status, NULL, error);

		if (!err)
			g_array_append_val(cpus, status);
		else if (err != -ENODATA)
			return err;
	}
	return 0;
}

const struct transport ioctl_transport = {
	.open = ioctl_open,
	.close = ioctl_close,
	.start = ioctl_start,
	.change = ioctl_change,
	.status = ioctl_status,
	.cpus = ioctl_cpus,
};
