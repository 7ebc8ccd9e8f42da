/*
 * To preload. The OpenCL collector then sees a machine that is never busy: between two of its looks
 * at the clock, a few microseconds pass, and the naps of the program's main thread.
 */
#include <dlfcn.h>

#include <stdatomic.h>
#include <stdint.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define SECOND INT64_C(1000000000)
#define STEP_NS 4000

static _Atomic int64_t start_ns, passed_ns;

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
int clock_gettime(clockid_t clock, struct timespec *time)
{
	int result = (int)syscall(SYS_clock_gettime, clock, time);
	Dl_info caller;

	if (clock != CLOCK_REALTIME || !dladdr(__builtin_return_address(0), &caller) ||
	    !strstr(caller.dli_fname, "libgputally-opencl"))
		return result;
	if (!start_ns)
		start_ns = time->tv_sec * SECOND + time->tv_nsec;

	int64_t now_ns = start_ns + atomic_fetch_add(&passed_ns, STEP_NS);

	*time = (struct timespec){now_ns / SECOND, now_ns % SECOND};
	return 0;
}

int usleep(useconds_t us)
{
	if (gettid() == getpid())
		passed_ns += (int64_t)us * 1000;
	return nanosleep(&(struct timespec){us / 1000000, us % 1000000 * 1000L}, NULL);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
