// SPDX-License-Identifier: GPL-2.0
#include "record/heap/unlogged.h"

#include <elf.h>
#include <fcntl.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/text.h"

#define MAX_PROGRAMS 65536
#define MAX_SEGMENTS 64

struct program {
	__u64 time; /* of its exec or fork, or 0 if that is not known yet */
	char *name;
	char *path;
	bool has_log;
	bool is_fork; /* it has the name of its parent */
	enum heap_obstacle obstacle;
};

static void program_free(void *data)
{
	struct program *program = data;

	g_free(program->name);
	g_free(program->path);
	g_free(program);
}

void unlogged_init(struct unlogged *unlogged)
{
	unlogged->programs = g_hash_table_new_full(NULL, NULL, NULL, program_free);
}

static struct program *find(const struct unlogged *unlogged, __u32 pid)
{
	return g_hash_table_lookup(unlogged->programs, GUINT_TO_POINTER(pid));
}

/* Returns NULL if there are too many. */
static struct program *find_or_add(struct unlogged *unlogged, __u32 pid)
{
	if (!find(unlogged, pid) && g_hash_table_size(unlogged->programs) < MAX_PROGRAMS)
		g_hash_table_insert(unlogged->programs, GUINT_TO_POINTER(pid),
				    g_new0(struct program, 1));
	return find(unlogged, pid);
}

void unlogged_exec(struct unlogged *unlogged, const struct addrtrace_sideband *entry, bool has_log)
{
	struct program *program = find_or_add(unlogged, entry->pid);

	if (!program)
		return;
	program->time = entry->time;
	program->is_fork = false;
	program->has_log = has_log && !program->obstacle;
	g_free(program->name);
	program->name = text_printable(entry->name);
	g_clear_pointer(&program->path, g_free);
}

/* Entries of different CPUs come in any order, so the child's exec may be known already. */
void unlogged_fork(struct unlogged *unlogged, const struct addrtrace_sideband *entry, bool has_log)
{
	const struct program *parent = find(unlogged, entry->parent_pid);
	struct program *program = find_or_add(unlogged, entry->pid);

	if (!program || program->time > entry->time)
		return;
	program->time = entry->time;
	program->is_fork = true;
	program->has_log = has_log && !program->obstacle;
	g_free(program->name);
	program->name = parent ? g_strdup(parent->name) : NULL;
}

void unlogged_locate(struct unlogged *unlogged, const struct addrtrace_sideband *entry)
{
	struct program *program = find(unlogged, entry->pid);

	if (program && !program->path && entry->name[0] == '/' && entry->name[1] != '/')
		program->path = g_strdup(entry->name);
}

void unlogged_explain(struct unlogged *unlogged, __u32 pid, enum heap_obstacle obstacle)
{
	struct program *program = find_or_add(unlogged, pid);

	if (!program)
		return;
	program->has_log = !obstacle;
	program->obstacle = obstacle;
}

void unlogged_forget(struct unlogged *unlogged, __u32 pid)
{
	const struct program *program = find(unlogged, pid);

	if (program && program->has_log)
		g_hash_table_remove(unlogged->programs, GUINT_TO_POINTER(pid));
}

static const char *cause_in_header(int fd)
{
	Elf64_Phdr segments[MAX_SEGMENTS];
	Elf64_Ehdr header;
	ssize_t size;

	if (read(fd, &header, sizeof(header)) != sizeof(header) ||
	    memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
		return NULL;
	if (header.e_ident[EI_CLASS] == ELFCLASS32)
		return "it is a 32-bit program; build it for x86-64";
	size = pread(fd, segments, MIN(header.e_phnum, MAX_SEGMENTS) * sizeof(*segments),
		     header.e_phoff);
	for (ssize_t i = 0; i < size / (ssize_t)sizeof(*segments); i++) {
		if (segments[i].p_type == PT_INTERP)
			return NULL;
	}
	return "it is linked statically; link it dynamically";
}

/* The path may have become anything since, so it is opened only once it is known to be a file. */
static const char *cause_in_file(const char *path)
{
	int place = open(path, O_PATH | O_NOFOLLOW | O_CLOEXEC), fd = -1;
	g_autofree char *link = g_strdup_printf("/proc/self/fd/%d", place);
	const char *cause = NULL;
	struct stat file;

	if (place < 0)
		return NULL;
	if (!fstat(place, &file) && S_ISREG(file.st_mode)) {
		if (file.st_mode & (S_ISUID | S_ISGID) ||
		    getxattr(link, "security.capability", NULL, 0) > 0)
			cause = "it is set-user-id or has capabilities; run a plain copy";
		else
			fd = open(link, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	}
	if (fd >= 0) {
		cause = cause_in_header(fd);
		close(fd);
	}
	close(place);
	return cause;
}

static const char *cause_of(const struct program *program)
{
	switch (program->obstacle) {
	case HEAP_OWN_MALLOC:
		return "it has a malloc of its own; link the allocator as a shared library";
	case HEAP_SANITIZER:
		return "it has a sanitizer; build it without";
	case HEAP_LIMITED:
		return "its memory or its files are limited in size; lift 'ulimit -v', -d and -f";
	case HEAP_NO_MEMORY:
		return "its log could not be set up; allow more memory and descriptors";
	default:
		if (program->is_fork)
			return "it did not reach the recorder; fork it outside any sandbox, "
			       "with two descriptors to spare";
		return (program->path ? cause_in_file(program->path) : NULL) ?:
			       "it did not reach the recorder; run it outside any sandbox, "
			       "and let it keep LD_PRELOAD and " HEAP_VARIABLE;
	}
}

char *unlogged_finish(struct unlogged *unlogged)
{
	g_autoptr(GHashTable) programs = g_steal_pointer(&unlogged->programs);
	g_autofree char *others = NULL;
	const struct program *first = NULL, *program;
	GHashTableIter each;
	size_t count = 0;

	g_hash_table_iter_init(&each, programs);
	while (g_hash_table_iter_next(&each, NULL, (void **)&program)) {
		if (program->has_log)
			continue;
		count++;
		if (!first || program->time - 1 < first->time - 1)
			first = program;
	}
	if (!first)
		return NULL;
	others = count > 1 ? g_strdup_printf(" (or for %zu more)", count - 1) : g_strdup("");
	return g_strdup_printf("no allocation sites for %s%s%s: %s",
			       first->is_fork ? "a child of " : "", first->name ?: "a process",
			       others, cause_of(first));
}
