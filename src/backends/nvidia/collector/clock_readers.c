/* Whether the program is timing its work by the host's clock. If not, it cannot tell a delay. */
#include <dlfcn.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>

#include "backends/nvidia/collector/collector.h"
#include "backends/nvidia/collector/redirect.h"

/* A program that reads it more often between two waits for the device uses it for other things too.
 */
#define MOST_READS_OF_TIMERS 4

static bool is_watched, is_unclear = true;
static unsigned reads, reads_at_wait;

bool gt_clock_is_watched(void)
{
	return __atomic_load_n(&is_watched, __ATOMIC_RELAXED);
}

/* One read starts a timer, and the next stops it. */
bool gt_clock_may_time(void)
{
	return __atomic_load_n(&is_unclear, __ATOMIC_RELAXED) ||
	       __atomic_load_n(&reads, __ATOMIC_RELAXED) % 2;
}

void gt_clock_note_wait(void)
{
	__atomic_store_n(&reads_at_wait, __atomic_load_n(&reads, __ATOMIC_RELAXED),
			 __ATOMIC_RELAXED);
}

static void note_read(void)
{
	if (!__atomic_load_n(&is_unclear, __ATOMIC_RELAXED) &&
	    __atomic_add_fetch(&reads, 1, __ATOMIC_RELAXED) -
			    __atomic_load_n(&reads_at_wait, __ATOMIC_RELAXED) >
		    MOST_READS_OF_TIMERS)
		__atomic_store_n(&is_unclear, true, __ATOMIC_RELAXED);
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
	note_read();
	return clock_gettime(which, time);
}

static int read_time_of_day(struct timeval *time, void *zone)
{
	note_read();
	return gettimeofday(time, zone);
}

static clock_t read_processor_time(void)
{
	note_read();
	return clock();
}

static int read_timespec(struct timespec *time, int base)
{
	note_read();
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
	__atomic_store_n(&is_unclear, false, __ATOMIC_RELAXED);
	if (!gt_redirect_once(readers, is_programs))
		__atomic_store_n(&is_unclear, true, __ATOMIC_RELAXED);
}
