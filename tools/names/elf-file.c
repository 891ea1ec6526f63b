// SPDX-License-Identifier: GPL-2.0
#include "names/elf-file.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/store.h"
#include "names/compressed.h"
#include "names/dwarf/debug.h"

/* Linux itself refuses to run a program whose headers fill more than 64 KiB. */
#define MAX_SEGMENTS (65536 / sizeof(Elf64_Phdr))

static void read_segments(struct elf_file *file)
{
	GElf_Phdr segment;
	GElf_Ehdr header;

	file->segments = g_array_new(FALSE, FALSE, sizeof(segment));
	if (!gelf_getehdr(file->elf, &header) ||
	    (header.e_type != ET_EXEC && header.e_type != ET_DYN))
		return;
	file->span.from = G_MAXUINT64;
	for (size_t i = 0; i < MAX_SEGMENTS && gelf_getphdr(file->elf, (int)i, &segment); i++) {
		__u64 end = segment.p_vaddr + segment.p_memsz;

		if (segment.p_type != PT_LOAD)
			continue;
		g_array_append_val(file->segments, segment);
		file->span.from = MIN(file->span.from, segment.p_vaddr & -PAGE_BYTES);
		file->span.to = MAX(file->span.to, (end + PAGE_BYTES - 1) & -PAGE_BYTES);
	}
}

Elf_Scn *elf_file_section(const struct elf_file *file, Elf_Scn *section, const char *suffix)
{
	GElf_Shdr header;
	size_t names;

	if (file->oversized || elf_getshdrstrndx(file->elf, &names))
		return NULL;
	while ((section = elf_nextscn(file->elf, section)) && gelf_getshdr(section, &header)) {
		const char *name = elf_strptr(file->elf, names, header.sh_name);

		if (name && header.sh_type != SHT_NOBITS && strnlen(name, NAME_MAX) < NAME_MAX &&
		    g_str_has_suffix(name, suffix))
			return section;
	}
	return NULL;
}

/* Even the names of the sections may be compressed, so their sizes come first. */
static void read_sections(struct elf_file *file, __u64 *allowed)
{
	__u64 stored = g_mapped_file_get_length(file->memory);
	__u64 most = MIN(EXPANSION_ALLOWANCE + MAX_EXPANSION * stored, *allowed), limit = most;
	__u64 expanded = compressed_sections_size(file->elf, limit);
	Elf_Scn *section = NULL;

	file->size = stored + expanded;
	file->oversized = expanded > limit;
	while ((section = elf_file_section(file, section, ".gnu_debugdata")))
		file->oversized = xz_section_exceeds(section, &limit);
	*allowed -= file->oversized ? most : MIN(most, expanded + most - limit);
	file->has_symtab = elf_file_section(file, NULL, ".symtab");
	file->has_lines = elf_file_section(file, NULL, "debug_line");
}

static void free_file(void *data)
{
	struct elf_file *file = data;

	for (int i = 0; i < SYMBOL_KINDS; i++)
		g_clear_pointer(&file->symbols[i], g_array_unref);
	g_clear_pointer(&file->debug, debug_free);
	g_clear_pointer(&file->unwound, g_array_unref);
	g_clear_pointer(&file->segments, g_array_unref);
	dwarf_end(file->dwarf);
	dwfl_end(file->session);
	elf_end(file->elf);
	g_mapped_file_unref(file->memory);
	g_free(file->path);
	g_free(file);
}

/* The magic is read before anything is mapped: some regular files in /sys are a device's memory. */
static GMappedFile *map_and_close(int fd)
{
	GMappedFile *memory = NULL;
	int code = ENOEXEC;
	char magic[SELFMAG];

	if (fd < 0)
		return NULL;
	if (pread(fd, magic, SELFMAG, 0) == SELFMAG && !memcmp(magic, ELFMAG, SELFMAG)) {
		/* libelf writes to the headers of the sections that it decompresses. */
		memory = g_mapped_file_new_from_fd(fd, TRUE, NULL);
		code = ENOMEM;
	}
	close(fd);
	errno = code;
	return memory;
}

static void read_headers(struct elf_file *file, __u64 *allowed)
{
	ssize_t id_size;

	read_segments(file);
	read_sections(file, allowed);
	id_size = dwelf_elf_gnu_build_id(file->elf, (const void **)&file->build_id);
	file->build_id_size = MAX(id_size, 0);
}

/* It closes @fd, and takes what the file's compressed sections expand to from @allowed. */
static struct elf_file *load(const struct elf_file *identity, const char *path, int fd,
			     __u64 *allowed)
{
	GMappedFile *memory = map_and_close(fd);
	struct elf_file *file;

	if (!memory)
		return NULL;
	file = g_memdup2(identity, sizeof(*file));
	file->memory = memory;
	file->path = g_strdup(path);
	file->elf = elf_memory(g_mapped_file_get_contents(memory),
			       g_mapped_file_get_length(memory));
	if (!file->elf) {
		free_file(file);
		errno = ENOEXEC;
		return NULL;
	}
	read_headers(file, allowed);
	g_tree_insert(file->all->by_inode, file, file);
	return file;
}

struct elf_file *elf_file_open(struct elf_files *files, const char *path)
{
	struct elf_file wanted = { files };
	struct stat status;

	if (stat(path, &status))
		return NULL;
	/* Opening a device can block or have effects. So can /proc, whose files seem empty. */
	if (!S_ISREG(status.st_mode) || status.st_size < EI_NIDENT) {
		errno = ENOEXEC;
		return NULL;
	}
	wanted.device = status.st_dev;
	wanted.inode = status.st_ino;
	return g_tree_lookup(files->by_inode, &wanted) ?:
		       load(&wanted, path, open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC),
			    &(__u64){ G_MAXUINT64 });
}

static int fill_memory(int fd, size_t size, int (*fill)(void *data, const void *context),
		       const void *context)
{
	void *data;
	int err;

	if (size < EI_NIDENT)
		return -ENOEXEC;
	if (fd < 0 || ftruncate(fd, size))
		return -errno;
	data = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (data == MAP_FAILED)
		return -errno;
	err = fill(data, context);
	munmap(data, size);
	return err;
}

/* No file system has device 0, so any number that is new will do as the inode. */
struct elf_file *elf_file_make(struct elf_files *files, const char *path, size_t size,
			       int (*fill)(void *data, const void *context), const void *context)
{
	struct elf_file identity = { files, .inode = g_tree_nnodes(files->by_inode) };
	int fd = memfd_create("addrtrace", MFD_CLOEXEC);
	int err = fill_memory(fd, size, fill, context);

	if (!err)
		return load(&identity, path, fd, &files->archive_expansion);
	if (fd >= 0)
		close(fd);
	errno = -err;
	return NULL;
}

static int compare_inodes(const void *left, const void *right, void *unused G_GNUC_UNUSED)
{
	const struct elf_file *a = left, *b = right;

	if (a->device != b->device)
		return a->device < b->device ? -1 : 1;
	return (a->inode > b->inode) - (a->inode < b->inode);
}

void elf_files_init(struct elf_files *files, const char *root)
{
	elf_version(EV_CURRENT);
	g_mutex_init(&files->lock);
	files->by_inode = g_tree_new_full(compare_inodes, NULL, free_file, NULL);
	files->root = g_strdup(root ?: "");
	files->store = store_directory(NULL);
}

void elf_files_clear(struct elf_files *files)
{
	g_clear_pointer(&files->archive, g_tree_unref);
	g_free(files->store);
	g_free(files->root);
	g_tree_unref(files->by_inode);
	g_mutex_clear(&files->lock);
}
