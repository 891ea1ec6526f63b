// SPDX-License-Identifier: GPL-2.0
/* Files in an archive come back as they were, and a crafted one gets no more than its limits. */
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cmocka.h>

#include <addrtrace/archive.h>
#include <addrtrace/writer.h>

#include "lib/file/chunk.h"

/* It stays open, as a trace opens its file again by name. */
static int open_trace(int fd, struct addrtrace_trace **trace)
{
	g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);

	return addrtrace_trace_open(trace, (const char *[]){ path }, 1, NULL);
}

static struct addrtrace_trace *empty_trace(void)
{
	int fd = memfd_create("trace", 0);
	struct addrtrace_writer *writer;
	struct addrtrace_trace *trace;

	assert_int_equal(addrtrace_writer_open(&writer, fd, "", &(struct addrtrace_machine){}, true,
					       NULL),
			 0);
	assert_int_equal(addrtrace_writer_close(writer, &(struct addrtrace_clocks){}, NULL), 0);
	assert_int_equal(open_trace(fd, &trace), 0);
	return trace;
}

/* The zeros would shrink far past what a reader accepts. */
static void files_come_back(void **state G_GNUC_UNUSED)
{
	const struct addrtrace_embedded files[] = {
		{ "zeros", EMBEDDED_ALLOWANCE + 3 * MAX_PAYLOAD + 1 },
		{ "empty", 0 },
		{ "../text", 5 },
	};
	g_autofree char *zeros = g_malloc0(files[0].size), *copy = g_malloc(files[0].size);
	const void *contents[] = { zeros, NULL, "hello" };
	struct addrtrace_trace *trace = empty_trace(), *archive;
	int fd = memfd_create("archive", 0);

	zeros[MAX_PAYLOAD] = zeros[files[0].size - 1] = 1;
	assert_int_equal(addrtrace_trace_write_archive(trace, fd, "", files, contents, 3, NULL), 0);
	assert_int_equal(open_trace(fd, &archive), 0);
	for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
		assert_string_equal(addrtrace_trace_embedded(archive, i)->name, files[i].name);
		assert_int_equal(addrtrace_trace_embedded(archive, i)->size, files[i].size);
		assert_int_equal(addrtrace_trace_read_embedded(archive, i, copy, NULL), 0);
		assert_true(!files[i].size || !memcmp(copy, contents[i], files[i].size));
	}
	assert_null(addrtrace_trace_embedded(archive, 3));
	assert_int_equal(addrtrace_trace_read_embedded(archive, 3, copy, NULL), -ENOENT);
	assert_null(addrtrace_trace_problem(archive, 0));
	addrtrace_trace_close(archive);
	addrtrace_trace_close(trace);
}

static void put_chunk(int fd, enum chunk_kind kind, const void *data, size_t size)
{
	struct chunk_header header = { .kind = kind, .size = size, .stored_size = size };

	chunk_seal(&header, data);
	assert_int_equal(write(fd, &header, sizeof(header)), sizeof(header));
	assert_int_equal(write(fd, data, size), size);
}

/* So many files, each of which claims @size bytes and has eight. */
static int crafted(size_t count, __u64 size)
{
	struct file_header header = { FILE_MAGIC, FILE_VERSION };
	int fd = memfd_create("crafted", 0);

	assert_int_equal(write(fd, &header, sizeof(header)), sizeof(header));
	for (size_t i = 0; i < count; i++) {
		put_chunk(fd, CHUNK_FILE, (__u64[]){ size, G_MAXUINT64 }, 2 * sizeof(__u64));
		put_chunk(fd, CHUNK_CONTENT, "12345678", 8);
	}
	return fd;
}

static void claims_are_limited(void **state G_GNUC_UNUSED)
{
	struct addrtrace_trace *trace;

	assert_int_equal(open_trace(crafted(1, G_MAXUINT64), &trace), -E2BIG);
	assert_int_equal(open_trace(crafted(3, EMBEDDED_ALLOWANCE / 2), &trace), -E2BIG);
	assert_int_equal(open_trace(crafted(MAX_EMBEDDED_FILES + 1, 8), &trace), -E2BIG);
}

static void content_must_match_its_claim(void **state G_GNUC_UNUSED)
{
	for (__u64 size = 7; size <= 9; size++) {
		struct addrtrace_trace *trace;
		char copy[16] = "";

		assert_int_equal(open_trace(crafted(2, size), &trace), 0);
		assert_int_equal(strlen(addrtrace_trace_embedded(trace, 0)->name), sizeof(__u64));
		assert_int_equal(addrtrace_trace_read_embedded(trace, 0, copy, NULL),
				 size == 8 ? 0 : -EBADMSG);
		assert_string_equal(copy, size == 8 ? "12345678" : "");
		addrtrace_trace_close(trace);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(files_come_back),
		cmocka_unit_test(claims_are_limited),
		cmocka_unit_test(content_must_match_its_claim),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
