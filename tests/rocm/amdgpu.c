/*
 * A stand-in for amdgpu's context ioctl, to preload. The stable state is a lock on the file that
 * plays the render node, so the kernel ends it just as it ends the real one.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define CONTEXT_ID 7

/* The words are the operation, which is also the answer, then flags, context and priority. */
static int serve(int descriptor, uint32_t *words)
{
	const char *faults = getenv("STANDIN_FAULTS");
	struct flock lock = {.l_type = F_WRLCK};
	uint32_t operation = words[0];

	words[0] = operation == 1 ? CONTEXT_ID : 1;
	if (operation == 1)
		return 0;
	if ((faults && strstr(faults, "old-kernel")) || words[2] != CONTEXT_ID)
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
	if (request != 0xC0106442 || fstat(descriptor, &status) || !S_ISREG(status.st_mode))
		return (int)syscall(SYS_ioctl, descriptor, request, argument);
	errno = serve(descriptor, argument);
	return errno ? -1 : 0;
}

/* With the fault "live-level", the level in sysfs follows the lock, as the driver's does. */
static void refresh_level(const char *path)
{
	const char *faults = getenv("STANDIN_FAULTS"), *node = strstr(path, "/renderD");
	struct flock lock = {.l_type = F_WRLCK};
	char device[4096];

	if (!faults || !strstr(faults, "live-level") || !node || !strstr(node, "performance_level"))
		return;
	snprintf(device, sizeof(device), "%s/dev/dri%.11s", getenv("STANDIN_ROOT"), node);

	int locked = openat(AT_FDCWD, device, O_WRONLY),
	    level = openat(AT_FDCWD, path, O_WRONLY | O_TRUNC);

	fcntl(locked, F_OFD_GETLK, &lock);
	dprintf(level, "%s\n", lock.l_type == F_UNLCK ? "auto" : "profile_standard");
	close(level);
	close(locked);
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
