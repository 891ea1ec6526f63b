// SPDX-License-Identifier: GPL-2.0
#include <linux/capability.h>
#include <linux/mutex.h>
#include <linux/security.h>
#include <linux/slab.h>

#include "control/config.h"
#include "control/device.h"
#include "control/netlink.h"
#include "control/session.h"
#include "sampling/cpus.h"
#include "sampling/hooks.h"
#include "stream/endpoint.h"

struct session {
	struct sampler_common common;
	struct sampler_set *cpus;
	u64 start_time;
	const struct file *owner; /* NULL if it lasts until it is stopped */
	u8 halted; /* ADDRTRACE_HALTED_PAUSED and ADDRTRACE_HALTED_SUSPENDED */
	enum addrtrace_end end;
};

static void end_if_unit_lost(struct work_struct *work);

static DECLARE_WORK(unit_lost_work, end_if_unit_lost);

/* Taken before the CPU hotplug lock. Nothing that the hooks call takes it. */
static DEFINE_MUTEX(session_lock);
/* Stays after its end, so that its streams and its books can still be read. */
static struct session *session;
static bool suspending;
static bool shutting_down;

/* Every call is checked, and not only open(), since a descriptor can be inherited. */
int at_session_permit(struct refusal *refusal)
{
	return perfmon_capable() ? 0 : at_refuse_unprivileged(refusal);
}

static int permit_config(const struct addrtrace_config *config, struct refusal *refusal)
{
	if ((config->flags & (ADDRTRACE_FLAG_KERNEL | ADDRTRACE_FLAG_PHYS)) &&
	    security_locked_down(LOCKDOWN_PERF))
		return at_refuse_setting(
			refusal, -EPERM, ADDRTRACE_ATTR_FLAGS,
			"kernel lockdown forbids kernel and physical addresses; trace without them");
	return 0;
}

static bool is_running(void)
{
	return session && !session->end;
}

static enum addrtrace_session_state state(void)
{
	if (!session)
		return ADDRTRACE_SESSION_NONE;
	if (session->end)
		return ADDRTRACE_SESSION_ENDED;
	return session->halted & ADDRTRACE_HALTED_PAUSED ? ADDRTRACE_SESSION_PAUSED :
							   ADDRTRACE_SESSION_RUNNING;
}

static void notify(void)
{
	at_netlink_notify(state(), session->end);
}

/* Takes the hardware, but leaves it stopped. */
static int take_hardware(struct session *new, struct refusal *refusal)
{
	struct target *target = &new->common.target;
	int error;

	new->cpus = at_cpus_create(&new->common, refusal);
	if (IS_ERR(new->cpus))
		return PTR_ERR(new->cpus);
	error = at_hooks_install(new->cpus, target, refusal);
	if (error)
		goto destroy_cpus;
	at_target_mark_existing(target);
	error = at_cpus_attach(refusal);
	if (error)
		goto detach;
	return 0;

detach:
	at_cpus_detach();
	at_hooks_remove(target);
destroy_cpus:
	at_cpus_destroy(new->cpus);
	return error;
}

static int prepare(struct session *new, struct refusal *refusal)
{
	struct machine machine = { at_device_cpus(), (u64)si_mem_available() << PAGE_SHIFT };
	struct sampler_common *common = &new->common;
	int error;

	error = at_config_check(&common->config, &machine, refusal) ?:
			permit_config(&common->config, refusal);
	if (error)
		return error;
	if (is_running())
		return at_refuse(
			refusal, -EBUSY,
			"another session is running; wait for it, or end it with 'addrtrace stop'");
	if (suspending || shutting_down)
		return at_refuse(refusal, -EBUSY,
				 "the machine is suspending or shutting down; try later");
	error = at_target_init(&common->target, &common->config, refusal) ?:
			take_hardware(new, refusal);
	if (error)
		at_target_destroy(&common->target);
	return error;
}

static void discard(void)
{
	if (!session)
		return;
	at_endpoints_withdraw();
	at_cpus_destroy(session->cpus);
	kfree(session);
	session = NULL;
}

static void launch(struct session *new)
{
	unsigned int i;

	discard();
	session = new;
	session->start_time = ktime_get_raw_ns();
	for (i = 0; i < session->cpus->count; i++) {
		struct sampler *sampler = session->cpus->samplers[i];

		at_stream_begin(sampler->stream, session->start_time);
		at_endpoint_offer(at_endpoint_of(sampler->cpu), sampler->stream);
	}
	at_endpoints_set_running(true);
	at_cpus_command(session->cpus, true, session->halted);
	notify();
}

/* A refusal changes nothing: even the streams of the last session can still be read. */
int at_session_start(const struct addrtrace_config *config, const struct file *owner,
		     struct refusal *refusal)
{
	struct session *new;
	int error;

	error = at_session_permit(refusal);
	if (error)
		return error;
	new = kzalloc(sizeof(*new), GFP_KERNEL);
	if (!new)
		return at_refuse_no_memory(refusal);
	new->common.config = *config;
	new->common.on_unit_lost = &unit_lost_work;
	new->owner = owner;
	if (config->flags & ADDRTRACE_FLAG_PAUSED)
		new->halted = ADDRTRACE_HALTED_PAUSED;

	mutex_lock(&session_lock);
	error = prepare(new, refusal);
	if (error)
		kfree(new);
	else
		launch(new);
	mutex_unlock(&session_lock);
	return error;
}

/* The hooks outlast the units by a grace period, in which they claim any NMI still on its way. */
static void finish(enum addrtrace_end end)
{
	unsigned int i;
	u64 time;

	if (!is_running())
		return;
	at_cpus_command(session->cpus, false, session->halted);
	time = ktime_get_raw_ns();
	at_cpus_detach();
	at_hooks_remove(&session->common.target);
	at_target_destroy(&session->common.target);
	at_endpoints_set_running(false);
	for (i = 0; i < session->cpus->count; i++)
		at_stream_finish(session->cpus->samplers[i]->stream, end, time);
	session->end = end;
	notify();
}

static void set_halted(u8 reason, bool halted)
{
	session->halted = halted ? session->halted | reason : session->halted & ~reason;
	at_cpus_command(session->cpus, true, session->halted);
}

static int change_state(enum addrtrace_session_state wanted, struct refusal *refusal)
{
	int error = at_session_permit(refusal);

	if (error)
		return error;
	mutex_lock(&session_lock);
	if (!is_running()) {
		error = at_refuse(refusal, -ENOENT,
				  "no session is running; begin one with 'addrtrace start'");
	} else if (wanted == ADDRTRACE_SESSION_ENDED) {
		finish(ADDRTRACE_END_STOPPED);
	} else if (wanted != state()) {
		set_halted(ADDRTRACE_HALTED_PAUSED, wanted == ADDRTRACE_SESSION_PAUSED);
		notify();
	}
	mutex_unlock(&session_lock);
	return error;
}

int at_session_pause(struct refusal *refusal)
{
	return change_state(ADDRTRACE_SESSION_PAUSED, refusal);
}

int at_session_resume(struct refusal *refusal)
{
	return change_state(ADDRTRACE_SESSION_RUNNING, refusal);
}

int at_session_stop(struct refusal *refusal)
{
	return change_state(ADDRTRACE_SESSION_ENDED, refusal);
}

int at_session_status(struct addrtrace_status *status, struct refusal *refusal)
{
	int error = at_session_permit(refusal);

	if (error)
		return error;
	memset(status, 0, sizeof(*status));
	mutex_lock(&session_lock);
	status->state = state();
	if (session) {
		status->end = session->end;
		status->start_time = session->start_time;
		status->config = session->common.config;
	}
	mutex_unlock(&session_lock);
	return 0;
}

int at_session_cpu_status(struct addrtrace_cpu_status *status, struct refusal *refusal)
{
	int error = at_session_permit(refusal);

	if (error)
		return error;
	mutex_lock(&session_lock);
	error = session ? at_cpus_report(session->cpus, status) : -ENODATA;
	mutex_unlock(&session_lock);
	return error;
}

void at_session_owner_gone(const struct file *owner)
{
	mutex_lock(&session_lock);
	if (session && session->owner == owner) {
		finish(ADDRTRACE_END_OWNER_GONE);
		discard();
	}
	mutex_unlock(&session_lock);
}

/* The session that queued this work may have ended since, and another may have begun. */
static void end_if_unit_lost(struct work_struct *work)
{
	mutex_lock(&session_lock);
	if (is_running() && READ_ONCE(session->common.unit_lost))
		finish(ADDRTRACE_END_UNIT_LOST);
	mutex_unlock(&session_lock);
}

/* Sleep clears the units, and the boot CPU gets no hotplug callback: so give them all back. */
void at_session_suspend(void)
{
	mutex_lock(&session_lock);
	suspending = true;
	if (is_running()) {
		set_halted(ADDRTRACE_HALTED_SUSPENDED, true);
		at_cpus_detach();
	}
	mutex_unlock(&session_lock);
}

void at_session_wake(void)
{
	struct refusal refusal;

	mutex_lock(&session_lock);
	suspending = false;
	if (is_running() && (session->halted & ADDRTRACE_HALTED_SUSPENDED)) {
		if (at_cpus_attach(&refusal))
			finish(ADDRTRACE_END_UNIT_LOST);
		else
			set_halted(ADDRTRACE_HALTED_SUSPENDED, false);
	}
	mutex_unlock(&session_lock);
}

/* No session can start after this. Readers that are open keep their streams. */
void at_session_shut_down(void)
{
	mutex_lock(&session_lock);
	shutting_down = true;
	finish(ADDRTRACE_END_SHUTDOWN);
	discard();
	mutex_unlock(&session_lock);
	cancel_work_sync(&unit_lost_work);
}
