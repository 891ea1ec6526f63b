// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/clocks.h"
#include "base/proc.h"
#include "base/sideband.h"
#include "record/jit.h"
#include "record/roots.h"

#define MAX_FILE_SIZE (256 << 20)
#define MAX_LINE      1024 /* the rest of a longer one is dropped */
/* The times of files and of processes are as coarse as the kernel's tick. */
#define TIME_SLACK (20 * NS_PER_MS)

struct jit_map {
	__u32 pid;
	__u64 time;
	struct proc_identity process;
	char name[sizeof("perf-4294967295.map")];
	int directory;
	int early; /* the file, if it was there at first: a container's files go with it */
	off_t history; /* so many of its bytes were written before the recording */
};

struct reading {
	const struct jit_map *map;
	GTree *history; /* of lines that do not overlap */
	GPtrArray *lines;
	__s64 room;
};

static int open_file(const struct jit_map *map)
{
	errno = ENOENT;
	if (map->directory < 0)
		return -1;
	return reopen_regular(openat(map->directory, map->name, O_PATH | O_NOFOLLOW | O_CLOEXEC));
}

/* A process that is gone, or is not ours to look into, may still have used our own /tmp. */
struct jit_map *jit_map_new(const struct addrtrace_sideband *entry, __u32 number, __u64 born,
			    __u64 began)
{
	g_auto(Descriptor) process = open_process(number), root = open_entry(process, "root");
	struct jit_map *map = g_new(struct jit_map, 1);
	struct stat status;

	*map = (struct jit_map){ entry->pid, entry->time, { entry->pid, geteuid(), began } };
	proc_identify(number, &map->process);
	if (born)
		map->process.started = clock_ns(CLOCK_REALTIME) -
				       (clock_ns(CLOCK_MONOTONIC_RAW) - born);
	if (root < 0) {
		root = open_own_root();
		map->process.inner_pid = entry->pid;
	}
	g_snprintf(map->name, sizeof(map->name), "perf-%u.map", map->process.inner_pid);
	map->directory = open_in_root(root, "/tmp");
	map->early = open_file(map);
	if (!born && map->early >= 0 && !fstat(map->early, &status) &&
	    timespec_ns(status.st_mtim) + TIME_SLACK < began)
		map->history = status.st_size;
	return map;
}

void jit_map_free(struct jit_map *map)
{
	descriptor_close(map->early);
	descriptor_close(map->directory);
	g_free(map);
}

/* Returns false at the end, also within a line, which the compiler may still be writing. */
static bool read_line(FILE *file, char line[MAX_LINE], off_t *offset)
{
	size_t length = 0;

	for (int c; ++*offset <= MAX_FILE_SIZE && (c = getc_unlocked(file)) != EOF;) {
		line[length] = '\0';
		if (c == '\n')
			return true;
		if (length < MAX_LINE - 1)
			line[length++] = c;
	}
	return false;
}

static bool take_number(char **text, __u64 *number)
{
	if (!g_ascii_isxdigit(**text))
		return false;
	*number = g_ascii_strtoull(*text, text, 16);
	return *(*text)++ == ' ';
}

/* "START SIZE NAME". It returns NULL for anything else. */
static struct addrtrace_sideband *parse_line(const struct jit_map *map, char *text)
{
	struct addrtrace_sideband parsed = { map->time, ADDRTRACE_SIDEBAND_JIT_SYMBOL, map->pid,
					     map->pid, .prot = PROT_EXEC };

	if (!take_number(&text, &parsed.start) || !take_number(&text, &parsed.length) ||
	    parsed.start + parsed.length <= parsed.start || !*text)
		return NULL;
	parsed.name = text;
	return sideband_copy(&parsed);
}

static size_t size_of(const struct addrtrace_sideband *entry)
{
	return sizeof(*entry) + strlen(entry->name);
}

/* Lines that overlap compare as equal. */
static int compare_ranges(const void *left, const void *right)
{
	const struct addrtrace_sideband *a = left, *b = right;

	return (a->start >= b->start + b->length) - (b->start >= a->start + a->length);
}

/* Code that had been replaced before the recording began has no samples, and disputes no name. */
static void add_history(struct reading *reading, struct addrtrace_sideband *line)
{
	for (struct addrtrace_sideband *old; (old = g_tree_lookup(reading->history, line));) {
		g_tree_remove(reading->history, old);
		reading->room += size_of(old);
		g_free(old);
	}
	g_tree_insert(reading->history, line, line);
}

static gboolean move_line(void *line, void *unused G_GNUC_UNUSED, void *lines)
{
	g_ptr_array_add(lines, line);
	return FALSE;
}

/* Returns false if the map is too large. */
static bool read_lines(struct reading *reading, FILE *file)
{
	char text[MAX_LINE];
	off_t offset = 0;

	while (reading->room >= 0 && read_line(file, text, &offset)) {
		struct addrtrace_sideband *line = parse_line(reading->map, text);

		if (!line)
			continue;
		reading->room -= size_of(line);
		if (offset <= reading->map->history)
			add_history(reading, line);
		else
			g_ptr_array_add(reading->lines, line);
	}
	g_tree_foreach(reading->history, move_line, reading->lines);
	return reading->room >= 0 && offset <= MAX_FILE_SIZE;
}

static int refuse(const struct jit_map *map, int code, const char *cause,
		  struct addrtrace_error *error)
{
	return addrtrace_fail(error, code, "no names for the generated code of pid %u: /tmp/%s: %s",
			      map->pid, map->name, cause);
}

static int read_file(const struct jit_map *map, FILE *file, __u64 *room, GPtrArray *entries,
		     struct addrtrace_error *error)
{
	g_autoptr(GTree) history = g_tree_new(compare_ranges);
	struct reading reading = { map, history, entries, *room };
	struct stat status;

	/* An older file was left by an earlier process with this pid. */
	if (fstat(fileno(file), &status) ||
	    timespec_ns(status.st_mtim) + TIME_SLACK < map->process.started)
		return 0;
	if (status.st_uid && status.st_uid != map->process.uid)
		return refuse(map, EPERM, "it belongs to another user than the process; remove it",
			      error);
	if (status.st_size >= MAX_FILE_SIZE || !read_lines(&reading, file)) {
		g_ptr_array_set_size(entries, 0);
		return refuse(map, EFBIG,
			      "it is too large; restart the program, or trace fewer at once",
			      error);
	}
	*room = reading.room;
	return 0;
}

int jit_map_read(struct jit_map *map, __u64 *room, GPtrArray **entries,
		 struct addrtrace_error *error)
{
	int fd = open_file(map), code = errno, err;
	FILE *file;

	*entries = g_ptr_array_new_with_free_func(g_free);
	if (fd < 0) {
		fd = map->early;
		map->early = -1;
	}
	if (fd < 0)
		return code == ENOENT ? 0 : refuse(map, code, g_strerror(code), error);
	file = fdopen(fd, "r");
	if (!file) {
		close(fd);
		return refuse(map, ENOMEM, g_strerror(ENOMEM), error);
	}
	err = read_file(map, file, room, *entries, error);
	fclose(file);
	return err;
}
