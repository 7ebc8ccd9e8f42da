/*
 * The stand-in for ROCm's runtime, as a test program sees it. It starts at the first call, loads
 * the SDK as rocprofiler-register would, and runs each queue on a thread. rocm.py makes its
 * machine.
 */
#ifndef GT_TESTS_ROCM_STANDIN_H
#define GT_TESTS_ROCM_STANDIN_H

#include <stddef.h>
#include <stdint.h>

/* What a kernel does. Every byte misses L2. Waves follow from its shape, and cycles from its time.
 */
struct standin_work {
	double nanoseconds, bytes_read, bytes_written, l2_hits, instructions, multiply_adds, waves;
};

/* The sum over a raw counter's instances, in place of what the work would give. */
struct standin_value {
	const char *counter;
	double value;
};

struct standin_kernel {
	const char *name;
	uint32_t work_items[3], group_size[3];
	struct standin_work work;
	const struct standin_value
		*values;              /* NULL, or ends with a NULL name; must outlive the kernel */
	const _Atomic int *waits_for; /* it runs until this is not 0; may be NULL */
};

#define NORMAL_PRIORITY 1

/* Each stream of a GPU has a queue, which is made at its first launch. */
struct standin_stream {
	int number;
	struct standin_queue_wish {
		uint32_t priority, units; /* a mask of compute units, or 0 for all */
	} wish;
};

int standin_gpu_count(void);
/* "gfx1100", and "0000:03:00.0". */
const char *standin_gpu_chip(int gpu);
const char *standin_gpu_address(int gpu);

/* As hipLaunchKernel, hipDeviceSynchronize and hipMemcpy to the device. */
void standin_launch(int gpu, const struct standin_kernel *kernel);
void standin_synchronize(void);
void standin_copy(int gpu, uint64_t bytes);
/* More than one are a graph, with one doorbell for up to 256. One with no name is a barrier. */
void standin_launch_all(int gpu, struct standin_stream stream, const struct standin_kernel *kernels,
			size_t count);

/*
 * roctx: 0 marks, 1 pushes, 2 pops, 3 starts and gives an id, 4 stops the range with `id`, 5 pauses
 * and 6 resumes.
 */
uint64_t standin_roctx(int operation, const char *message, uint64_t id);

#endif
