/* SPDX-License-Identifier: GPL-2.0 */
/* The cause of a failed request, on its way to whichever transport asked. */
#ifndef ADDRTRACE_REFUSAL_H
#define ADDRTRACE_REFUSAL_H

#include <linux/addrtrace.h>
#include <linux/errno.h>

struct refusal {
	enum addrtrace_attr attribute;
	const char *message; /* a constant, because netlink sends it after we have returned */
};

static inline int at_refuse_setting(struct refusal *refusal, int error,
				    enum addrtrace_attr attribute, const char *message)
{
	*refusal = (struct refusal){ attribute, message };
	return error;
}

static inline int at_refuse(struct refusal *refusal, int error, const char *message)
{
	return at_refuse_setting(refusal, error, ADDRTRACE_ATTR_UNSPEC, message);
}

static inline int at_refuse_no_memory(struct refusal *refusal)
{
	return at_refuse(refusal, -ENOMEM, "the kernel is out of memory; free some and try again");
}

static inline int at_refuse_unprivileged(struct refusal *refusal)
{
	return at_refuse(refusal, -EPERM, "addrtrace needs root or CAP_PERFMON; run it with sudo");
}

#endif
