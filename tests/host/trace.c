// SPDX-License-Identifier: GPL-2.0
/* The trace writer and reader, through their interfaces. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/file/chunk.h"
#include <addrtrace/writer.h>

#define NR_THREADS 4
/* write_cpus() puts a sideband entry at each multiple of this time, up to the end. */
#define EPOCH	   97
#define LAST_EPOCH 300

typedef void record_maker(GRand *random, union addrtrace_record *record, size_t index);

struct file {
	int fd;
	char path[32];
	struct addrtrace_writer *writer;
	struct addrtrace_trace *trace;
};

static void begin(struct file *file, const struct addrtrace_machine *machine, bool compress)
{
	file->fd = memfd_create("trace", 0);
	file->trace = NULL;
	g_snprintf(file->path, sizeof(file->path), "/proc/self/fd/%d", file->fd);
	assert_int_equal(addrtrace_writer_open(&file->writer, file->fd, "test",
					       machine ?: &(struct addrtrace_machine){}, compress,
					       NULL),
			 0);
}

static int open_path(struct addrtrace_trace **trace, const char *path)
{
	return addrtrace_trace_open(trace, &path, 1, NULL);
}

static void finish_and_open(struct file *file)
{
	assert_int_equal(addrtrace_writer_close(file->writer, &(struct addrtrace_clocks){ 7, 8, 9 },
						NULL),
			 0);
	assert_int_equal(open_path(&file->trace, file->path), 0);
}

static void discard(struct file *file)
{
	addrtrace_trace_close(file->trace);
	close(file->fd);
}

static void make_noise(GRand *random, union addrtrace_record *record, size_t index G_GNUC_UNUSED)
{
	__u32 words[sizeof(*record) / sizeof(__u32)];

	for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
		words[i] = g_rand_int(random);
	memcpy(record, words, sizeof(words));
}

/* Few values in each field, so that every prediction is now right and now wrong. */
static void make_awkward(GRand *random, union addrtrace_record *record, size_t index)
{
	static const __u64 edges[] = { 0, 1, 0xfff, 0x1000, 0x2001000, 1ULL << 63, G_MAXUINT64 };
	static const __u8 shifts[] = { 0, 12, 21, 255 };

#define ONE_OF(array) (array)[g_rand_int_range(random, 0, G_N_ELEMENTS(array))]
	record->sample = (struct addrtrace_sample){
		.type = ADDRTRACE_RECORD_SAMPLE,
		.page_shift = ONE_OF(shifts),
		.flags = g_rand_boolean(random) ? ADDRTRACE_SAMPLE_HAS_PADDR : 0,
		.latency = ONE_OF(edges),
		.time = index,
		.ip = ONE_OF(edges),
		.vaddr = ONE_OF(edges),
		.paddr = ONE_OF(edges),
		.tid = g_rand_boolean(random),
	};
#undef ONE_OF
}

static void make_zero(GRand *random G_GNUC_UNUSED, union addrtrace_record *record,
		      size_t index G_GNUC_UNUSED)
{
	memset(record, 0, sizeof(*record));
}

static void check_pass(struct addrtrace_trace *trace, enum addrtrace_omission omit,
		       const GArray *all)
{
	struct addrtrace_batch batch;
	size_t nr_read = 0;

	assert_int_equal(addrtrace_trace_start_pass(trace, ADDRTRACE_PASS(.omit = omit), NULL), 0);
	while (addrtrace_trace_next(trace, &batch)) {
		assert_true(nr_read + batch.count <= all->len);
		for (size_t i = 0; i < batch.count; i++) {
			const struct addrtrace_sample *got = &batch.records[i].sample;
			struct addrtrace_sample expected =
				g_array_index(all, struct addrtrace_sample, nr_read++);

			if (got->type == ADDRTRACE_RECORD_SAMPLE && omit && !got->paddr)
				expected.paddr = 0;
			if (got->type == ADDRTRACE_RECORD_SAMPLE && omit > ADDRTRACE_OMIT_PADDR &&
			    !got->vaddr)
				expected.vaddr = 0;
			assert_memory_equal(got, &expected, sizeof(expected));
			assert_int_equal(batch.cpus[i], 5);
		}
	}
	assert_int_equal(nr_read, all->len);
}

/* One encoder for all lengths, so that what it keeps from a run cannot spoil the next. */
static void round_trip(record_maker *make, bool compress)
{
	static const size_t lengths[] = {
		8192, 1, 2, 15, 16, 17, 255, 256, 2047, 2048, 8191, 8193
	};
	g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(union addrtrace_record));
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	struct addrtrace_encoder *encoder;
	struct file file;

	begin(&file, NULL, compress);
	encoder = addrtrace_encoder_new(file.writer);
	for (size_t i = 0; i < G_N_ELEMENTS(lengths); i++) {
		size_t first = all->len;
		union addrtrace_record *records;

		g_array_set_size(all, first + lengths[i]);
		records = &g_array_index(all, union addrtrace_record, first);
		for (size_t n = 0; n < lengths[i]; n++)
			make(random, &records[n], first + n);
		assert_int_equal(addrtrace_encoder_add(encoder, 5, records, lengths[i], NULL), 0);
		assert_int_equal(addrtrace_encoder_flush(encoder, NULL), 0);
	}
	addrtrace_encoder_free(encoder);
	finish_and_open(&file);
	check_pass(file.trace, ADDRTRACE_OMIT_ADDRESSES, all);
	check_pass(file.trace, ADDRTRACE_OMIT_PADDR, all);
	check_pass(file.trace, ADDRTRACE_OMIT_NOTHING, all);
	discard(&file);
}

static void any_records_come_back_bit_for_bit(void **state G_GNUC_UNUSED)
{
	for (int compress = 0; compress <= 1; compress++) {
		round_trip(make_noise, compress);
		round_trip(make_awkward, compress);
		round_trip(make_zero, compress);
	}
}

struct feed {
	struct addrtrace_writer *writer;
	__u32 first_cpu;
	__u32 nr_cpus;
	__u32 nr_samples;
	int err;
};

/* Sample n of a CPU has ip n, and is followed by a RAW record. Times collide across CPUs. */
static void feed_cpu(struct feed *feed, struct addrtrace_encoder *encoder, __u32 cpu)
{
	g_autofree union addrtrace_record *records = g_new0(union addrtrace_record,
							    2 * feed->nr_samples + 2);
	g_autoptr(GRand) random = g_rand_new_with_seed(cpu);
	size_t count = 0, span;
	__u64 time = 100;

	records[count++].start = (struct addrtrace_start){ ADDRTRACE_RECORD_START, .time = time };
	for (__u32 n = 0; n < feed->nr_samples; n++) {
		time += g_rand_int_range(random, 0, 3 + cpu % 5);
		records[count++].sample = (struct addrtrace_sample){ ADDRTRACE_RECORD_SAMPLE,
								     .time = time, .ip = n,
								     .tid = cpu };
		records[count++].raw = (struct addrtrace_raw){ ADDRTRACE_RECORD_RAW, .time = time };
	}
	records[count++].totals = (struct addrtrace_totals){
		ADDRTRACE_RECORD_TOTALS, .books = { feed->nr_samples, feed->nr_samples }
	};
	for (size_t done = 0; done < count; done += span) {
		span = g_rand_int_range(random, 1, g_rand_boolean(random) ? 900 : 20000);
		span = MIN(span, count - done);
		feed->err |= addrtrace_encoder_add(encoder, cpu, records + done, span, NULL);
	}
}

static void *feed_cpus(void *data)
{
	struct feed *feed = data;
	struct addrtrace_encoder *encoder = addrtrace_encoder_new(feed->writer);

	for (__u32 cpu = feed->first_cpu; cpu < feed->nr_cpus; cpu += NR_THREADS)
		feed_cpu(feed, encoder, cpu);
	feed->err |= addrtrace_encoder_flush(encoder, NULL);
	addrtrace_encoder_free(encoder);
	return NULL;
}

static void write_cpus(struct file *file, __u32 nr_cpus, __u32 nr_samples)
{
	GThread *threads[NR_THREADS];
	struct feed feeds[NR_THREADS];

	begin(file, NULL, true);
	for (__u64 epoch = 1; epoch <= LAST_EPOCH; epoch++) {
		struct addrtrace_sideband entry = { .time = epoch * EPOCH };

		assert_int_equal(addrtrace_writer_add_sideband(file->writer, &entry, NULL), 0);
	}
	for (__u32 i = 0; i < NR_THREADS; i++) {
		feeds[i] = (struct feed){ file->writer, i, nr_cpus, nr_samples };
		threads[i] = g_thread_new(NULL, feed_cpus, &feeds[i]);
	}
	for (__u32 i = 0; i < NR_THREADS; i++) {
		g_thread_join(threads[i]);
		assert_int_equal(feeds[i].err, 0);
	}
	finish_and_open(file);
}

/* What never falls from one sample of the pass to the next. */
static __u64 rank_in(enum addrtrace_order order, const struct addrtrace_sample *sample)
{
	return order == ADDRTRACE_ORDER_CPU ? sample->tid : sample->time;
}

static void check_order(struct addrtrace_trace *trace, enum addrtrace_order order, __u32 nr_cpus,
			__u32 nr_samples)
{
	g_autofree __u32 *next = g_new0(__u32, nr_cpus);
	struct addrtrace_batch batch;
	__u32 cpu = 0, type = 0;
	__u64 rank = 0;

	addrtrace_trace_rewind(trace, order);
	while (addrtrace_trace_next(trace, &batch)) {
		for (size_t i = 0; i < batch.count; i++) {
			const struct addrtrace_sample *sample = &batch.records[i].sample;

			if (type == ADDRTRACE_RECORD_SAMPLE)
				assert_true(sample->type == ADDRTRACE_RECORD_RAW &&
					    batch.cpus[i] == cpu);
			if (sample->type == ADDRTRACE_RECORD_SAMPLE) {
				assert_int_equal(sample->tid, batch.cpus[i]);
				assert_int_equal(sample->ip, next[sample->tid]++);
				assert_true(rank_in(order, sample) >= rank);
				rank = rank_in(order, sample);
			}
			type = sample->type;
			cpu = batch.cpus[i];
		}
	}
	for (cpu = 0; cpu < nr_cpus; cpu++)
		assert_int_equal(next[cpu], nr_samples);
	assert_null(addrtrace_trace_problem(trace, 0));
}

static void check_merge(__u32 nr_cpus, __u32 nr_samples)
{
	static const enum addrtrace_order passes[] = { ADDRTRACE_ORDER_TIME, ADDRTRACE_ORDER_CPU,
						       ADDRTRACE_ORDER_TIME };
	struct file file;

	write_cpus(&file, nr_cpus, nr_samples);
	for (size_t i = 0; i < G_N_ELEMENTS(passes); i++)
		check_order(file.trace, passes[i], nr_cpus, nr_samples);
	discard(&file);
}

static void cpus_written_by_several_threads_merge_in_time_order(void **state G_GNUC_UNUSED)
{
	check_merge(1, 30000);
	check_merge(2, 30000);
	check_merge(7, 30000);
}

/* Here a chunk is longer than the reader's window. */
static void so_do_the_most_cpus_there_can_be(void **state G_GNUC_UNUSED)
{
	check_merge(ADDRTRACE_MAX_CPUS, 70);
}

static bool reads_as_sound(const char *path, __u64 *nr_records)
{
	struct addrtrace_trace *trace;
	struct addrtrace_batch batch;
	bool sound;

	*nr_records = 0;
	if (open_path(&trace, path))
		return false;
	while (addrtrace_trace_next(trace, &batch))
		*nr_records += batch.count;
	sound = !addrtrace_trace_problem(trace, 0);
	addrtrace_trace_close(trace);
	return sound;
}

static void a_change_to_any_byte_is_noticed_and_costs_one_chunk(void **state G_GNUC_UNUSED)
{
	const __u64 per_cpu = 2 * 10 + 2;
	struct file file;
	__u64 count;
	__u8 byte;

	write_cpus(&file, 3, 10);
	for (off_t at = 0; pread(file.fd, &byte, 1, at) == 1; at++) {
		assert_int_equal(pwrite(file.fd, &(__u8){ byte ^ 1 << at % 8 }, 1, at), 1);
		assert_false(reads_as_sound(file.path, &count));
		if (at >= (off_t)sizeof(struct file_header))
			assert_true(count >= 2 * per_cpu);
		assert_int_equal(pwrite(file.fd, &byte, 1, at), 1);
	}
	assert_true(reads_as_sound(file.path, &count));
	assert_int_equal(count, 3 * per_cpu);
	discard(&file);
}

static void a_cut_at_any_byte_is_noticed_and_keeps_what_came_before(void **state G_GNUC_UNUSED)
{
	__u64 count, before = G_MAXUINT64, steps = 0;
	struct file file;

	write_cpus(&file, 3, 10);
	for (off_t size = lseek(file.fd, 0, SEEK_END); size--; before = count) {
		assert_int_equal(ftruncate(file.fd, size), 0);
		assert_false(reads_as_sound(file.path, &count));
		assert_true(count <= before);
		steps += count < before;
	}
	assert_int_equal(steps, 4); /* three CPUs' chunks, then two, one and none */
	discard(&file);
}

static void the_machine_comes_back(void **state G_GNUC_UNUSED)
{
	static const struct addrtrace_memory memory[] = { { 0, 4096, 0 }, { 8192, 1ULL << 40, 9 } };
	static const __s32 nodes[] = { 0, -1, 3 };
	const struct addrtrace_machine in = { "h\xff", "k", NULL,  "r", "c 'd'", { 1, 2, 3 },
					      4,       5,   nodes, 3,	memory,	 2 };
	const struct addrtrace_machine *out;
	struct file file;

	begin(&file, &in, true);
	finish_and_open(&file);
	out = addrtrace_trace_summary(file.trace)->machine;
	assert_string_equal(out->host, in.host);
	assert_string_equal(out->kernel, in.kernel);
	assert_string_equal(out->cpu_model, "");
	assert_string_equal(out->recorder, in.recorder);
	assert_string_equal(out->command, in.command);
	assert_memory_equal(&out->clocks, &in.clocks, sizeof(in.clocks));
	assert_true(out->kernel_text == 4 && out->buffer_size == 5);
	assert_true(out->nr_cpus == 3 && out->nr_memory == 2);
	assert_memory_equal(out->cpu_nodes, nodes, sizeof(nodes));
	assert_memory_equal(out->memory, memory, sizeof(memory));
	assert_int_equal(addrtrace_trace_summary(file.trace)->end_clocks.realtime, 9);
	discard(&file);
}

static void sideband_is_sorted_and_ties_keep_their_order(void **state G_GNUC_UNUSED)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	const struct addrtrace_sideband *entries, *entry;
	const __u32 count = 20000;
	struct file file;
	size_t n = 0;

	begin(&file, NULL, true);
	for (__u32 i = 0; i < count; i++) {
		g_autofree char *name = g_strdup_printf("%u", i);
		struct addrtrace_sideband in = { .time = i / 50 + g_rand_int_range(random, 0, 90),
						 .type = ADDRTRACE_SIDEBAND_MMAP,
						 .pid = i,
						 .name = name };

		/* As for a process that is found late to have been there all along. */
		if (i == count - 1)
			in.time = 0;
		assert_int_equal(addrtrace_writer_add_sideband(file.writer, &in, NULL), 0);
	}
	finish_and_open(&file);
	assert_int_equal(addrtrace_trace_sideband(file.trace, &entries), count);
	for (entry = entries + 1; entry < entries + count; entry++) {
		assert_true(entry->time > entry[-1].time ||
			    (entry->time == entry[-1].time && entry->pid > entry[-1].pid));
		assert_int_equal(g_ascii_strtoull(entry->name, NULL, 10), entry->pid);
	}
	for (__u64 until = 0; n < count; until++) {
		for (; (entry = addrtrace_trace_next_sideband(file.trace, until)); n++)
			assert_true(entry->time == until && entry->pid == entries[n].pid);
	}
	discard(&file);
}

static void add_causes(void *causes, __u32 cpu G_GNUC_UNUSED, const union addrtrace_record *note)
{
	*(__u8 *)causes |= note->lost.causes;
}

static void a_failed_write_is_final(void **state G_GNUC_UNUSED)
{
	union addrtrace_record lost = { .lost = { ADDRTRACE_RECORD_LOST, ADDRTRACE_LOST_TO_PERF } };
	int full = open("/dev/full", O_WRONLY), good;
	__u8 causes = 0;
	struct addrtrace_error error;
	struct addrtrace_encoder *encoder;
	struct file file;

	begin(&file, NULL, true);
	good = dup(file.fd);
	encoder = addrtrace_encoder_new(file.writer);
	addrtrace_encoder_watch_notes(encoder, add_causes, &causes);
	assert_int_equal(addrtrace_encoder_add(encoder, 0, &lost, 1, &error), 0);
	dup2(full, file.fd);
	assert_int_equal(addrtrace_encoder_flush(encoder, &error), -ENOSPC);
	assert_non_null(strstr(error.message, "No space left"));
	assert_int_equal(causes, ADDRTRACE_LOST_TO_PERF);
	dup2(good, file.fd);
	addrtrace_encoder_free(encoder);
	assert_int_equal(addrtrace_writer_close(file.writer, &(struct addrtrace_clocks){}, NULL),
			 -ENOSPC);
	close(full);
	close(good);
	discard(&file);
}

static void a_chunk_past_the_limits_is_invalid(void **state G_GNUC_UNUSED)
{
	struct chunk_header headers[] = {
		{ .size = MAX_PAYLOAD, .cpu = ADDRTRACE_MAX_CPUS - 1, .count = MAX_CHUNK_RECORDS },
		{ .size = MAX_PAYLOAD + 1 },
		{ .cpu = ADDRTRACE_MAX_CPUS },
		{ .count = MAX_CHUNK_RECORDS + 1 },
		{ .stored_size = 1 },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(headers); i++) {
		chunk_seal(&headers[i], "x");
		assert_int_equal(chunk_header_valid(&headers[i]), !i);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(any_records_come_back_bit_for_bit),
		cmocka_unit_test(cpus_written_by_several_threads_merge_in_time_order),
		cmocka_unit_test(so_do_the_most_cpus_there_can_be),
		cmocka_unit_test(a_change_to_any_byte_is_noticed_and_costs_one_chunk),
		cmocka_unit_test(a_cut_at_any_byte_is_noticed_and_keeps_what_came_before),
		cmocka_unit_test(the_machine_comes_back),
		cmocka_unit_test(sideband_is_sorted_and_ties_keep_their_order),
		cmocka_unit_test(a_failed_write_is_final),
		cmocka_unit_test(a_chunk_past_the_limits_is_invalid),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
