// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/build-id.h"
#include "base/file-identity.h"
#include "base/proc.h"
#include "base/sysfs.h"
#include "lib/watcher/snapshot.h"

/* The columns of /proc/PID/maps. */
enum {
	RANGE,
	PERMISSIONS,
	OFFSET,
	DEVICE,
	INODE,
	NAME,
	COLUMNS
};

/* Opening a mapped device could have effects, so only regular files are opened. */
static GBytes *read_build_id(const char *path, ino_t inode)
{
	__u8 bytes[ADDRTRACE_BUILD_ID_SIZE];
	struct stat status;
	size_t size;
	int fd;

	if (stat(path, &status) || !S_ISREG(status.st_mode) || status.st_ino != inode)
		return NULL;
	fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0)
		return NULL;
	size = build_id_read(fd, bytes);
	close(fd);
	return size ? g_bytes_new(bytes, size) : NULL;
}

/* map_files reaches a file that has since been replaced, but is only for CAP_SYS_ADMIN. */
static GBytes *find_build_id(__u32 number, const struct addrtrace_sideband *map, ino_t inode)
{
	g_autofree char *by_name = g_strdup_printf("/proc/%u/root%s", number, map->name);
	g_autofree char *by_range = g_strdup_printf("/proc/%u/map_files/%llx-%llx", number,
						    map->start, map->start + map->length);
	GBytes *build_id = read_build_id(by_range, inode) ?: read_build_id(by_name, inode);

	return build_id ?: g_bytes_new(NULL, 0);
}

static void add_build_id(struct snapshot *snapshot, struct addrtrace_sideband *map, char **columns)
{
	g_autofree char *file = g_strconcat(columns[DEVICE], " ", columns[INODE], NULL);
	GBytes *build_id = g_hash_table_lookup(snapshot->build_ids, file);

	if (!build_id) {
		build_id = find_build_id(snapshot->thread, map,
					 g_ascii_strtoull(columns[INODE], NULL, 10));
		g_hash_table_insert(snapshot->build_ids, g_steal_pointer(&file), build_id);
	}
	map->build_id_size = g_bytes_get_size(build_id);
	if (map->build_id_size)
		memcpy(map->build_id, g_bytes_get_data(build_id, NULL), map->build_id_size);
}

static struct addrtrace_file parse_file(char **columns)
{
	char *colon;
	__u32 major = g_ascii_strtoull(columns[DEVICE], &colon, 16);

	return (struct addrtrace_file){
		.inode = g_ascii_strtoull(columns[INODE], NULL, 10),
		.device = device_number(major, g_ascii_strtoull(colon + 1, NULL, 16)),
	};
}

static void add_mapping(struct snapshot *snapshot, __u32 pid, const char *line)
{
	g_auto(GStrv) columns = g_strsplit(line, " ", COLUMNS);
	struct addrtrace_sideband map = { snapshot->time, ADDRTRACE_SIDEBAND_MMAP, pid, pid };
	g_autoptr(GString) name = NULL;
	const char *permissions;
	char *end;

	if (g_strv_length(columns) < COLUMNS)
		return;
	permissions = columns[PERMISSIONS];
	map.start = g_ascii_strtoull(columns[RANGE], &end, 16);
	map.length = g_ascii_strtoull(end + 1, NULL, 16) - map.start;
	map.offset = g_ascii_strtoull(columns[OFFSET], NULL, 16);
	map.prot = (strchr(permissions, 'r') ? PROT_READ : 0) |
		   (strchr(permissions, 'w') ? PROT_WRITE : 0) |
		   (strchr(permissions, 'x') ? PROT_EXEC : 0);
	map.flags = strchr(permissions, 's') ? MAP_SHARED : MAP_PRIVATE;
	name = g_string_new(columns[NAME] + strspn(columns[NAME], " "));
	g_string_replace(name, "\\012", "\n", 0);
	map.name = name->len ? name->str : "//anon";
	if (*name->str == '/')
		add_build_id(snapshot, &map, columns);
	if (!map.build_id_size)
		map.file = parse_file(columns);
	/* [vsyscall] lies among the kernel's addresses. */
	if ((__s64)map.start >= 0)
		snapshot->watch->entry(snapshot->watch->context, &map);
}

/* Returns false if the thread shows none, as a leader does that has exited before the rest. */
static bool add_mappings(struct snapshot *snapshot, __u32 pid)
{
	g_autofree char *path = g_strdup_printf("/proc/%u/maps", snapshot->thread);
	FILE *maps = fopen(path, "re");
	g_autofree char *line = NULL;
	bool found = false;
	size_t size = 0;

	if (!maps)
		return false;
	while (getline(&line, &size, maps) > 0) {
		line[strcspn(line, "\n")] = '\0';
		add_mapping(snapshot, pid, line);
		found = true;
	}
	fclose(maps);
	return found;
}

void snapshot_process(struct snapshot *snapshot, __u32 pid)
{
	__u32 number = proc_number(pid, snapshot->depth);
	g_autoptr(GArray) threads = proc_threads(number, snapshot->depth);
	bool mapped = false;

	for (guint i = 0; i < threads->len; i++) {
		struct proc_task thread = g_array_index(threads, struct proc_task, i);
		g_autofree char *name = file_text("/proc/%u/task/%u/comm", number, thread.number);
		struct addrtrace_sideband comm = {
			snapshot->time, ADDRTRACE_SIDEBAND_COMM, pid, thread.id, .name = name,
		};

		if (*name)
			snapshot->watch->entry(snapshot->watch->context, &comm);
		snapshot->thread = thread.number;
		mapped = mapped || add_mappings(snapshot, pid);
	}
}

void snapshot_begin(struct snapshot *snapshot, const struct addrtrace_watch *watch, __u64 time)
{
	snapshot->watch = watch;
	snapshot->time = time;
	snapshot->depth = proc_depth();
	snapshot->build_ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
						    (GDestroyNotify)g_bytes_unref);
}

void snapshot_end(struct snapshot *snapshot)
{
	g_hash_table_unref(snapshot->build_ids);
}
