/*
 * A stand-in for amdgpu's context ioctl and KFD's version, to preload. The stable state is a lock
 * on the file that plays the render node, so the kernel ends it just as it ends the real one.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define CONTEXT_ID 7
#define AMDGPU_CONTEXT 0xC0106442
#define KFD_VERSION 0x80084B01
#define LEVEL_FILE "%s/sys/class/drm%.11s/device/power_dpm_force_performance_level"

static bool has_fault(const char *name)
{
	const char *faults = getenv("STANDIN_FAULTS");

	return faults && strstr(faults, name);
}

/* The words are the operation, which is also the answer, then flags, context and priority. */
static int serve(int descriptor, uint32_t *words)
{
	struct flock lock = {.l_type = F_WRLCK};
	uint32_t operation = words[0];

	words[0] = operation == 1 ? CONTEXT_ID : 1;
	if (operation == 1)
		return 0;
	if (has_fault("old-kernel") || words[2] != CONTEXT_ID)
		return EINVAL;
	if (operation == 6 && words[1] == 1)
		return fcntl(descriptor, F_OFD_SETLK, &lock) ? EBUSY : 0;
	return operation == 5 && !words[1] ? 0 : EINVAL;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int ioctl(int descriptor, unsigned long request, ...)
{
	struct stat status;
	va_list arguments;

	va_start(arguments, request);

	void *argument = va_arg(arguments, void *);

	va_end(arguments);
	if ((request != AMDGPU_CONTEXT && request != KFD_VERSION) || fstat(descriptor, &status) ||
	    !S_ISREG(status.st_mode))
		return (int)syscall(SYS_ioctl, descriptor, request, argument);
	const uint32_t version[] = {1, has_fault("old-kfd") ? 17 : 23};

	if (request == KFD_VERSION)
		memcpy(argument, version, sizeof(version));
	errno = request == KFD_VERSION ? 0 : serve(descriptor, argument);
	return errno ? -1 : 0;
}

/* With the fault "live-level", the level in sysfs follows the lock, as the driver's does. */
static void refresh_level(const char *path)
{
	const char *node = strstr(path, "/renderD");
	struct flock lock = {.l_type = F_WRLCK};
	char device[4096];

	if (!has_fault("live-level") || !node || !strstr(node, "performance_level"))
		return;
	snprintf(device, sizeof(device), "%s/dev/dri%.11s", getenv("STANDIN_ROOT"), node);

	int locked = openat(AT_FDCWD, device, O_WRONLY),
	    level = openat(AT_FDCWD, path, O_WRONLY | O_TRUNC);

	fcntl(locked, F_OFD_GETLK, &lock);
	dprintf(level, "%s\n", lock.l_type == F_UNLCK ? "auto" : "profile_standard");
	close(level);
	close(locked);
}

/* With the fault "asleep", a GPU has no level to read until its render node is opened. */
static void wake(const char *path)
{
	const char *node = strstr(path, "/dri/renderD");
	char file[4096];

	if (!has_fault("asleep") || !node)
		return;
	snprintf(file, sizeof(file), LEVEL_FILE, getenv("STANDIN_ROOT"), node + strlen("/dri"));

	int level = openat(AT_FDCWD, file, O_WRONLY | O_CREAT | O_EXCL, 0600);

	if (level >= 0) {
		dprintf(level, "auto\n");
		close(level);
	}
}

/* As Python opens files. NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int open64(const char *path, int flags, ...)
{
	va_list arguments;

	va_start(arguments, flags);

	mode_t mode = flags & (O_CREAT | O_TMPFILE) ? va_arg(arguments, mode_t) : 0;

	va_end(arguments);
	refresh_level(path);
	return openat(AT_FDCWD, path, flags, mode);
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int open(const char *path, int flags, ...)
{
	va_list arguments;

	va_start(arguments, flags);

	mode_t mode = flags & (O_CREAT | O_TMPFILE) ? va_arg(arguments, mode_t) : 0;

	va_end(arguments);
	wake(path);
	return openat(AT_FDCWD, path, flags, mode);
}
