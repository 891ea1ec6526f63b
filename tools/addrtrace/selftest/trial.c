// SPDX-License-Identifier: GPL-2.0
#include "books.h"
#include "cli.h"
#include "clocks.h"
#include "trial.h"

#define ENOUGH		 25 /* samples of each pattern from each worker */
#define PATIENCE	 (2 * NS_PER_SECOND) /* without a sample that was still needed */
#define FAIR_CHANCE	 50 /* rounds, which make some twenty times the samples needed */
#define POLL_MS		 100
#define OVERHEAD_PERCENT 50
#define BUFFER_SIZE	 (384 << 10)
#define MAX_KEPT	 4096 /* samples from each CPU */

struct kept {
	int cpu;
	struct addrtrace_sample sample;
};

struct run {
	struct trial *trial;
	struct crew crew;
	GArray *kept; /* judged at the end, when it is known which pages stayed put */
	__u64 give_up_at;
	__u64 samples[ADDRTRACE_MAX_CPUS];
};

static __u64 scarcest(const struct run *run, const struct worker *worker)
{
	__u64 least = G_MAXUINT64;

	for (int pattern = 0; pattern < PATTERN_COUNT; pattern++) {
		if (trial_wants(run->trial, pattern))
			least = MIN(least, worker->seen[pattern]);
	}
	return least;
}

static void take_sample(struct run *run, int cpu, const struct addrtrace_sample *sample)
{
	struct kept kept = { cpu, *sample };
	enum pattern pattern;
	struct worker *worker = crew_find(&run->crew, sample->vaddr, &pattern);
	bool needed = worker && worker->seen[pattern]++ < ENOUGH;

	if (needed)
		run->give_up_at = clock_ns(CLOCK_MONOTONIC) + PATIENCE;
	if (run->samples[cpu]++ < MAX_KEPT || needed)
		g_array_append_val(run->kept, kept);
}

static void take_totals(struct run *run, int cpu, const struct addrtrace_books *books)
{
	books_add(&run->trial->books, books);
	judge(run->trial, CHECK_BOOKS, books_balance(books) && books->written == run->samples[cpu],
	      "CPU %d delivered %llu samples, and booked %llu = %llu + %llu + %llu + %llu", cpu,
	      run->samples[cpu], books->taken, books->written, books->filtered, books->invalid,
	      books->lost);
}

static int take(void *run, unsigned int cpu, const union addrtrace_record *records, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (records[i].type == ADDRTRACE_RECORD_SAMPLE)
			take_sample(run, cpu, &records[i].sample);
		else if (records[i].type == ADDRTRACE_RECORD_TOTALS)
			take_totals(run, cpu, &records[i].totals.books);
	}
	return 0;
}

/* A CPU's workers go home together, which leaves time for the rest. Returns whether all have. */
static bool dismiss_finished(struct run *run)
{
	bool all = true;

	for (size_t first = 0; first < run->crew.count; first += WORKERS_PER_CPU) {
		struct worker *workers = &run->crew.workers[first];
		bool finished = true;

		for (int i = 0; i < WORKERS_PER_CPU; i++)
			finished = finished && scarcest(run, &workers[i]) >= ENOUGH;
		for (int i = 0; i < WORKERS_PER_CPU; i++)
			workers[i].done = finished;
		all = all && finished;
	}
	return all;
}

/* On a crowded machine, time alone says little. */
static bool is_hopeless(const struct run *run)
{
	for (size_t i = 0; i < run->crew.count; i++) {
		if (!run->crew.workers[i].done && run->crew.workers[i].rounds < FAIR_CHANCE)
			return false;
	}
	return !ms_until(run->give_up_at);
}

/* Lockdown refuses physical addresses. No other refusal may cost their check. */
static int start(struct run *run, struct addrtrace_session *session, const struct cpus *cpus,
		 struct addrtrace_error *error)
{
	struct trial *trial = run->trial;
	struct addrtrace_config config = {
		.event = trial->event.event,
		.period = trial->period,
		.target = ADDRTRACE_TARGET_PROCESS,
		.target_id = run->crew.pid,
		.flags = ADDRTRACE_FLAG_PHYS,
		.max_overhead = OVERHEAD_PERCENT,
		.buffer_size = BUFFER_SIZE,
	};
	int err;

	memcpy(config.cpus, cpus->bits, sizeof(config.cpus));
	err = addrtrace_session_start(session, &config, error);
	trial->phys = !err;
	if (!err || error->attribute != ADDRTRACE_ATTR_FLAGS)
		return err;
	config.flags = 0;
	return addrtrace_session_start(session, &config, error);
}

static void collect(struct run *run, struct addrtrace_session *session, const struct cpus *cpus)
{
	struct addrtrace_streams *streams;
	struct addrtrace_error error;
	int more;

	if (start(run, session, cpus, &error) ||
	    addrtrace_streams_open(&streams, cpus->bits, &error))
		die_error(&error);
	crew_start(&run->crew);
	run->give_up_at = clock_ns(CLOCK_MONOTONIC) + PATIENCE;
	do {
		more = addrtrace_streams_read(streams, POLL_MS, take, run, &error);
	} while (more > 0 && !dismiss_finished(run) && !is_hopeless(run));
	crew_stop(&run->crew);
	if (!more)
		die("the test's session was ended from outside, by 'addrtrace stop' or by perf");
	if (more < 0 || addrtrace_session_stop(session, &error))
		die_error(&error);
	while (more > 0)
		more = addrtrace_streams_read(streams, -1, take, run, &error);
	if (more)
		die_error(&error);
	addrtrace_streams_close(streams);
}

/* A field that is promised and never comes would otherwise pass for want of anything to check. */
static void judge_promises(struct trial *trial, const struct crew *crew)
{
	const struct score *scores = trial->scores;
	__u32 fields = trial->event.fields;

	if (!scores[CHECK_TASK].tried)
		return;
	if ((fields & ADDRTRACE_FIELD_OP) && !scores[CHECK_OP].tried)
		judge(trial, CHECK_OP, false, "no sample was marked as a load or a store");
	if ((fields & ADDRTRACE_FIELD_LOAD_LEVEL) && trial_wants(trial, PATTERN_COLD) &&
	    !scores[CHECK_MISSES].tried)
		judge(trial, CHECK_MISSES, false, "no load of a cold line had a level");
	if ((fields & ADDRTRACE_FIELD_PADDR) && trial->phys && crew->workers->frames[0] &&
	    !scores[CHECK_PHYSICAL].tried)
		judge(trial, CHECK_PHYSICAL, false, "no sample had a physical address");
}

void trial_run(struct trial *trial, struct addrtrace_session *session, const struct cpus *cpus)
{
	g_autoptr(GArray) kept = g_array_new(FALSE, FALSE, sizeof(struct kept));
	g_autofree struct run *run = g_new0(struct run, 1);

	run->trial = trial;
	run->kept = kept;
	/* Clear of the floor, and sharing no factor with the length of a loop. */
	trial->period = g_spaced_primes_closest(trial->event.min_period * 3);
	crew_prepare(&run->crew, cpus);
	collect(run, session, cpus);
	for (guint i = 0; i < kept->len; i++) {
		const struct kept *one = &g_array_index(kept, struct kept, i);

		judge_sample(trial, &run->crew, one->cpu, &one->sample);
	}
	for (size_t i = 0; i < run->crew.count; i++) {
		const struct worker *worker = &run->crew.workers[i];

		judge(trial, CHECK_COVERAGE, scarcest(run, worker) >= ENOUGH,
		      "a thread on CPU %d had %llu hot, %llu cold and %llu store samples",
		      worker->cpu, worker->seen[PATTERN_HOT], worker->seen[PATTERN_COLD],
		      worker->seen[PATTERN_STORE]);
	}
	judge_promises(trial, &run->crew);
	crew_release(&run->crew);
}
