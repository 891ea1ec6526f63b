// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "control/ioctl.h"
#include "control/probe.h"
#include "control/session.h"
#include "sampling/remaps.h"

/* None holds a pointer or a long, so 32-bit callers need no translation. */
union argument {
	struct addrtrace_probe probe;
	struct addrtrace_description description;
	struct addrtrace_request request;
	struct addrtrace_refusal refusal;
	struct addrtrace_status status;
	struct addrtrace_cpu_status cpu_status;
	u32 event_id;
};

/* Returns @error, once its cause is in @answer. */
static int explain(int error, const struct refusal *refusal, struct addrtrace_refusal *answer)
{
	*answer = (struct addrtrace_refusal){ .attribute = refusal->attribute };
	if (refusal->message)
		strscpy(answer->message, refusal->message, sizeof(answer->message));
	return error;
}

static int dispatch(struct file *file, unsigned int command, union argument *argument)
{
	struct refusal why = {};
	int error;

	switch (command) {
	case ADDRTRACE_IOC_PROBE:
		error = at_session_permit(&why) ?: at_probe_cpu(&argument->probe, &why);
		return explain(error, &why, &argument->probe.refusal);
	case ADDRTRACE_IOC_DESCRIBE:
		error = at_session_permit(&why) ?: at_probe_event(&argument->description, &why);
		return explain(error, &why, &argument->description.refusal);
	case ADDRTRACE_IOC_START:
		return explain(at_session_start(&argument->request.config, file, &why), &why,
			       &argument->request.refusal);
	case ADDRTRACE_IOC_PAUSE:
		return explain(at_session_pause(&why), &why, &argument->refusal);
	case ADDRTRACE_IOC_RESUME:
		return explain(at_session_resume(&why), &why, &argument->refusal);
	case ADDRTRACE_IOC_STOP:
		return explain(at_session_stop(&why), &why, &argument->refusal);
	case ADDRTRACE_IOC_STATUS:
		return at_session_status(&argument->status, &why);
	case ADDRTRACE_IOC_CPU_STATUS:
		return at_session_cpu_status(&argument->cpu_status, &why);
	case ADDRTRACE_IOC_WATCH_REMAPS:
		return at_session_permit(&why) ?: at_remaps_watch(file, &argument->event_id);
	default:
		return -ENOTTY;
	}
}

static long control_ioctl(struct file *file, unsigned int command, unsigned long address)
{
	void __user *user = (void __user *)address;
	size_t size = _IOC_SIZE(command);
	union argument *argument;
	int error = -EFAULT;

	if (_IOC_TYPE(command) != ADDRTRACE_IOC_TYPE || size > sizeof(*argument))
		return -ENOTTY;
	argument = kzalloc(sizeof(*argument), GFP_KERNEL);
	if (!argument)
		return -ENOMEM;
	/* Both ways for every call, so that a bad pointer fails before anything has happened. */
	if (!copy_from_user(argument, user, size) && !copy_to_user(user, argument, size)) {
		error = dispatch(file, command, argument);
		if (error != -ENOTTY && copy_to_user(user, argument, size))
			error = -EFAULT;
	}
	kfree(argument);
	return error;
}

static int control_open(struct inode *inode, struct file *file)
{
	struct refusal refusal;

	return at_session_permit(&refusal) ?: stream_open(inode, file);
}

static int control_release(struct inode *inode, struct file *file)
{
	at_session_owner_gone(file);
	at_remaps_unwatch(file);
	return 0;
}

const struct file_operations at_ioctl_operations = {
	.owner = THIS_MODULE,
	.open = control_open,
	.release = control_release,
	.unlocked_ioctl = control_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};
