// SPDX-License-Identifier: GPL-2.0
#include "record/heap/join.h"

#include <unistd.h>

#include "base/books.h"
#include "base/clocks.h"
#include "record/heap/processes.h"

#define THE_END G_MAXUINT64

/* How long a sample is waited for: at leisure, and while a log is filling up. */
#define LONG_WAIT    (250 * NS_PER_MS)
#define PEBS_WAIT    (110 * NS_PER_MS) /* the module empties the buffer at least every 100 ms */
#define LEAST_WAIT   (2 * NS_PER_MS)
#define BUSY_BACKLOG (1 << 20)
#define FULL_BACKLOG (HEAP_LOG_SIZE / 2)
/* The watcher may be reading /proc, or have failed to start. */
#define SIDEBAND_WAIT (5 * NS_PER_SECOND)

/* All blocks, sites and logs together may take a quarter of the machine's memory. */
#define MEMORY_SHARE 4

#define IDLE_INTERVAL_MS 25
#define BUSY_INTERVAL_MS 8
#define BOOKS_INTERVAL	 NS_PER_SECOND

struct held {
	union addrtrace_record record;
	__u64 since; /* the earliest time at which the access may have been made */
	struct process *process; /* or NULL */
	struct finding finding;
};

struct queue {
	unsigned int cpu;
	GArray *held;
	guint nr_joined; /* at its front */
	bool has_exact_time;
	__u64 drained; /* when the latest batch was collected, and the one before it */
	__u64 drained_before;
	bool dropping; /* the latest sample, and so its attachments */
	__u64 nr_dropped;
};

struct join {
	struct processes processes;
	bool only_command;
	bool is_busy;
	__u64 busy_wait;
	__u64 horizon; /* the heaps have been moved on to this time */
	GPtrArray *queues;
	struct queue *by_cpu[ADDRTRACE_MAX_CPUS];
	GArray *ready; /* of records */
	struct addrtrace_sideband
		booked; /* the sums of the books so far, and when they were written */

	GMutex lock; /* guards the rest */
	GArray *news; /* sideband entries, with names of their own */
	__u64 progress;
};

static void clear_entry(void *entry)
{
	g_free((void *)((struct addrtrace_sideband *)entry)->name);
}

static GArray *new_news(void)
{
	GArray *news = g_array_new(FALSE, FALSE, sizeof(struct addrtrace_sideband));

	g_array_set_clear_func(news, clear_entry);
	return news;
}

static void queue_free(void *data)
{
	struct queue *queue = data;

	g_array_unref(queue->held);
	g_free(queue);
}

int join_new(struct join **result, const struct join_setup *setup, struct addrtrace_error *error)
{
	__u64 memory = (__u64)sysconf(_SC_PHYS_PAGES) * getpagesize() / MEMORY_SHARE;
	struct join *join = g_new0(struct join, 1);
	int err = processes_init(&join->processes, memory, error);

	if (err) {
		g_free(join);
		return err;
	}
	join->processes.catalogue = (struct catalogue){ setup->write, setup->context };
	join->only_command = setup->only_command;
	join->busy_wait = LEAST_WAIT;
	join->queues = g_ptr_array_new_with_free_func(queue_free);
	join->ready = g_array_new(FALSE, FALSE, sizeof(union addrtrace_record));
	join->news = new_news();
	g_mutex_init(&join->lock);
	*result = join;
	return 0;
}

const char *join_invitation(const struct join *join)
{
	return (const char *)&join->processes.listener.invitation;
}

void join_note(struct join *join, const struct addrtrace_sideband *entry)
{
	g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&join->lock);
	struct addrtrace_sideband copy = *entry;

	if (entry->type != ADDRTRACE_SIDEBAND_EXEC && entry->type != ADDRTRACE_SIDEBAND_FORK &&
	    (entry->type != ADDRTRACE_SIDEBAND_MMAP || entry->offset || entry->name[1] == '/'))
		return;
	copy.name = g_strdup(entry->name);
	g_array_append_val(join->news, copy);
}

void join_progress(struct join *join, __u64 time)
{
	g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&join->lock);

	join->progress = time;
}

static struct queue *queue_of(struct join *join, unsigned int cpu)
{
	if (!join->by_cpu[cpu]) {
		join->by_cpu[cpu] = g_new0(struct queue, 1);
		join->by_cpu[cpu]->cpu = cpu;
		join->by_cpu[cpu]->held = g_array_new(FALSE, FALSE, sizeof(struct held));
		g_ptr_array_add(join->queues, join->by_cpu[cpu]);
	}
	return join->by_cpu[cpu];
}

static void take_start(struct join *join, struct queue *queue, const struct addrtrace_start *start)
{
	queue->has_exact_time = start->fields & ADDRTRACE_FIELD_EXACT_TIME;
	queue->drained = start->time;
	if (start->backend != ADDRTRACE_BACKEND_IBS)
		join->busy_wait = PEBS_WAIT;
}

/* Without a time of its own, a sample was taken at some point after the batch before its own. */
static __u64 earliest_time(struct queue *queue, const struct addrtrace_sample *sample)
{
	if (queue->has_exact_time)
		return sample->time;
	if (sample->time != queue->drained) {
		queue->drained_before = queue->drained;
		queue->drained = sample->time;
	}
	return queue->drained_before;
}

int join_hold(void *context, unsigned int cpu, const union addrtrace_record *records, size_t count)
{
	struct queue *queue = queue_of(context, cpu);
	guint first = queue->held->len;

	g_array_set_size(queue->held, first + count);
	for (size_t i = 0; i < count; i++) {
		struct held *held = &g_array_index(queue->held, struct held, first + i);

		*held = (struct held){ records[i] };
		if (records[i].type == ADDRTRACE_RECORD_SAMPLE)
			held->since = earliest_time(queue, &records[i].sample);
		else if (records[i].type == ADDRTRACE_RECORD_START)
			take_start(context, queue, &records[i].start);
	}
	return 0;
}

int join_interval_ms(const struct join *join)
{
	return join->is_busy ? BUSY_INTERVAL_MS : IDLE_INTERVAL_MS;
}

/* Returns the time up to which the sideband is known. A hello precedes its process's next exec. */
static __u64 take_news(struct join *join)
{
	g_autoptr(GArray) news = NULL;
	__u64 progress;

	g_mutex_lock(&join->lock);
	news = join->news;
	join->news = new_news();
	progress = join->progress;
	g_mutex_unlock(&join->lock);
	processes_update(&join->processes);
	for (guint i = 0; i < news->len; i++)
		processes_note(&join->processes, &g_array_index(news, struct addrtrace_sideband, i),
			       join->only_command);
	return progress;
}

static __u64 earlier(__u64 time, __u64 interval)
{
	return time - MIN(time, interval);
}

/* A sample that comes after all still finds a block that has not changed since. */
static __u64 choose_horizon(struct join *join, __u64 read_at)
{
	size_t backlog = processes_backlog(&join->processes);

	join->is_busy = backlog >= BUSY_BACKLOG;
	if (backlog >= FULL_BACKLOG)
		return earlier(read_at, LEAST_WAIT);
	return earlier(read_at, join->is_busy ? join->busy_wait : LONG_WAIT);
}

static bool is_later(const struct held *held, __u64 time)
{
	return held->record.type == ADDRTRACE_RECORD_SAMPLE && held->record.sample.time > time;
}

static void share_out(struct join *join, struct queue *queue, __u64 until)
{
	for (; queue->nr_joined < queue->held->len; queue->nr_joined++) {
		struct held *held = &g_array_index(queue->held, struct held, queue->nr_joined);
		const struct addrtrace_sample *sample = &held->record.sample;

		if (is_later(held, until))
			return;
		if (sample->type == ADDRTRACE_RECORD_SAMPLE)
			held->process = processes_find(&join->processes, sample->pid, sample->time);
		if (!held->process)
			continue;
		held->process->nr_held++;
		g_ptr_array_add(held->process->due, held);
	}
}

static int by_time(const void *left, const void *right)
{
	const struct addrtrace_sample *a = *(void *const *)left, *b = *(void *const *)right;

	return (a->time > b->time) - (a->time < b->time);
}

static void sort_by_time(GPtrArray *due)
{
	for (guint i = 1; i < due->len; i++) {
		if (by_time(&due->pdata[i - 1], &due->pdata[i]) > 0) {
			g_ptr_array_sort(due, by_time);
			return;
		}
	}
}

static bool is_own(const struct process *process, const struct addrtrace_sample *sample)
{
	return sample->ip >= process->code_from && sample->ip < process->code_to;
}

static void look_up(struct join *join, struct process *process)
{
	struct processes *processes = &join->processes;

	process_refresh(processes, process);
	sort_by_time(process->due);
	for (guint i = 0; i < process->due->len; i++) {
		struct held *held = process->due->pdata[i];
		const struct addrtrace_sample *sample = &held->record.sample;

		if (is_own(process, sample) || (__s64)sample->vaddr < 0)
			continue;
		process_move_on(processes, process, sample->time);
		held->finding = process_find(processes, process, sample->vaddr, held->since);
	}
	g_ptr_array_set_size(process->due, 0);
	process_move_on(processes, process, join->horizon);
}

static void attach_block(struct join *join, const struct held *held)
{
	struct addrtrace_block block = { ADDRTRACE_RECORD_BLOCK, .time = held->record.sample.time };
	const struct finding *finding = &held->finding;

	if (!finding->in_doubt && !finding->block.site)
		return;
	if (!finding->in_doubt)
		block.site = process_site_id(&join->processes, held->process, finding->block.site);
	if (block.site) {
		block.start = finding->block.start;
		block.size = finding->block.size;
	}
	g_array_append_val(join->ready, block);
}

static void pass_sample(struct join *join, struct queue *queue, const struct held *held)
{
	const struct addrtrace_sample *sample = &held->record.sample;
	bool has_log = held->process && sample->time < held->process->ended;

	if (held->process)
		held->process->nr_held--;
	queue->dropping = has_log && is_own(held->process, sample);
	queue->nr_dropped += queue->dropping;
	if (queue->dropping)
		return;
	join->processes.catalogue.nr_samples++;
	g_array_append_val(join->ready, held->record);
	if (has_log)
		attach_block(join, held);
}

static void pass_record(struct join *join, struct queue *queue, struct held *held)
{
	union addrtrace_record *record = &held->record;

	if (record->type == ADDRTRACE_RECORD_TOTALS)
		books_filter(&record->totals.books, queue->nr_dropped);
	if (record->type == ADDRTRACE_RECORD_SAMPLE)
		pass_sample(join, queue, held);
	else if (!queue->dropping || !addrtrace_is_attachment(record))
		g_array_append_val(join->ready, *record);
}

static int release_queue(struct join *join, struct queue *queue, __u64 until,
			 addrtrace_consumer *consume, void *context)
{
	struct held *held = (struct held *)queue->held->data;
	guint count = 0;

	g_array_set_size(join->ready, 0);
	while (count < queue->nr_joined && !is_later(&held[count], until))
		pass_record(join, queue, &held[count++]);
	g_array_remove_range(queue->held, 0, count);
	queue->nr_joined -= count;
	if (!join->ready->len)
		return 0;
	return consume(context, queue->cpu, (void *)join->ready->data, join->ready->len);
}

/* They are written as they grow, so that the file of a recorder that was killed has them too. */
static void write_books(struct join *join, const char *refusal)
{
	const struct log_context *context = &join->processes.context;
	const struct catalogue *catalogue = &join->processes.catalogue;
	const struct addrtrace_sideband entry = { context->tsc.now.ns, ADDRTRACE_SIDEBAND_HEAP,
						  .start = context->logged - join->booked.start,
						  .length = context->lost - join->booked.length,
						  .name = refusal ?: "" };

	if (!join->booked.time || entry.start || entry.length || refusal)
		catalogue->write(catalogue->context, &entry);
	join->booked = (struct addrtrace_sideband){ entry.time, .start = context->logged,
						    .length = context->lost };
}

int join_release(struct join *join, __u64 read_at, addrtrace_consumer *consume, void *context)
{
	__u64 known = take_news(join), now = join->processes.context.tsc.now.ns;
	__u64 horizon = read_at == THE_END ? now : choose_horizon(join, read_at);
	GPtrArray *processes = join->processes.all;
	int err = 0;

	join->horizon = MAX(join->horizon, horizon);
	known = read_at == THE_END ? THE_END : MAX(known, earlier(now, SIDEBAND_WAIT));
	for (guint i = 0; i < join->queues->len; i++)
		share_out(join, join->queues->pdata[i],
			  read_at == THE_END ? THE_END : join->horizon);
	for (guint i = 0; i < processes->len; i++) {
		struct process *process = processes->pdata[i];

		if (process->began <= join->horizon || process->due->len)
			look_up(join, process);
	}
	for (guint i = 0; i < join->queues->len && !err; i++)
		err = release_queue(join, join->queues->pdata[i], known, consume, context);
	processes_retire(&join->processes, MIN(known, earlier(join->horizon, LONG_WAIT)));
	if (now - join->booked.time >= BOOKS_INTERVAL)
		write_books(join, NULL);
	return err;
}

void join_finish(struct join *join, struct join_outcome *outcome)
{
	struct processes *processes = &join->processes;
	g_autofree char *refusal = NULL;

	processes_clear(processes);
	refusal = unlogged_finish(&processes->unlogged);
	if (outcome) {
		write_books(join, refusal);
		*outcome = (struct join_outcome){ processes->context.logged,
						  processes->context.lost, processes->nr_abandoned,
						  g_steal_pointer(&refusal) };
	}
	g_ptr_array_unref(join->queues);
	g_array_unref(join->ready);
	g_array_unref(join->news);
	g_mutex_clear(&join->lock);
	g_free(join);
}
