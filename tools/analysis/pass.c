// SPDX-License-Identifier: GPL-2.0
#include <pthread.h>

#include "analysis/margin.h"
#include "analysis/objects/objects.h"
#include "analysis/pass.h"

/* What all the threads' parts of one view may take together. */
#define MAX_PART_BYTES (384 << 20)
/* Stacks count against a limit on memory, and the usual one is 8 MiB. */
#define STACK_BYTES (512 << 10)

struct pass {
	struct driver *driver;
	struct view *const *views;
	size_t nr_views;
	unsigned int needs;
	unsigned int nr_threads;
	bool filtered;
	bool unweighted; /* damage took every START, so every sample counts as 1 */
	int overflowed;
	GMutex lock; /* for merging into the views and the totals */
};

/* A thread's share of a pass. */
struct worker {
	struct pass *pass;
	struct view **views; /* its parts, up to a NULL; on one thread, the views themselves */
	struct totals totals;
	__u64 undecided;
	struct group group;
	struct datum data[GROUP_SIZE];
	struct addrtrace_weigher weighers[ADDRTRACE_MAX_CPUS];
};

/* Record i is of cpus[i], or of cpus[0] unless they are mixed. */
static inline ALWAYS_INLINE size_t fill_group(struct worker *worker, const __u32 *cpus, bool mixed,
					      size_t from, size_t to)
{
	const struct input *input = worker->pass->driver->input;
	const union addrtrace_record *records = worker->group.records;
	struct access *access = worker->group.accesses;
	bool filtered = worker->pass->filtered;
	__u32 cpu = *cpus;

	for (size_t i = from; i < to; i++) {
		const struct addrtrace_sample *sample = &records[i].sample;
		struct addrtrace_weigher *weigher;

		cpu = mixed ? cpus[i] : cpu;
		weigher = &worker->weighers[cpu];
		if (G_UNLIKELY(sample->type != ADDRTRACE_RECORD_SAMPLE)) {
			addrtrace_weigher_update(weigher, &records[i]);
			continue;
		}
		if (G_UNLIKELY(filtered) &&
		    !(filter_keeps_cpu(&input->filter, cpu) &&
		      filter_keeps_sample(&input->filter, input->summary->start_time, weigher,
					  sample, &worker->undecided)))
			continue;
		access->sample = sample;
		access->cpu = cpu;
		access->weight = addrtrace_weight_of(weigher, sample);
		access++->detail_weight = addrtrace_detail_weight_of(weigher, sample);
	}
	return access - worker->group.accesses;
}

static void reweigh_group(struct group *group, const struct pass *pass)
{
	for (struct access *access = group->accesses; access < group->accesses + group->count;
	     access++) {
		if (pass->unweighted)
			access->detail_weight = 1;
		access->weight = access->detail_weight;
	}
}

static void total_group(struct totals *totals, struct group *group)
{
	__u64 usual = group->usual_weight, differences = 0, weight = 0;

	for_each_access(access, group) {
		differences |= (access->weight ^ usual) | (access->detail_weight ^ usual);
		weight += access->weight;
	}
	group->uneven = differences;
	totals->samples += group->count;
	totals->weight += weight;
	if (!group->uneven)
		return;
	for_each_access(access, group) {
		totals->detail_samples += !access->weight;
		totals->excess += excess_of(access->weight, usual);
	}
}

static void name_group(struct group *group)
{
	struct access *end = group->accesses + group->count;
	struct names_cache *names = group->names;

	for (struct access *access = group->accesses; access < end; access++) {
		struct task task = names_task(names, access->sample);

		access->thread = task.thread;
		access->layout = task.layout;
	}
}

static bool is_satisfied(const struct view *view)
{
	return g_atomic_int_get(&view->whole->satisfied);
}

static void check_weight(struct pass *pass, const struct totals *totals)
{
	if (totals->weight > G_MAXINT64 && !pass->driver->options.as_recorded)
		g_atomic_int_set(&pass->overflowed, true);
}

static void feed_group(struct worker *worker)
{
	struct pass *pass = worker->pass;
	struct group *group = &worker->group;

	if (pass->unweighted || pass->driver->input->by_detail)
		reweigh_group(group, pass);
	total_group(&worker->totals, group);
	check_weight(pass, &worker->totals);
	if (group->names)
		name_group(group);
	if (group->data)
		objects_name(pass->driver->objects, group, group->data);
	for (struct view **view = worker->views; *view; view++) {
		if (!is_satisfied(*view))
			(*view)->type->add(*view, group);
	}
}

static inline ALWAYS_INLINE void feed_batch(struct worker *worker, struct addrtrace_batch batch,
					    bool mixed)
{
	worker->group.records = batch.records;
	worker->group.records_end = batch.records + batch.count;
	for (size_t i = 0; i < batch.count; i += GROUP_SIZE) {
		worker->group.count = fill_group(worker, batch.cpus, mixed, i,
						 MIN(i + GROUP_SIZE, batch.count));
		if (worker->group.count)
			feed_group(worker);
	}
}

static bool goes_on(struct pass *pass)
{
	bool wanted = false;

	for (size_t i = 0; i < pass->nr_views; i++)
		wanted |= !is_satisfied(pass->views[i]);
	return wanted && !g_atomic_int_get(&pass->overflowed);
}

static void merge_part(struct pass *pass, struct view *part)
{
	g_mutex_lock(&pass->lock);
	if (!is_satisfied(part))
		part->type->merge(part->whole, part);
	g_mutex_unlock(&pass->lock);
	view_free(part);
}

static void merge_large_parts(struct worker *worker)
{
	struct pass *pass = worker->pass;

	for (size_t i = 0; worker->views[i]; i++) {
		struct view *part = worker->views[i];

		if (part == part->whole || !part->type->bytes ||
		    part->type->bytes(part) < MAX_PART_BYTES / pass->nr_threads)
			continue;
		merge_part(pass, part);
		worker->views[i] = view_new_part(pass->views[i]);
	}
}

static void show_progress(const struct input *input, __u64 done)
{
	if (input->progress)
		input->progress(done, input->summary->nr_records);
}

static void read_runs(struct worker *worker, bool shows_progress)
{
	const struct input *input = worker->pass->driver->input;
	void *reader = input->source_type->reader_new(input->source);
	const struct addrtrace_run *run;

	while (goes_on(worker->pass) && (run = input->source_type->next(reader))) {
		if (shows_progress)
			show_progress(input, run->position);
		if (worker->pass->filtered && !filter_keeps_cpu(&input->filter, run->cpu))
			continue;
		worker->weighers[run->cpu] = run->weigher;
		worker->group.position = run->position;
		feed_batch(worker, (struct addrtrace_batch){ run->records, &run->cpu, run->count },
			   false);
		merge_large_parts(worker);
	}
	input->source_type->reader_free(reader);
}

static void read_in_time_order(struct worker *worker)
{
	const struct input *input = worker->pass->driver->input;
	struct addrtrace_batch batch;

	input_first_weighers(input, worker->weighers);
	while (goes_on(worker->pass) && addrtrace_trace_next(input->trace, &batch)) {
		show_progress(input, worker->group.position);
		feed_batch(worker, batch, true);
		worker->group.position += batch.count;
	}
}

static void merge_totals(struct pass *pass, const struct worker *worker)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&pass->lock);
	struct totals *totals = &pass->driver->totals;

	totals->samples += worker->totals.samples;
	totals->detail_samples += worker->totals.detail_samples;
	totals->weight += worker->totals.weight;
	totals->excess += worker->totals.excess;
	check_weight(pass, totals);
	pass->driver->input->undecided += worker->undecided;
	pass->driver->input->any_sample = totals->samples;
}

static void work(struct pass *pass, bool is_first)
{
	struct view **views = g_new0(struct view *, pass->nr_views + 1);
	struct worker *worker = g_new0(struct worker, 1);
	bool alone = pass->nr_threads == 1;

	for (size_t i = 0; i < pass->nr_views; i++)
		views[i] = alone ? pass->views[i] : view_new_part(pass->views[i]);
	worker->pass = pass;
	worker->views = views;
	worker->group.usual_weight = pass->driver->usual_weight;
	if (pass->needs & NEED_NAMES)
		worker->group.names = names_cache_new(pass->driver->names);

	if (needs_include(pass->needs, NEED_DATA))
		worker->group.data = worker->data;
	if (pass->needs & NEED_TIME_ORDER)
		read_in_time_order(worker);
	else
		read_runs(worker, is_first);

	for (size_t i = 0; views[i] && !alone; i++)
		merge_part(pass, views[i]);
	merge_totals(pass, worker);
	g_clear_pointer(&worker->group.names, names_cache_free);
	g_free(worker);
	g_free(views);
}

static void *help(void *pass)
{
	work(pass, false);
	return NULL;
}

/* A thread that cannot be made leaves its share to the others. */
static void work_on_all_threads(struct pass *pass)
{
	pthread_t threads[DRIVER_MAX_THREADS];
	pthread_attr_t attributes;
	unsigned int made = 0;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_BYTES);
	while (made + 1 < pass->nr_threads &&
	       !pthread_create(&threads[made], &attributes, help, pass))
		made++;
	pthread_attr_destroy(&attributes);
	work(pass, true);
	while (made)
		pthread_join(threads[--made], NULL);
}

static void take_note(void *context, __u32 cpu, const union addrtrace_record *record)
{
	const struct pass *pass = context;

	if (!input_book_note(pass->driver->input, cpu, record))
		return;
	for (size_t i = 0; i < pass->nr_views; i++) {
		if (pass->views[i]->type->note)
			pass->views[i]->type->note(pass->views[i], cpu, record);
	}
}

static void start(struct pass *pass)
{
	struct addrtrace_pass reading = { sizeof(reading), ADDRTRACE_ORDER_CPU, .note = take_note,
					  .context = pass };

	if (pass->needs & NEED_TIME_ORDER)
		reading.order = ADDRTRACE_ORDER_TIME;
	if (!(pass->needs & NEED_PADDR))
		reading.omit = pass->needs & NEED_VADDR ? ADDRTRACE_OMIT_PADDR :
							  ADDRTRACE_OMIT_ADDRESSES;
	input_start_pass(pass->driver->input, reading);
}

bool pass_run(struct driver *driver, struct view *const *views, size_t nr_views, unsigned int needs)
{
	struct pass pass = {
		.driver = driver,
		.views = views,
		.nr_views = nr_views,
		.needs = needs,
		.nr_threads = needs & NEED_TIME_ORDER ? 1 : driver_threads(driver),
		.filtered = filter_active(&driver->input->filter) && !(needs & NEED_ALL),
		.unweighted = !input_settings(driver->input) && !driver->options.as_recorded,
	};

	g_mutex_init(&pass.lock);
	start(&pass);
	work_on_all_threads(&pass);
	g_mutex_clear(&pass.lock);
	show_progress(driver->input, driver->input->summary->nr_records);
	return !pass.overflowed;
}
