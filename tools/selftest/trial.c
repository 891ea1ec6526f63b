// SPDX-License-Identifier: GPL-2.0
/*
 * The workers do a known amount of work in laps. Between laps the session is paused and the rings
 * are emptied, so that one reader keeps up with any number of CPUs, and is not sampled itself.
 */
#include <errno.h>

#include "base/clocks.h"
#include "selftest/collector.h"
#include "selftest/judge.h"
#include "selftest/nmis.h"
#include "selftest/totals.h"

/* Round on purpose: a fixed interval of this length would fall into step with the loops. */
#define LEAST_PERIOD 1024
#define WALK_PERIOD  256

/* Samples of each pattern from each worker in a lap. The long lap overfills any PEBS buffer. */
#define LAP_SAMPLES	 20
#define LONG_LAP_SAMPLES 1280

/* Each CPU must take this many NMIs. The watchdog alone makes only one in ten seconds. */
#define ENOUGH_NMIS 8

/* A trial gives up after no progress for this long, although this many samples were due. */
#define PATIENCE    (NS_PER_SECOND / 2)
#define FAIR_CHANCE 60
#define TIME_LIMIT  (120 * NS_PER_SECOND)

#define BUFFER_SIZE (768 << 10)

struct run {
	struct trial *trial;
	struct addrtrace_session *session;
	struct addrtrace_streams *streams;
	struct workload *workload;
	struct lap lap;
	struct collector collector;
	double due; /* least samples of each pattern from each worker, since the last progress */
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

/* Lockdown refuses physical addresses, and only that refusal lets a trial go on without them. */
static int start(struct run *run, struct addrtrace_error *error)
{
	struct addrtrace_config config = {
		.event = run->trial->plan->event,
		.period = run->trial->period,
		.min_latency = run->trial->plan->min_latency,
		.target = ADDRTRACE_TARGET_PROCESS,
		.target_id = run->workload->pid,
		.flags = ADDRTRACE_FLAG_PAUSED | ADDRTRACE_FLAG_PHYS,
		.max_overhead = ADDRTRACE_MAX_OVERHEAD,
		.buffer_size = BUFFER_SIZE,
	};
	int err;

	memcpy(config.cpus, run->workload->cpus.bits, sizeof(config.cpus));
	err = addrtrace_session_start(run->session, &config, error);
	if (!err || error->attribute != ADDRTRACE_ATTR_FLAGS)
		return err;
	config.flags &= ~ADDRTRACE_FLAG_PHYS;
	return addrtrace_session_start(run->session, &config, error);
}

/* Returns as addrtrace_streams_read() does. */
static int read_streams(struct run *run, int timeout_ms, struct addrtrace_error *error)
{
	return addrtrace_streams_read(run->streams, timeout_ms, collector_consume, &run->collector,
				      error);
}

/* The streams are read even after a refusal, because their end explains it better. */
static int run_lap(struct run *run, struct addrtrace_error *error)
{
	int err = addrtrace_session_resume(run->session, error);
	int unfinished;

	if (!err) {
		workload_run(run->workload, &run->lap);
		err = addrtrace_session_pause(run->session, error);
	}
	workload_read_frames(run->workload);
	unfinished = read_streams(run, 0, error);
	if (unfinished < 0)
		return unfinished;
	if (!unfinished)
		return addrtrace_fail(
			error, ECANCELED,
			"the test's session was ended from outside, by 'addrtrace stop' or by perf");
	if (err)
		return err;
	if (run->counts_nmis)
		nmis_count(run->nmis);
	run->due += run->lap.accesses * collector_end_lap(&run->collector);
	return 0;
}

static __u32 nmis_taken(const struct run *run, int cpu)
{
	return run->nmis[cpu] - run->nmis_before[cpu];
}

/* A CPU that lacks NMIs counts once. Otherwise each of the watchdog's would look like progress. */
static __u64 lacking(const struct run *run)
{
	__u64 count = collector_lacking(&run->collector);

	for_each_cpu(cpu, &run->workload->cpus)
		count += run->counts_nmis && nmis_taken(run, cpu) < ENOUGH_NMIS;
	return count;
}

/* On a crowded machine the workers may hardly run, so time alone is no reason to give up. */
static int run_laps(struct run *run, struct addrtrace_error *error)
{
	__u64 limit = clock_ns(CLOCK_MONOTONIC) + TIME_LIMIT, give_up_at = 0;
	__u64 least = G_MAXUINT64;
	int err;

	do {
		err = run_lap(run, error);
		if (err)
			return err;
		if (lacking(run) < least) {
			least = lacking(run);
			give_up_at = clock_ns(CLOCK_MONOTONIC) + PATIENCE;
			run->due = 0;
		}
	} while (least && (run->due < FAIR_CHANCE || ms_until(give_up_at)) && ms_until(limit));
	while (!err && !least && run->trial->plan->is_thorough && !totals_are_precise(run->trial) &&
	       ms_until(limit))
		err = run_lap(run, error);
	return err;
}

/*
 * Without yields, little but the NMI empties the unit. If NMIs came and left it full, that shows
 * as a loss or in the estimates.
 */
static void judge_nmis(struct run *run)
{
	for_each_cpu(cpu, &run->workload->cpus)
		judge(run->trial->scores, CHECK_NMIS, nmis_taken(run, cpu) >= ENOUGH_NMIS,
		      "CPU %d took %u NMIs for %llu samples", cpu, nmis_taken(run, cpu),
		      run->collector.cpus[cpu].samples);
}

static int stop(struct run *run, struct addrtrace_error *error)
{
	int unfinished, err = addrtrace_session_stop(run->session, error);

	if (err)
		return err;
	do {
		unfinished = read_streams(run, -1, error);
	} while (unfinished > 0);
	return unfinished;
}

static int sample_laps(struct run *run, struct addrtrace_error *error)
{
	int err = addrtrace_streams_open(&run->streams, run->workload->cpus.bits, error);

	if (err)
		return err;
	collector_init(&run->collector, run->trial, run->workload, &run->lap);
	run->counts_nmis = run->lap.without_yields && nmis_count(run->nmis_before);
	err = run_laps(run, error) ?: stop(run, error);
	addrtrace_streams_close(run->streams);
	if (run->counts_nmis)
		judge_nmis(run);
	collector_finish(&run->collector);
	return err;
}

/* EOPNOTSUPP may also be about the kernel, and that must not pass for a missing event. */
static bool lacks_event(int err, const struct addrtrace_error *error)
{
	return err == -EOPNOTSUPP && (error->attribute == ADDRTRACE_ATTR_EVENT ||
				      error->attribute == ADDRTRACE_ATTR_MIN_LATENCY);
}

int trial_run(struct trial *trial, struct addrtrace_session *session, struct workload *workload,
	      struct addrtrace_error *error)
{
	struct run run = { .trial = trial, .session = session, .workload = workload };
	int err, log;

	trial->event.cpu = trial->probe->cpu;
	trial->event.event = trial->plan->event;
	err = addrtrace_session_describe(session, &trial->event, error);
	trial->lacks_event = err == -EOPNOTSUPP;
	if (err)
		return err;
	plan_laps(&run);
	err = start(&run, error);
	trial->lacks_event = lacks_event(err, error);
	if (err)
		return err;
	log = nmis_watch_log();
	err = sample_laps(&run, error);
	nmis_judge_log(trial->scores, log);
	judge_promises(trial, workload);
	totals_judge(trial);
	return err;
}
