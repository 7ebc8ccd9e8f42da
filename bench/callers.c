/* Preloaded into PyTorch, it times the finding of a caller from inside a matrix product. */
#include <execinfo.h>
#include <stdio.h>
#include <time.h>

#include "guest/collect.h"

#define ROUNDS 200000
#define PEER_ROUNDS 2000

void sgemm_(void);

static double cpu_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return 1e9 * (double)now.tv_sec + (double)now.tv_nsec;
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
	printf("%s %.0f %.0f %.0f %d\n", calls++ ? "backward" : "forward", times[1] - times[0],
	       (times[2] - times[1]) / ROUNDS, (times[3] - times[2]) / PEER_ROUNDS, depth);
}
