// SPDX-License-Identifier: GPL-2.0
#include "names/kept.h"

#include <errno.h>
#include <string.h>

#include <addrtrace/archive.h>

#include "names/compressed.h"

/* An embedded file is unpacked at most once, however many binaries claim it. */
struct member {
	struct addrtrace_trace *trace;
	size_t index;
	struct elf_file *file;
	int failure; /* an errno */
};

static int compare_names(const void *left, const void *right, void *unused G_GNUC_UNUSED)
{
	return strcmp(left, right);
}

void kept_read_archive(struct elf_files *files, struct addrtrace_trace *trace)
{
	const struct addrtrace_embedded *embedded;

	if (files->archive)
		return;
	files->archive = g_tree_new_full(compare_names, NULL, NULL, g_free);
	files->archive_expansion = EXPANSION_ALLOWANCE +
				   MAX_EXPANSION * addrtrace_trace_summary(trace)->nr_bytes;
	for (size_t i = 0; (embedded = addrtrace_trace_embedded(trace, i)); i++)
		g_tree_insert(files->archive, (void *)embedded->name,
			      g_memdup2(&(struct member){ trace, i }, sizeof(struct member)));
}

bool archive_has(const struct elf_files *files, const char *name)
{
	return files->archive && g_tree_lookup(files->archive, name);
}

static int unpack(void *data, const void *context)
{
	const struct member *member = context;

	return addrtrace_trace_read_embedded(member->trace, member->index, data, NULL);
}

struct elf_file *kept_in_archive(struct elf_files *files, const char *name, const char *path)
{
	struct member *member = files->archive ? g_tree_lookup(files->archive, name) : NULL;

	if (!member) {
		errno = ENOENT;
		return NULL;
	}
	if (!member->file && !member->failure) {
		member->file =
			elf_file_make(files, path,
				      addrtrace_trace_embedded(member->trace, member->index)->size,
				      unpack, member);
		member->failure = member->file ? 0 : errno;
	}
	errno = member->failure;
	return member->file;
}

struct elf_file *kept_in_store(struct elf_files *files, const char *name)
{
	g_autofree char *path = files->store ? g_build_filename(files->store, name, NULL) : NULL;

	errno = ENOENT;
	return path ? elf_file_open(files, path) : NULL;
}
