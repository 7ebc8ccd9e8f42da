/* The calls that launch kernels. */
#include <stdlib.h>

#include "backends/opencl/collector/layer.h"

static struct gt_collect_shape *find_shape(struct gt_collect_device *device, cl_kernel kernel,
					   const uint64_t *work_items, const uint64_t *group_size)
{
	char brief[256] = "", *name = brief;
	size_t size = 0;

	if (GT_BELOW(clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME, sizeof(brief), brief,
		     NULL) &&
	    !GT_BELOW(clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME, 0, NULL, &size)) {
		name = calloc(size + 1, 1);
		GT_BELOW(clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME, size, name, NULL);
	}

	struct gt_collect_shape *shape =
		gt_collect_shape(device, GT_KERNEL, name, work_items, group_size);

	if (name != brief)
		free(name);
	return shape;
}

static int64_t kernel_bytes(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info query)
{
	cl_ulong bytes;

	return GT_BELOW(clGetKernelWorkGroupInfo, kernel, device, query, sizeof(bytes), &bytes,
			NULL)
		       ? GT_UNKNOWN
		       : (int64_t)bytes;
}

/* After a launch that the runtime took. */
static void follow(struct gt_command *command, cl_kernel kernel, const uint64_t *work_items,
		   const uint64_t *group_size)
{
	const struct gt_queue *queue = command->queue;
	struct gt_collect_shape *shape = find_shape(queue->device, kernel, work_items, group_size);

	/* OpenCL has no ranges, so --range takes none of its launches. */
	if (!gt_range_admits(NULL) || !gt_collect_admit(shape)) {
		gt_command_drop(command);
		return;
	}
	/* OpenCL has no query for registers. PoCL gives one private size for every kernel. */
	if (!__atomic_load_n(&shape->has_resources, __ATOMIC_RELAXED))
		gt_collect_resources(shape, GT_UNKNOWN,
				     kernel_bytes(kernel, queue->handle, CL_KERNEL_LOCAL_MEM_SIZE),
				     queue->on_cpu ? GT_UNKNOWN
						   : kernel_bytes(kernel, queue->handle,
								  CL_KERNEL_PRIVATE_MEM_SIZE));
	command->shape = shape;
	gt_pending_add(command);
}

static const uint64_t *widen(uint64_t wide[3], const size_t *sizes, cl_uint dimensions)
{
	for (cl_uint i = 0; i < 3; i++)
		wide[i] = sizes && i < dimensions && dimensions <= 3 ? sizes[i] : 1;
	return sizes ? wide : NULL;
}

/* A sampler must learn of a new kernel before it runs, and needs its time to a few microseconds. */
static cl_event *begin(struct gt_command *command, cl_command_queue handle, cl_event *event,
		       cl_kernel kernel, const uint64_t *work_items, const uint64_t *group_size)
{
	cl_event *taken = gt_command_begin(command, handle, event);
	struct gt_queue *queue = command->queue;

	if (!queue)
		return taken;
	gt_clock_refresh(handle, queue);
	if (queue->device && queue->device->bell && kernel)
		find_shape(queue->device, kernel, work_items, group_size);
	command->before_ns = gt_trace_now_ns();
	return taken;
}

static cl_int enqueue_range(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
			    const size_t *offset, const size_t *global, const size_t *local,
			    cl_uint wait_count, const cl_event *waits, cl_event *event)
{
	struct gt_command command;
	uint64_t wide[2][3];
	const uint64_t *work_items = widen(wide[0], global, dimensions);
	const uint64_t *group_size = widen(wide[1], local, dimensions);
	cl_event *taken = begin(&command, queue, event, kernel, work_items, group_size);
	cl_int error = GT_BELOW(clEnqueueNDRangeKernel, queue, kernel, dimensions, offset, global,
				local, wait_count, waits, taken);

	if (gt_command_end(&command, "clEnqueueNDRangeKernel", error))
		follow(&command, kernel, work_items, group_size);
	return error;
}

static cl_int enqueue_task(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count,
			   const cl_event *waits, cl_event *event)
{
	static const uint64_t one[3] = {1, 1, 1};
	struct gt_command command;
	cl_event *taken = begin(&command, queue, event, kernel, one, one);
	cl_int error = GT_BELOW(clEnqueueTask, queue, kernel, wait_count, waits, taken);

	if (gt_command_end(&command, "clEnqueueTask", error))
		follow(&command, kernel, one, one);
	return error;
}

void gt_launches_hook(struct _cl_icd_dispatch *table)
{
	table->clEnqueueNDRangeKernel = enqueue_range;
	table->clEnqueueTask = enqueue_task;
}
