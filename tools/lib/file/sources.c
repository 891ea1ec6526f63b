// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/place.h"
#include "lib/file/sources.h"

#define COPY_SIZE  (64 << 10)
#define SNIFF_SIZE 8

static int create_unnamed(const char *directory, struct addrtrace_error *error)
{
	g_autofree char *name = place_temporary_name();
	g_autofree char *path = g_build_filename(directory, name, NULL);
	struct place place;
	int err = place_find(&place, path, error), fd;

	if (err)
		return err;
	fd = place_create(&place, place.name);
	if (fd < 0)
		fd = addrtrace_fail(error, errno, "%m");
	else
		unlinkat(place.directory, place.name, 0);
	place_clear(&place);
	return fd;
}

static int temporary_file(struct addrtrace_error *error)
{
	struct addrtrace_error cause;
	int fd = create_unnamed(g_get_tmp_dir(), &cause);

	if (fd < 0)
		return addrtrace_fail(error, cause.code,
				      "cannot create a temporary file in %s: %s; set TMPDIR",
				      g_get_tmp_dir(), cause.message);
	return fd;
}

static int temporary_write(int fd, __u64 offset, const void *data, size_t size,
			   struct addrtrace_error *error)
{
	for (size_t done = 0; done < size;) {
		ssize_t written = pwrite(fd, data + done, size - done, offset + done);

		if (written < 0)
			return addrtrace_fail(error, errno,
					      "cannot write a temporary file in %s: %m; set TMPDIR",
					      g_get_tmp_dir());
		done += written;
	}
	return 0;
}

static int spool(struct sources *sources, struct source *source, int fd, source_sniffer *plausible,
		 struct addrtrace_error *error)
{
	char data[COPY_SIZE];

	if (isatty(fd))
		return addrtrace_fail(error, EINVAL, "%s is a terminal, not a trace", source->name);
	if (sources->spool < 0)
		sources->spool = temporary_file(error);
	if (sources->spool < 0)
		return sources->spool;
	source->fd = sources->spool;
	source->base = lseek(source->fd, 0, SEEK_END);
	for (bool sniffed = false;;) {
		ssize_t size = TEMP_FAILURE_RETRY(read(fd, data, sizeof(data)));
		int err;

		if (size < 0)
			return addrtrace_fail(error, errno, "cannot read %s: %m", source->name);
		err = temporary_write(source->fd, source->base + source->size, data, size, error);
		if (err || !size)
			return err;
		source->size += size;
		if (!sniffed && source_read(sources, source - sources->list, 0, data, SNIFF_SIZE)) {
			if (!plausible(data, SNIFF_SIZE))
				return 0;
			sniffed = true;
		}
	}
}

static int add_source(struct sources *sources, const char *path, source_sniffer *plausible,
		      struct addrtrace_error *error)
{
	struct source *source = &sources->list[sources->count++];
	bool is_stdin = !strcmp(path, "-");
	int fd = is_stdin ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
	struct stat status;
	int err = 0;

	source->name = g_strdup(is_stdin ? "standard input" : path);
	source->fd = -1;
	if (fd < 0 || fstat(fd, &status))
		return addrtrace_fail(error, errno, "cannot open %s: %m", source->name);
	source->device = status.st_dev;
	source->inode = status.st_ino;
	if (!S_ISREG(status.st_mode)) {
		err = spool(sources, source, fd, plausible, error);
	} else if (is_stdin) {
		source->fd = fd;
		source->base = MIN(lseek(fd, 0, SEEK_CUR), status.st_size);
		source->size = status.st_size - source->base;
	} else {
		source->size = status.st_size;
	}
	if (!is_stdin)
		close(fd);
	return err;
}

int sources_open(struct sources *sources, const char *const *paths, size_t count,
		 source_sniffer *plausible, struct addrtrace_error *error)
{
	int err = 0;

	*sources = (struct sources){ .spool = -1, .open_fd = -1 };
	g_rw_lock_init(&sources->lock);
	if (!count || count > MAX_SOURCES)
		return addrtrace_fail(error, EINVAL, "a trace is 1 to %d files, not %zu",
				      MAX_SOURCES, count);
	sources->list = g_new0(struct source, count);
	for (size_t i = 0; i < count && !err; i++)
		err = add_source(sources, paths[i], plausible, error);
	return err;
}

static void close_current(struct sources *sources)
{
	if (sources->open_fd >= 0)
		close(sources->open_fd);
	sources->open_fd = -1;
	sources->open_source = NULL;
}

void sources_close(struct sources *sources)
{
	close_current(sources);
	if (sources->spool >= 0)
		close(sources->spool);
	for (size_t i = 0; i < sources->count; i++)
		g_free(sources->list[i].name);
	g_free(sources->list);
	g_rw_lock_clear(&sources->lock);
}

static bool make_current(struct sources *sources, const struct source *source)
{
	struct stat status;

	if (source == sources->open_source)
		return true;
	close_current(sources);
	sources->open_fd = open(source->name, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
	if (sources->open_fd < 0 || fstat(sources->open_fd, &status))
		return false;
	if (status.st_dev != source->device || status.st_ino != source->inode) {
		errno = ESTALE;
		return false;
	}
	sources->open_source = source;
	return true;
}

static bool read_all(int fd, const struct source *source, __u64 offset, void *data, size_t size)
{
	/* What a short read means, since it sets none. */
	errno = ENODATA;
	return offset + size <= source->size &&
	       pread(fd, data, size, source->base + offset) == (ssize_t)size;
}

/* Threads share the one open file. A pass goes through the files in turn, so it seldom changes. */
bool source_read(struct sources *sources, size_t index, __u64 offset, void *data, size_t size)
{
	const struct source *source = &sources->list[index];
	bool is_open, done;

	if (source->fd >= 0)
		return read_all(source->fd, source, offset, data, size);
	g_rw_lock_reader_lock(&sources->lock);
	is_open = source == sources->open_source;
	done = is_open && read_all(sources->open_fd, source, offset, data, size);
	g_rw_lock_reader_unlock(&sources->lock);
	if (is_open)
		return done;
	g_rw_lock_writer_lock(&sources->lock);
	done = make_current(sources, source) &&
	       read_all(sources->open_fd, source, offset, data, size);
	g_rw_lock_writer_unlock(&sources->lock);
	return done;
}

__u64 source_find(struct sources *sources, size_t index, __u64 from, __u32 magic)
{
	__u64 end = sources->list[index].size;
	char data[COPY_SIZE];

	/* Short reads at first: a file full of near misses must not cost a long one for each. */
	for (size_t step = 256; from + sizeof(magic) <= end; step = MIN(2 * step, sizeof(data))) {
		size_t size = MIN(step, end - from);
		const char *found;

		if (!source_read(sources, index, from, data, size))
			break;
		found = memmem(data, size, &magic, sizeof(magic));
		if (found)
			return from + (found - data);
		from += size - (sizeof(magic) - 1);
	}
	return end;
}
