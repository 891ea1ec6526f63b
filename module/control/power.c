// SPDX-License-Identifier: GPL-2.0
#include <linux/reboot.h>
#include <linux/suspend.h>

#include "control/power.h"
#include "control/session.h"

static int on_sleep(struct notifier_block *block, unsigned long action, void *data)
{
	switch (action) {
	case PM_SUSPEND_PREPARE:
	case PM_HIBERNATION_PREPARE:
	case PM_RESTORE_PREPARE:
		at_session_suspend();
		return NOTIFY_OK;
	case PM_POST_SUSPEND:
	case PM_POST_HIBERNATION:
	case PM_POST_RESTORE:
		at_session_wake();
		return NOTIFY_OK;
	default:
		return NOTIFY_DONE;
	}
}

/* Without this, the next kernel would inherit a running unit and its NMIs. */
static int on_reboot(struct notifier_block *block, unsigned long action, void *data)
{
	at_session_shut_down();
	return NOTIFY_OK;
}

static struct notifier_block sleep_notifier = { .notifier_call = on_sleep };
static struct notifier_block reboot_notifier = { .notifier_call = on_reboot };

int __init at_power_init(void)
{
	int error = register_pm_notifier(&sleep_notifier);

	if (error)
		return error;
	error = register_reboot_notifier(&reboot_notifier);
	if (error)
		unregister_pm_notifier(&sleep_notifier);
	return error;
}

void at_power_exit(void)
{
	unregister_reboot_notifier(&reboot_notifier);
	unregister_pm_notifier(&sleep_notifier);
}
