/*
 * Harvests for a program that makes no call: on a timer, so that a kill loses little and --stall
 * sees progress, and at its exit.
 */
#include <signal.h>
#include <stdlib.h>
#include <time.h>
#include <utlist.h>

#include "backends/vulkan/collector/flights.h"

#define INTERVAL_NS 50000000
/* A program may learn from a query or an event that its work is done, a moment before we can. */
#define EXIT_PATIENCE_NS 100000000
#define EXIT_INTERVAL_NS 1000000

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct gt_vk_device *devices;
static bool running, exited;

static void *tend(void *unused)
{
	for (bool needed = true; needed;) {
		nanosleep(&(struct timespec){.tv_nsec = INTERVAL_NS}, NULL);
		pthread_mutex_lock(&lock);
		needed = running = devices && !exited;
		for (struct gt_vk_device *each = devices; each && needed; each = each->next_tended)
			gt_vk_harvest(each, GT_IN_PASSING);
		pthread_mutex_unlock(&lock);
	}
	return unused;
}

static bool has_flights_left(struct gt_vk_device *device)
{
	gt_vk_harvest(device, GT_AFTER_WAIT);
	pthread_mutex_lock(&device->lock);

	bool left = gt_vk_flights_watch(device);

	pthread_mutex_unlock(&device->lock);
	return left;
}

static void at_exit(void)
{
	int64_t deadline = gt_collect_now_ns() + EXIT_PATIENCE_NS;

	if (!gt_collect_is_attached())
		return;
	pthread_mutex_lock(&lock);
	for (struct gt_vk_device *each = devices; each && !exited; each = each->next_tended)
		while (has_flights_left(each) && gt_collect_now_ns() < deadline)
			nanosleep(&(struct timespec){.tv_nsec = EXIT_INTERVAL_NS}, NULL);
	exited = true;
	pthread_mutex_unlock(&lock);
}

/* The thread must take none of the program's signals. */
static bool start_thread(void)
{
	sigset_t all, before;
	pthread_t thread;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);

	bool started = pthread_create(&thread, NULL, tend, NULL) == 0;

	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (started)
		pthread_detach(thread);
	return started;
}

void gt_vk_tender_add(struct gt_vk_device *device)
{
	/* Each time, so that it runs before the handlers with which this driver takes itself apart.
	 */
	atexit(at_exit);
	pthread_mutex_lock(&lock);
	DL_APPEND2(devices, device, prev_tended, next_tended);
	running = running || start_thread();
	pthread_mutex_unlock(&lock);
}

void gt_vk_tender_remove(struct gt_vk_device *device)
{
	pthread_mutex_lock(&lock);
	/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it is in the list. */
	DL_DELETE2(devices, device, prev_tended, next_tended);
	pthread_mutex_unlock(&lock);
}
