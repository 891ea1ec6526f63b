// SPDX-License-Identifier: GPL-2.0
/* Small files that ask for much memory or time. Each is read in a child that has little of both. */
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>
#include <zstd.h>

#include "lib/file/trace.h"

#define MEMORY_CAP  (512 << 20)
#define SECONDS_CAP 5

enum outcome {
	READ, /* though it may have problems */
	REFUSED, /* for a limit, and with the remedy */
	FAILED,
};

static GByteArray *file_new(void)
{
	const struct file_header header = { FILE_MAGIC, FILE_VERSION };

	return g_byte_array_append(g_byte_array_new(), (const guint8 *)&header, sizeof(header));
}

/* The copies go to each of @nr_cpus in turn. */
static void add_chunks(GByteArray *file, struct chunk_header header, const struct payload *payload,
		       size_t copies, size_t nr_cpus)
{
	g_autofree void *stored = g_malloc(payload->size);

	/* The writer's settings are for speed, and would make the files larger. */
	header.compression = CHUNK_ZSTD;
	header.size = payload->size;
	header.stored_size = ZSTD_compress(stored, payload->size, payload->data, payload->size, 3);
	assert_in_range(header.stored_size, 1, payload->size);
	for (size_t i = 0; i < copies; i++) {
		header.cpu = i % nr_cpus;
		chunk_seal(&header, stored);
		g_byte_array_append(file, (const guint8 *)&header, sizeof(header));
		g_byte_array_append(file, stored, header.stored_size);
	}
}

static GByteArray *file_of_zeros(struct chunk_header header, size_t size, size_t copies)
{
	g_autofree __u8 *zeros = g_malloc0(size);
	GByteArray *file = file_new();

	add_chunks(file, header, &(struct payload){ zeros, size }, copies, 1);
	return file;
}

/* Every chunk has an entry of time 0 and others of time 1, so all are open at once. */
static GByteArray *file_of_names(size_t length, size_t total_size)
{
	g_autoptr(GByteArray) entries = g_byte_array_new();
	g_autofree char *name = g_strnfill(length, 'A');
	GByteArray *file = file_new();

	for (__u64 time = 0; entries->len < MAX_PAYLOAD / 8; time = 1)
		sideband_encode(entries, &(struct addrtrace_sideband){ time, .name = name });
	add_chunks(file, (struct chunk_header){ .kind = CHUNK_SIDEBAND },
		   &(struct payload){ entries->data, entries->len }, total_size / entries->len, 1);
	return file;
}

static GByteArray *file_of_records(size_t count, size_t copies, size_t nr_cpus)
{
	g_autofree union addrtrace_record *records = g_new0(union addrtrace_record, count);
	g_autofree struct codec *codec = codec_new();
	GByteArray *file = file_new();
	struct payload payload;

	for (size_t i = 0; i < count; i++)
		records[i].type = ADDRTRACE_RECORD_SAMPLE;
	codec_encode(codec, records, count, &payload);
	add_chunks(file, (struct chunk_header){ .kind = CHUNK_RECORDS, .count = count }, &payload,
		   copies, nr_cpus);
	return file;
}

static enum outcome read_whole(const char *path)
{
	const struct addrtrace_sideband *entries;
	struct addrtrace_trace *trace;
	struct addrtrace_error error;
	struct addrtrace_batch batch;
	int err = addrtrace_trace_open(&trace, &path, 1, &error);

	if (err)
		return err == -E2BIG && strstr(error.message, "--no-compress") ? REFUSED : FAILED;
	while (addrtrace_trace_next(trace, &batch))
		;
	if (addrtrace_trace_sideband(trace, &entries) !=
	    addrtrace_trace_summary(trace)->nr_sideband)
		return FAILED;
	return READ;
}

/* Frees the file. */
static void check_outcome(GByteArray *file, enum outcome expected)
{
	int fd = memfd_create("bomb", 0), status;
	g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
	pid_t child;

	assert_int_equal(write(fd, file->data, file->len), file->len);
	g_byte_array_unref(file);
	child = fork();
	if (!child) {
		setrlimit(RLIMIT_AS, &(struct rlimit){ MEMORY_CAP, MEMORY_CAP });
		setrlimit(RLIMIT_CPU, &(struct rlimit){ SECONDS_CAP, SECONDS_CAP });
		_exit(read_whole(path));
	}
	close(fd);
	assert_int_equal(waitpid(child, &status, 0), child);
	assert_int_equal(status, W_EXITCODE(expected, 0));
}

static void sideband_is_read_up_to_the_limit(void **state G_GNUC_UNUSED)
{
	check_outcome(file_of_names(MAX_STRING, UNPACKED_ALLOWANCE), READ);
	check_outcome(file_of_names(0, UNPACKED_ALLOWANCE), READ);
}

static void sideband_past_it_is_refused(void **state G_GNUC_UNUSED)
{
	check_outcome(file_of_names(MAX_STRING, 1 << 30), REFUSED);
	check_outcome(file_of_names(0, 1 << 30), REFUSED);
}

static void so_are_huge_chunks_of_the_other_kinds(void **state G_GNUC_UNUSED)
{
	check_outcome(file_of_zeros((struct chunk_header){ .kind = CHUNK_MACHINE }, MAX_PAYLOAD,
				    50000),
		      REFUSED);
	check_outcome(file_of_zeros((struct chunk_header){ .kind = 200 }, MAX_PAYLOAD, 50000),
		      REFUSED);
}

static void a_huge_chunk_of_one_record_is_not_unpacked(void **state G_GNUC_UNUSED)
{
	struct chunk_header header = { .kind = CHUNK_RECORDS, .count = 1 };

	check_outcome(file_of_zeros(header, MAX_PAYLOAD, 100000), READ);
}

static void too_many_records_are_refused(void **state G_GNUC_UNUSED)
{
	check_outcome(file_of_records(MAX_CHUNK_RECORDS, 200000, 1), REFUSED);
}

static void so_are_chunks_that_a_merge_would_decode_over_and_over(void **state G_GNUC_UNUSED)
{
	check_outcome(file_of_records(MAX_CHUNK_RECORDS, ADDRTRACE_MAX_CPUS, ADDRTRACE_MAX_CPUS),
		      REFUSED);
}

static void so_are_chunks_that_overlap(void **state G_GNUC_UNUSED)
{
	struct chunk_header header = { .kind = CHUNK_RECORDS, .count = MAX_CHUNK_RECORDS };
	g_autofree __u8 *zeros = NULL;
	GByteArray *file = file_new();

	/* Each payload holds the headers that follow, and ends in the middle of one. */
	header.size = 400001;
	header.stored_size = header.size;
	zeros = g_malloc0(header.size);
	chunk_seal(&header, zeros);
	for (size_t i = 0; i < 30000; i++)
		g_byte_array_append(file, (const guint8 *)&header, sizeof(header));
	check_outcome(file, REFUSED);
}

static void many_small_chunks_and_streams_are_read(void **state G_GNUC_UNUSED)
{
	check_outcome(file_of_records(1, 200000, ADDRTRACE_MAX_CPUS), READ);
	check_outcome(file_of_zeros((struct chunk_header){ .kind = CHUNK_SIDEBAND },
				    offsetof(struct addrtrace_sideband, name) + 1, 200000),
		      READ);
}

/* A file with this many would take gigabytes. */
static void the_index_has_a_limit(void **state G_GNUC_UNUSED)
{
	struct source source = { .name = (char *)"long" };
	struct addrtrace_trace trace = { .sources.list = &source,
					 .streams = g_ptr_array_new(),
					 .nr_pieces = MAX_PIECES - 1 };
	struct addrtrace_error error;

	assert_int_equal(index_add(&trace, 0, (struct piece){ .count = 1 }, &error), 0);
	assert_int_equal(index_add(&trace, 0, (struct piece){ .count = 1 }, &error), -E2BIG);
	assert_non_null(strstr(error.message, "head -c"));
	index_free(&trace);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(sideband_is_read_up_to_the_limit),
		cmocka_unit_test(sideband_past_it_is_refused),
		cmocka_unit_test(so_are_huge_chunks_of_the_other_kinds),
		cmocka_unit_test(a_huge_chunk_of_one_record_is_not_unpacked),
		cmocka_unit_test(too_many_records_are_refused),
		cmocka_unit_test(so_are_chunks_that_a_merge_would_decode_over_and_over),
		cmocka_unit_test(so_are_chunks_that_overlap),
		cmocka_unit_test(many_small_chunks_and_streams_are_read),
		cmocka_unit_test(the_index_has_a_limit),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
