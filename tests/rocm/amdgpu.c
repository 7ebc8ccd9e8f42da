/*
 * A stand-in for amdgpu's context ioctl, to preload. The stable state is a lock on the file that
 * plays the render node, so the kernel ends it just as it ends the real one.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdint.h>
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
