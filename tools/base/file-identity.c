// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <sys/ioctl.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/file-identity.h"

/* Returns 0 where the file system does not tell. */
static __u32 generation_of(const char *path)
{
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	long generation = 0;

	if (fd < 0)
		return 0;
	if (ioctl(fd, FS_IOC_GETVERSION, &generation))
		generation = 0;
	close(fd);
	return generation;
}

/* stat() gives a device of their own to a Btrfs subvolume and to an overlay, and perf does not. */
static bool hides_device(const char *path)
{
	struct statfs system;

	return !statfs(path, &system) &&
	       (system.f_type == BTRFS_SUPER_MAGIC || system.f_type == OVERLAYFS_SUPER_MAGIC);
}

/* A device's number may change when the machine restarts, so the generation counts for more. */
bool file_is(const struct addrtrace_file *file, const char *path, const struct stat *status)
{
	__u32 generation;

	/* An overlay may put the number of the layer in the top half. */
	if (!S_ISREG(status->st_mode) || (__u32)status->st_ino != (__u32)file->inode)
		return false;
	generation = generation_of(path);
	if (generation && file->generation)
		return generation == file->generation;
	return hides_device(path) ||
	       (status->st_ino == file->inode &&
		device_number(major(status->st_dev), minor(status->st_dev)) == file->device);
}
