// SPDX-License-Identifier: GPL-2.0
/* Reading on several threads, problems, and structs that grow, through the public headers alone. */
#include <errno.h>
#include <glib.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <addrtrace/addrtrace.h>
#include <cmocka.h>

#define NR_STREAMS   3
#define NR_SAMPLES   40000
#define FIRST_WEIGHT 7
#define MAX_THREADS  9
#define NR_ENTRIES   10

/* The samples say what is true of them: ip is their number, and vaddr their weight. */
struct fixture {
	int fd;
	char path[32];
	struct addrtrace_trace *trace;
	GArray *chunk_ends; /* offsets in the file, of off_t */
	GString *notes; /* as they were written */
};

struct result {
	struct addrtrace_trace *trace;
	GMutex lock;
	GString *notes;
	__u64 samples;
	__u64 misweighed;
	__u64 parted; /* samples without their attachments, and attachments without their sample */
	__u64 runs; /* a sum over where they begin and end */
};

static size_t attachments_of(__u64 number)
{
	return number % 1000 ? number % 3 : ADDRTRACE_MAX_ATTACHMENTS;
}

static void log_note(void *log, __u32 cpu, const union addrtrace_record *note)
{
	g_string_append_printf(log, "%u:%u:%llu ", cpu, note->type, note->sample.time);
}

static GArray *make_stream(__u32 cpu)
{
	GArray *records = g_array_new(FALSE, FALSE, sizeof(union addrtrace_record));
	union addrtrace_record record = { .start = { ADDRTRACE_RECORD_START, .cpu = cpu,
						     .weight = FIRST_WEIGHT } };
	__u64 weight = FIRST_WEIGHT;

	g_array_append_val(records, record);
	for (__u64 n = 0; n < NR_SAMPLES; n++) {
		if (n % 7001 == 7000) {
			weight += cpu + 1;
			record.weight = (struct addrtrace_weight){ ADDRTRACE_RECORD_WEIGHT,
								   .time = n, .weight = weight };
			g_array_append_val(records, record);
		}
		record.sample = (struct addrtrace_sample){ ADDRTRACE_RECORD_SAMPLE, .time = n,
							   .ip = n, .vaddr = weight };
		g_array_append_val(records, record);
		record.raw = (struct addrtrace_raw){ ADDRTRACE_RECORD_RAW, .time = n };
		for (size_t i = 0; i < attachments_of(n); i++)
			g_array_append_val(records, record);
	}
	record.totals = (struct addrtrace_totals){ ADDRTRACE_RECORD_TOTALS,
						   .books = { NR_SAMPLES, NR_SAMPLES } };
	return g_array_append_val(records, record);
}

/* Chunks end anywhere, and many are shorter than a sample with its attachments. */
static void write_stream(struct fixture *fixture, struct addrtrace_encoder *encoder, __u32 cpu)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(cpu);
	g_autoptr(GArray) stream = make_stream(cpu);
	const union addrtrace_record *records = (void *)stream->data;

	for (size_t done = 0, span; done < stream->len; done += span) {
		off_t end;

		span = g_rand_int_range(random, 0, 10) ? g_rand_int_range(random, 1, 4) :
							 ADDRTRACE_MAX_BATCH;
		span = MIN(span, stream->len - done);
		assert_int_equal(addrtrace_encoder_add(encoder, cpu, records + done, span, NULL),
				 0);
		assert_int_equal(addrtrace_encoder_flush(encoder, NULL), 0);
		end = lseek(fixture->fd, 0, SEEK_CUR);
		g_array_append_val(fixture->chunk_ends, end);
	}
	for (size_t i = 0; i < stream->len; i++) {
		if (addrtrace_is_note(&records[i]))
			log_note(fixture->notes, cpu, &records[i]);
	}
}

static void reopen(struct fixture *fixture)
{
	const char *path = fixture->path;

	addrtrace_trace_close(fixture->trace);
	assert_int_equal(addrtrace_trace_open(&fixture->trace, &path, 1, NULL), 0);
}

static int set_up(void **state)
{
	struct fixture *fixture = g_new0(struct fixture, 1);
	struct addrtrace_encoder *encoder;
	struct addrtrace_writer *writer;

	fixture->fd = memfd_create("trace", 0);
	fixture->chunk_ends = g_array_new(FALSE, FALSE, sizeof(off_t));
	fixture->notes = g_string_new(NULL);
	g_snprintf(fixture->path, sizeof(fixture->path), "/proc/self/fd/%d", fixture->fd);
	assert_int_equal(addrtrace_writer_open(&writer, fixture->fd, "test",
					       &(struct addrtrace_machine){}, true, NULL),
			 0);
	encoder = addrtrace_encoder_new(writer);
	for (__u32 cpu = 0; cpu < NR_STREAMS; cpu++)
		write_stream(fixture, encoder, cpu);
	addrtrace_encoder_free(encoder);
	for (__u64 time = 0; time < NR_ENTRIES; time++) {
		struct addrtrace_sideband entry = { time, .name = "name" };

		assert_int_equal(addrtrace_writer_add_sideband(writer, &entry, NULL), 0);
	}
	assert_int_equal(addrtrace_writer_close(writer, &(struct addrtrace_clocks){}, NULL), 0);
	reopen(fixture);
	*state = fixture;
	return 0;
}

static int tear_down(void **state)
{
	struct fixture *fixture = *state;

	addrtrace_trace_close(fixture->trace);
	close(fixture->fd);
	g_array_unref(fixture->chunk_ends);
	g_string_free(fixture->notes, TRUE);
	g_free(fixture);
	return 0;
}

/* Flips the last byte of the chunk. */
static void damage(struct fixture *fixture, size_t chunk)
{
	off_t at = g_array_index(fixture->chunk_ends, off_t, chunk) - 1;
	__u8 byte;

	assert_int_equal(pread(fixture->fd, &byte, 1, at), 1);
	assert_int_equal(pwrite(fixture->fd, &(__u8){ ~byte }, 1, at), 1);
}

static void add_run(struct result *result, const struct addrtrace_run *run)
{
	const union addrtrace_record *end = run->records + run->count, *sample = NULL;
	struct addrtrace_weigher weigher = run->weigher;

	result->runs += run->position * run->position + run->count * (run->cpu + 1);
	for (const union addrtrace_record *record = run->records; record < end; record++) {
		addrtrace_weigher_update(&weigher, record);
		if (addrtrace_is_attachment(record))
			result->parted += !sample || sample->sample.time != record->raw.time;
		if (record->type != ADDRTRACE_RECORD_SAMPLE)
			continue;
		sample = record;
		result->samples++;
		result->misweighed += addrtrace_weight_of(&weigher, &sample->sample) !=
				      sample->sample.vaddr;
		result->parted += addrtrace_nr_attachments(sample, end) !=
				  attachments_of(sample->sample.ip);
	}
}

static void *read_runs(void *context)
{
	struct result *result = context;
	struct addrtrace_reader *reader = addrtrace_reader_new(result->trace);
	const struct addrtrace_run *run;

	while ((run = addrtrace_reader_next(reader))) {
		g_mutex_lock(&result->lock);
		add_run(result, run);
		g_mutex_unlock(&result->lock);
	}
	addrtrace_reader_free(reader);
	return NULL;
}

/* The notes are followed by the problems. */
static void read_on(struct fixture *fixture, size_t nr_threads, struct result *result)
{
	GThread *threads[MAX_THREADS];
	const char *problem;

	reopen(fixture);
	*result = (struct result){ fixture->trace, .notes = g_string_new(NULL) };
	assert_int_equal(addrtrace_trace_start_pass(fixture->trace,
						    ADDRTRACE_PASS(.note = log_note,
								   .context = result->notes),
						    NULL),
			 0);
	for (size_t i = 0; i < nr_threads; i++)
		threads[i] = g_thread_new(NULL, read_runs, result);
	for (size_t i = 0; i < nr_threads; i++)
		g_thread_join(threads[i]);
	for (size_t i = 0; (problem = addrtrace_trace_problem(fixture->trace, i)); i++)
		g_string_append(result->notes, problem);
}

/* Gives what one thread reads, having seen that more read the same. */
static void read_on_any_number(struct fixture *fixture, struct result *one)
{
	read_on(fixture, 1, one);
	for (size_t nr_threads = 2; nr_threads <= MAX_THREADS; nr_threads++) {
		struct result many;

		read_on(fixture, nr_threads, &many);
		assert_int_equal(many.samples, one->samples);
		assert_int_equal(many.misweighed, one->misweighed);
		assert_int_equal(many.parted, one->parted);
		assert_int_equal(many.runs, one->runs);
		assert_string_equal(many.notes->str, one->notes->str);
		g_string_free(many.notes, TRUE);
	}
}

static void threads_get_every_sample_with_its_weight_and_attachments(void **state)
{
	struct fixture *fixture = *state;
	struct result result;

	read_on_any_number(fixture, &result);
	assert_int_equal(result.samples, NR_STREAMS * NR_SAMPLES);
	assert_int_equal(result.misweighed, 0);
	assert_int_equal(result.parted, 0);
	assert_string_equal(result.notes->str, fixture->notes->str);
	g_string_free(result.notes, TRUE);
}

static void problems_are_the_same_on_any_number_of_threads(void **state)
{
	struct fixture *fixture = *state;
	struct result result;

	for (size_t chunk = 3; chunk < fixture->chunk_ends->len; chunk += 5)
		damage(fixture, chunk);
	read_on_any_number(fixture, &result);
	assert_int_equal(addrtrace_trace_problem_at(fixture->trace, 20)->code,
			 ADDRTRACE_PROBLEM_MORE);
	assert_null(addrtrace_trace_problem_at(fixture->trace, 21));
	g_string_free(result.notes, TRUE);
}

static void damage_gives_no_sample_the_attachment_of_another(void **state)
{
	struct fixture *fixture = *state;
	struct addrtrace_batch batch;

	for (size_t chunk = 3; chunk < fixture->chunk_ends->len; chunk += 3)
		damage(fixture, chunk);
	reopen(fixture);
	for (int order = ADDRTRACE_ORDER_TIME; order <= ADDRTRACE_ORDER_CPU; order++) {
		__u64 time = 0, attachments = 0;

		addrtrace_trace_rewind(fixture->trace, order);
		while (addrtrace_trace_next(fixture->trace, &batch)) {
			assert_in_range(batch.count, 1, ADDRTRACE_MAX_BATCH);
			for (size_t i = 0; i < batch.count; i++) {
				if (addrtrace_is_attachment(&batch.records[i])) {
					assert_int_equal(batch.records[i].raw.time, time);
					attachments++;
				}
				time = batch.records[i].sample.time;
			}
		}
		assert_true(attachments > NR_SAMPLES);
	}
}

static void a_lost_start_has_codes_and_the_weight_of_another_stream(void **state)
{
	static const char *const names[] = { "damaged", "no-start" };
	struct fixture *fixture = *state;
	struct addrtrace_reader *reader;
	const struct addrtrace_run *run;

	damage(fixture, 0);
	reopen(fixture);
	reader = addrtrace_reader_new(fixture->trace);
	run = addrtrace_reader_next(reader);
	assert_int_equal(run->cpu, 0);
	assert_int_equal(run->weigher.weight, FIRST_WEIGHT);
	while (run)
		run = addrtrace_reader_next(reader);
	addrtrace_reader_free(reader);
	for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
		const struct addrtrace_problem *problem = addrtrace_trace_problem_at(fixture->trace,
										     i);

		assert_string_equal(addrtrace_problem_name(problem->code), names[i]);
		assert_int_equal(problem->cpu, 0);
		assert_string_equal(problem->message, addrtrace_trace_problem(fixture->trace, i));
	}
}

static void neither_sideband_call_moves_the_other(void **state)
{
	struct addrtrace_trace *trace = ((struct fixture *)*state)->trace;
	const struct addrtrace_sideband *all;

	for (__u64 time = 0; time < NR_ENTRIES; time++) {
		const struct addrtrace_sideband *entry = addrtrace_trace_next_sideband(trace, time);

		if (time >= NR_ENTRIES / 2) {
			assert_int_equal(addrtrace_trace_sideband(trace, &all), NR_ENTRIES);
			assert_int_equal(all[time].time, time);
		}
		assert_int_equal(entry->time, time);
		assert_string_equal(entry->name, "name");
	}
	assert_null(addrtrace_trace_next_sideband(trace, G_MAXUINT64));
}

static void a_pass_may_come_from_an_older_or_a_newer_program(void **state)
{
	struct addrtrace_trace *trace = ((struct fixture *)*state)->trace;
	struct {
		struct addrtrace_pass pass;
		__u64 future;
	} newer = { { sizeof(newer) } };
	g_autoptr(GString) notes = g_string_new(NULL);
	struct addrtrace_pass older = { offsetof(struct addrtrace_pass, note), ADDRTRACE_ORDER_CPU,
					.note = log_note, .context = notes };
	struct addrtrace_error error;
	struct addrtrace_batch batch;

	assert_int_equal(addrtrace_trace_start_pass(trace, &older, NULL), 0);
	assert_true(addrtrace_trace_next(trace, &batch));
	assert_int_equal(batch.records->type, ADDRTRACE_RECORD_START);
	assert_string_equal(notes->str, "");
	assert_int_equal(addrtrace_trace_start_pass(trace, &newer.pass, NULL), 0);
	newer.future = 1;
	assert_int_equal(addrtrace_trace_start_pass(trace, &newer.pass, &error), -EOPNOTSUPP);
	assert_non_null(strstr(error.message, "install the library"));
	assert_int_equal(addrtrace_trace_start_pass(trace, &(struct addrtrace_pass){}, NULL),
			 -EINVAL);
	assert_int_equal(addrtrace_trace_start_pass(trace, ADDRTRACE_PASS(.order = 2), NULL),
			 -EINVAL);
	assert_int_equal(addrtrace_trace_start_pass(trace, ADDRTRACE_PASS(.omit = 3), NULL),
			 -EINVAL);
}

/* Callers allocate these or step through arrays of them, so their sizes are part of the ABI. */
static void the_fixed_structs_keep_their_sizes(void **state G_GNUC_UNUSED)
{
	assert_int_equal(sizeof(struct addrtrace_error), 1032);
	assert_int_equal(sizeof(struct addrtrace_batch), 24);
	assert_int_equal(sizeof(struct addrtrace_weigher), 24);
	assert_int_equal(sizeof(struct addrtrace_clocks), 24);
	assert_int_equal(sizeof(struct addrtrace_memory), 24);
	assert_int_equal(sizeof(struct addrtrace_sideband), 96);
	assert_int_equal(sizeof(struct addrtrace_stream), 224);
}

#define WITH_TRACE(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		WITH_TRACE(threads_get_every_sample_with_its_weight_and_attachments),
		WITH_TRACE(problems_are_the_same_on_any_number_of_threads),
		WITH_TRACE(damage_gives_no_sample_the_attachment_of_another),
		WITH_TRACE(a_lost_start_has_codes_and_the_weight_of_another_stream),
		WITH_TRACE(neither_sideband_call_moves_the_other),
		WITH_TRACE(a_pass_may_come_from_an_older_or_a_newer_program),
		cmocka_unit_test(the_fixed_structs_keep_their_sizes),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
