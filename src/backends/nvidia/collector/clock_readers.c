/* A program that never reads the host's clock cannot tell that a launch was held up. */
#include <dlfcn.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>

#include "backends/nvidia/collector/collector.h"
#include "backends/nvidia/collector/redirect.h"

static bool is_watched, was_read = true;

bool gt_clock_is_watched(void)
{
	return __atomic_load_n(&is_watched, __ATOMIC_RELAXED);
}

bool gt_clock_was_read(void)
{
	return __atomic_load_n(&was_read, __ATOMIC_RELAXED);
}

/* The driver and the tools read it for themselves. */
static bool is_programs(const char *file)
{
	static const char *const others[] = {"libcuda.",  "libcupti",  "libnvidia-",
					     "libnvperf", "libcudart", "gputally-"};

	for (size_t i = 0; i < sizeof(others) / sizeof(*others); i++)
		if (strstr(file, others[i]))
			return false;
	return true;
}

static int read_clock(clockid_t which, struct timespec *time)
{
	__atomic_store_n(&was_read, true, __ATOMIC_RELAXED);
	return clock_gettime(which, time);
}

static int read_time_of_day(struct timeval *time, void *zone)
{
	__atomic_store_n(&was_read, true, __ATOMIC_RELAXED);
	return gettimeofday(time, zone);
}

static clock_t read_processor_time(void)
{
	__atomic_store_n(&was_read, true, __ATOMIC_RELAXED);
	return clock();
}

static int read_timespec(struct timespec *time, int base)
{
	__atomic_store_n(&was_read, true, __ATOMIC_RELAXED);
	return timespec_get(time, base);
}

void gt_clock_readers_watch(void)
{

	const struct gt_redirection readers[] = {
		{"clock_gettime", (void *)clock_gettime, (void *)read_clock},
		{"gettimeofday", (void *)gettimeofday, (void *)read_time_of_day},
		{"clock", (void *)clock, (void *)read_processor_time},
		{"timespec_get", (void *)timespec_get, (void *)read_timespec},
		{0}};

	/* An interpreter reads it all the time. */
	if (__atomic_exchange_n(&is_watched, true, __ATOMIC_RELAXED) ||
	    dlsym(RTLD_DEFAULT, "Py_Initialize"))
		return;
	__atomic_store_n(&was_read, false, __ATOMIC_RELAXED);
	if (!gt_redirect_once(readers, is_programs))
		__atomic_store_n(&was_read, true, __ATOMIC_RELAXED);
}
