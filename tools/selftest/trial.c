// SPDX-License-Identifier: GPL-2.0
/*
 * The workers do a known amount of work in laps. Between laps the session is paused and the rings
 * are emptied, so that one reader keeps up with any number of CPUs, and is not sampled itself.
 */
#include <errno.h>

#include "cli/cli.h"
#include "base/clocks.h"
#include "selftest/intake.h"
#include "selftest/judge.h"
#include "selftest/nmis.h"
#include "selftest/totals.h"

/* Round on purpose: a fixed interval of this length would fall into step with the loops. */
#define LEAST_PERIOD 1024
#define WALK_PERIOD  256

/* Of each pattern from each worker. A lap without yields outlasts any PEBS buffer. */
#define LAP_SAMPLES	 20
#define LONG_LAP_SAMPLES 1280

/* On each CPU. The watchdog makes one in ten seconds. */
#define ENOUGH_NMIS 8

/* A trial gives up when so much time and so many due samples bring nothing that it lacks. */
#define PATIENCE    (NS_PER_SECOND / 2)
#define FAIR_CHANCE 60
#define TIME_LIMIT  (120 * NS_PER_SECOND)

#define BUFFER_SIZE (768 << 10)

struct run {
	struct trial *trial;
	struct addrtrace_session *session;
	struct addrtrace_streams *streams;
	struct crew *crew;
	struct lap lap;
	struct intake intake;
	bool counts_nmis;
	__u32 nmis_before[ADDRTRACE_MAX_CPUS], nmis[ADDRTRACE_MAX_CPUS];
};

static void plan_laps(struct run *run)
{
	struct trial *trial = run->trial;
	const struct trial_plan *plan = trial->plan;
	bool fills_buffer = plan->without_yields && trial_is_pebs(trial);
	__u64 accesses;

	trial->period = plan->period ?:
				       MAX(trial->event.min_period * 3,
					   fills_buffer ? WALK_PERIOD : LEAST_PERIOD);
	accesses = (__u64)trial->period * (fills_buffer ? LONG_LAP_SAMPLES : LAP_SAMPLES);
	run->lap = (struct lap){
		.patterns = plan->selected | plan->others,
		.accesses = (accesses + BURST - 1) / BURST * BURST,
		.without_yields = plan->without_yields,
	};
}

/* Lockdown refuses physical addresses. No other refusal may cost their check. */
static int start(struct run *run, struct addrtrace_error *error)
{
	struct addrtrace_config config = {
		.event = run->trial->plan->event,
		.period = run->trial->period,
		.min_latency = run->trial->plan->min_latency,
		.target = ADDRTRACE_TARGET_PROCESS,
		.target_id = run->crew->pid,
		.flags = ADDRTRACE_FLAG_PAUSED | ADDRTRACE_FLAG_PHYS,
		.max_overhead = ADDRTRACE_MAX_OVERHEAD,
		.buffer_size = BUFFER_SIZE,
	};
	int err;

	memcpy(config.cpus, run->crew->cpus.bits, sizeof(config.cpus));
	err = addrtrace_session_start(run->session, &config, error);
	if (!err || error->attribute != ADDRTRACE_ATTR_FLAGS)
		return err;
	config.flags &= ~ADDRTRACE_FLAG_PHYS;
	return addrtrace_session_start(run->session, &config, error);
}

/* Returns whether more is to come. */
static bool read_streams(struct run *run, int timeout_ms)
{
	struct addrtrace_error error;
	int more = addrtrace_streams_read(run->streams, timeout_ms, intake_consume, &run->intake,
					  &error);

	if (more < 0)
		die_error(&error);
	return more;
}

/* Returns how many samples of each pattern were due from each worker, at least. */
static double run_lap(struct run *run)
{
	struct addrtrace_error error;
	int err = addrtrace_session_resume(run->session, &error);

	if (!err) {
		crew_run(run->crew, &run->lap);
		err = addrtrace_session_pause(run->session, &error);
	}
	crew_read_frames(run->crew);
	if (!read_streams(run, 0))
		die("the test's session was ended from outside, by 'addrtrace stop' or by perf");
	if (err)
		die_error(&error);
	if (run->counts_nmis)
		nmis_count(run->nmis);
	return run->lap.accesses * intake_end_lap(&run->intake);
}

static __u32 nmis_taken(const struct run *run, int cpu)
{
	return run->nmis[cpu] - run->nmis_before[cpu];
}

/* The watchdog's NMIs would keep a hopeless trial going, so a CPU has enough or it has not. */
static __u64 lacking(const struct run *run)
{
	__u64 count = intake_lacking(&run->intake);

	for_each_cpu(cpu, &run->crew->cpus)
		count += run->counts_nmis && nmis_taken(run, cpu) < ENOUGH_NMIS;
	return count;
}

/* On a crowded machine, time alone says little. */
static void run_laps(struct run *run)
{
	__u64 limit = clock_ns(CLOCK_MONOTONIC) + TIME_LIMIT, give_up_at = 0;
	__u64 least = G_MAXUINT64;
	double due = 0;

	do {
		due += run_lap(run);
		if (lacking(run) < least) {
			least = lacking(run);
			give_up_at = clock_ns(CLOCK_MONOTONIC) + PATIENCE;
			due = 0;
		}
	} while (least && (due < FAIR_CHANCE || ms_until(give_up_at)) && ms_until(limit));
	while (!least && run->trial->plan->is_thorough && !totals_are_precise(run->trial) &&
	       ms_until(limit))
		run_lap(run);
}

/*
 * Without yields, little but the NMI empties the unit. If NMIs came and left it full, that shows
 * as a loss or in the estimates.
 */
static void judge_nmis(struct run *run)
{
	for_each_cpu(cpu, &run->crew->cpus)
		judge(run->trial->scores, CHECK_NMIS, nmis_taken(run, cpu) >= ENOUGH_NMIS,
		      "CPU %d took %u NMIs for %llu samples", cpu, nmis_taken(run, cpu),
		      run->intake.cpus[cpu].samples);
}

static void sample_laps(struct run *run)
{
	struct addrtrace_error error;

	if (addrtrace_streams_open(&run->streams, run->crew->cpus.bits, &error))
		die_error(&error);
	intake_init(&run->intake, run->trial, run->crew, &run->lap);
	run->counts_nmis = run->lap.without_yields && nmis_count(run->nmis_before);
	run_laps(run);
	if (addrtrace_session_stop(run->session, &error))
		die_error(&error);
	while (read_streams(run, -1))
		;
	addrtrace_streams_close(run->streams);
	if (run->counts_nmis)
		judge_nmis(run);
	intake_finish(&run->intake);
}

/* EOPNOTSUPP may also be about the kernel, and that must not pass for a missing event. */
static bool lacks_event(int err, const struct addrtrace_error *error)
{
	return err == -EOPNOTSUPP && (error->attribute == ADDRTRACE_ATTR_EVENT ||
				      error->attribute == ADDRTRACE_ATTR_MIN_LATENCY);
}

bool trial_run(struct trial *trial, struct addrtrace_session *session, struct crew *crew,
	       struct addrtrace_error *error)
{
	struct run run = { .trial = trial, .session = session, .crew = crew };
	int err, log;

	trial->event.cpu = trial->probe->cpu;
	trial->event.event = trial->plan->event;
	err = addrtrace_session_describe(session, &trial->event, error);
	if (err == -EOPNOTSUPP)
		return false;
	if (err)
		die_error(error);
	plan_laps(&run);
	err = start(&run, error);
	if (lacks_event(err, error))
		return false;
	if (err)
		die_error(error);
	log = nmis_watch_log();
	sample_laps(&run);
	nmis_judge_log(trial->scores, log);
	judge_promises(trial, crew);
	totals_judge(trial);
	return true;
}
