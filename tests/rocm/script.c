/*
 * Does what its arguments say, on the stand-in. Each work item reads 8 bytes and writes 4, and
 * three of four L2 requests hit.
 *
 *   gpu=N items=N ns=N times=N threads=N     settings for the launches that follow
 *   work=N                                   they take N times as long and do N times as much
 *   stream=N streams=N                       the first stream, and how many the threads share
 *   priority=N units=MASK                    for their queues
 *   run=NAME       launch; the stand-in fails when `hangs` or `crashes` is counted
 *   run=A,B,-,A    launch a graph, in which - is a barrier
 *   hold=NAME      launch a kernel that runs until `release`
 *   sync copy=BYTES sleep=MS touch=FILE await=FILE exit=N
 *   mark=TEXT push=TEXT pop start=TEXT stop pause resume
 *   cost           print this thread's CPU time since the last `cost`, in ns
 */
#include <fcntl.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "standin.h"

#define MOST_THREADS 16
#define MOST_NODES 1024

static long gpu, items = 1 << 20, nanoseconds = 10000, times = 1, threads = 1, work = 1;
static long stream, streams = 1, priority = NORMAL_PRIORITY, units;
static _Atomic int released;
static struct standin_kernel nodes[MOST_NODES];
static size_t node_count;

static void *launch_all(void *thread)
{
	const struct standin_stream own = {(int)(stream + *(const long *)thread % streams),
					   {(uint32_t)priority, (uint32_t)units}};

	for (long i = 0; i < times; i++)
		standin_launch_all((int)gpu, own, nodes, node_count);
	return NULL;
}

static void run(char *names, bool held)
{
	double size = (double)items * (double)work;
	pthread_t others[MOST_THREADS];
	long numbers[MOST_THREADS] = {0}, started = 1;

	node_count = 0;
	for (const char *name; node_count < MOST_NODES && (name = strsep(&names, ","));)
		nodes[node_count++] = (struct standin_kernel){
			.name = strcmp(name, "-") == 0 ? NULL : name,
			.work_items = {(uint32_t)items, 1, 1},
			.group_size = {256, 1, 1},
			.work = {.nanoseconds = (double)(nanoseconds * work),
				 .bytes_read = 8 * size,
				 .bytes_written = 4 * size,
				 .l2_hits = 3 * 12 * size / 128,
				 .instructions = size},
			.waits_for = held ? &released : NULL};
	for (; started < threads && started < MOST_THREADS; started++) {
		numbers[started] = started;
		pthread_create(&others[started], NULL, launch_all, &numbers[started]);
	}
	launch_all(numbers);
	while (--started)
		pthread_join(others[started], NULL);
}

static void print_cost(void)
{
	static long before;
	struct timespec used;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
	printf("%ld\n", used.tv_sec * 1000000000 + used.tv_nsec - before);
	before = used.tv_sec * 1000000000 + used.tv_nsec;
}

static bool set(const char *word, long number)
{
	static const struct {
		const char *name;
		long *value;
	} settings[] = {{"gpu", &gpu},         {"items", &items},       {"ns", &nanoseconds},
			{"times", &times},     {"threads", &threads},   {"stream", &stream},
			{"streams", &streams}, {"priority", &priority}, {"units", &units},
			{"work", &work}};

	for (size_t i = 0; i < sizeof(settings) / sizeof(*settings); i++) {
		if (strcmp(word, settings[i].name) == 0) {
			*settings[i].value = number;
			return true;
		}
	}
	return false;
}

static bool mark(const char *word, const char *text)
{
	static const char *const operations[] = {"mark", "push",  "pop",   "start",
						 "stop", "pause", "resume"};
	static uint64_t started;

	for (int i = 0; i < 7; i++) {
		if (strcmp(word, operations[i]) == 0) {
			uint64_t id = standin_roctx(i, text, started);

			started = i == 3 ? id : started;
			return true;
		}
	}
	return false;
}

static bool act(const char *word, char *text, long number)
{
	if (strcmp(word, "run") == 0 || strcmp(word, "hold") == 0)
		run(text, *word == 'h');
	else if (strcmp(word, "release") == 0)
		released = 1;
	else if (strcmp(word, "cost") == 0)
		print_cost();
	else if (strcmp(word, "sync") == 0)
		standin_synchronize();
	else if (strcmp(word, "copy") == 0)
		standin_copy((int)gpu, (uint64_t)number);
	else if (strcmp(word, "sleep") == 0)
		usleep((useconds_t)number * 1000);
	else if (strcmp(word, "touch") == 0 && text)
		close(creat(text, 0600));
	else if (strcmp(word, "await") == 0 && text)
		while (access(text, F_OK))
			usleep(5000);
	else if (strcmp(word, "exit") == 0)
		exit((int)number);
	else
		return false;
	return true;
}

int main(int count, char **arguments)
{
	for (int i = 1; i < count; i++) {
		char *text = arguments[i];
		const char *word = strsep(&text, "=");
		long number = text ? strtol(text, NULL, 10) : 0;

		if (!set(word, number) && !mark(word, text) && !act(word, text, number)) {
			fprintf(stderr, "unknown step: %s\n", word);
			return 2;
		}
	}
	return 0;
}
