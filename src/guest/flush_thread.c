#include "guest/flush_thread.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>
#include <utlist.h>

#include "base/shared/clock.h"
#include "guest/collect.h"

#define INTERVAL_NS 50000000
/* A program may learn by other ways that its work is done, a moment before we can. */
#define EXIT_PATIENCE_NS 100000000
#define EXIT_LIMIT_NS 1000000000
#define EXIT_INTERVAL_NS 200000

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct gt_flushable *all;
static sem_t wake_signal;
static bool has_signal, running, is_exiting;

static void pause_briefly(void)
{
	nanosleep(&(struct timespec){.tv_nsec = EXIT_INTERVAL_NS}, NULL);
}

static bool is_exiting_soon(void)
{
	struct timespec until;

	clock_gettime(CLOCK_REALTIME, &until);
	until.tv_sec += (until.tv_nsec + INTERVAL_NS) / 1000000000;
	until.tv_nsec = (until.tv_nsec + INTERVAL_NS) % 1000000000;
	sem_timedwait(&wake_signal, &until);
	return __atomic_load_n(&is_exiting, __ATOMIC_ACQUIRE);
}

static void *flush_all(void *unused)
{
	for (bool needed = true; needed;) {
		bool exiting = is_exiting_soon();
		int64_t deadline = gt_now_ns() + EXIT_PATIENCE_NS;

		pthread_mutex_lock(&lock);
		for (const struct gt_flushable *each = all; each; each = each->next)
			while (each->harvest(each->subject, exiting) && exiting &&
			       gt_now_ns() < deadline)
				pause_briefly();
		needed = all && !exiting;
		__atomic_store_n(&running, needed, __ATOMIC_RELEASE);
		pthread_mutex_unlock(&lock);
	}
	return unused;
}

/* It takes no lock, since exit() may come from a signal handler or from inside the driver. */
static void at_exit(void)
{

	int64_t deadline = gt_now_ns() + EXIT_LIMIT_NS;

	if (!gt_collect_is_attached() || __atomic_exchange_n(&is_exiting, true, __ATOMIC_RELEASE))
		return;
	sem_post(&wake_signal);
	while (__atomic_load_n(&running, __ATOMIC_ACQUIRE) && gt_now_ns() < deadline)
		pause_briefly();
}

/* The thread must take none of the program's signals. */
static bool start_thread(void)
{
	sigset_t every, before;
	pthread_t thread;

	sigfillset(&every);
	pthread_sigmask(SIG_SETMASK, &every, &before);

	bool started = pthread_create(&thread, NULL, flush_all, NULL) == 0;

	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (started)
		pthread_detach(thread);
	return started;
}

void gt_flush_thread_add(struct gt_flushable *flushable)
{
	pthread_mutex_lock(&lock);
	has_signal = has_signal || sem_init(&wake_signal, 0, 0) == 0;
	DL_APPEND(all, flushable);
	if (has_signal && !running)
		__atomic_store_n(&running, start_thread(), __ATOMIC_RELEASE);
	pthread_mutex_unlock(&lock);
	/* Each time, so that it runs before this driver's own exit handlers. */
	atexit(at_exit);
}

void gt_flush_thread_remove(struct gt_flushable *flushable)
{
	pthread_mutex_lock(&lock);
	/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it is in the list. */
	DL_DELETE(all, flushable);
	pthread_mutex_unlock(&lock);
}

void gt_flush_thread_wake(void)
{
	if (__atomic_load_n(&running, __ATOMIC_ACQUIRE))
		sem_post(&wake_signal);
}
