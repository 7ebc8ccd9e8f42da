/* Preloaded into PyTorch, it times the finding of a caller from inside a matrix product. */
#include <execinfo.h>
#include <stdio.h>
#include <time.h>

#include "guest/collect.h"

#define ROUNDS 200000
#define PEER_ROUNDS 2000
#define BATCHES 40
#define COLD_ROUNDS 50
#define JUNK_BYTES (2 << 20)

void sgemm_(void);

static double cpu_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return 1e9 * (double)now.tv_sec + (double)now.tv_nsec;
}

/* Between two launches, a program leaves little of ours in the core's caches. */
static double cold_ns(void)
{
	static volatile char junk[JUNK_BYTES];
	double least = 1e18;

	for (int batch = 0; batch < BATCHES; batch++) {
		double sum = 0;

		for (int i = 0; i < COLD_ROUNDS; i++) {
			struct timespec start, end;

			for (size_t at = 0; at < sizeof(junk); at += 64)
				junk[at]++;
			clock_gettime(CLOCK_MONOTONIC, &start);
			clock_gettime(CLOCK_MONOTONIC, &start);
			gt_caller_current();
			clock_gettime(CLOCK_MONOTONIC, &end);
			sum += 1e9 * (double)(end.tv_sec - start.tv_sec) +
			       (double)(end.tv_nsec - start.tv_nsec);
		}
		least = sum < least ? sum : least;
	}
	return least / COLD_ROUNDS;
}

void sgemm_(void)
{
	static int calls;
	void *frames[256];
	int depth = backtrace(frames, 256);
	double times[4];

	if (!gt_collect_attach("opencl"))
		return;
	times[0] = cpu_ns();
	gt_caller_current();
	times[1] = cpu_ns();
	for (int i = 0; i < ROUNDS; i++)
		gt_caller_current();
	times[2] = cpu_ns();
	for (int i = 0; i < PEER_ROUNDS; i++)
		backtrace(frames, 256);
	times[3] = cpu_ns();
	printf("%s %.0f %.0f %.0f %d %.0f\n", calls++ ? "backward" : "forward", times[1] - times[0],
	       (times[2] - times[1]) / ROUNDS, (times[3] - times[2]) / PEER_ROUNDS, depth,
	       cold_ns());
}
