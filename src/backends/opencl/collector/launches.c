/* The calls that launch kernels. */
#include <stdlib.h>

#include "backends/opencl/collector/layer.h"

static const struct gt_collect_shape *find_shape(struct gt_collect_device *device, cl_kernel kernel,
						 const uint64_t *work_items,
						 const uint64_t *group_size)
{
	char brief[256] = "", *name = brief;
	size_t size = 0;

	if (gt_next.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof(brief), brief, NULL) &&
	    !gt_next.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, 0, NULL, &size)) {
		name = calloc(size + 1, 1);
		gt_next.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, size, name, NULL);
	}

	const struct gt_collect_shape *shape =
		gt_collect_shape(device, GT_KERNEL, name, work_items, group_size);

	if (name != brief)
		free(name);
	return shape;
}

/* After a launch that the runtime took. `lent` says that the event is the program's too. */
static void follow(cl_command_queue queue, cl_kernel kernel, const uint64_t *work_items,
		   const uint64_t *group_size, cl_event event, bool lent)
{
	int64_t number;
	struct gt_collect_device *device = gt_queue_device(queue, &number);
	const struct gt_collect_shape *shape = find_shape(device, kernel, work_items, group_size);

	if (!gt_collect_admit(shape)) {
		if (!lent)
			gt_next.clReleaseEvent(event);
		return;
	}
	if (lent)
		gt_next.clRetainEvent(event);
	gt_pending_add(event, shape, number);
}

static const uint64_t *widen(uint64_t wide[3], const size_t *sizes, cl_uint dimensions)
{
	for (cl_uint i = 0; i < 3; i++)
		wide[i] = sizes && i < dimensions ? sizes[i] : 1;
	return sizes ? wide : NULL;
}

static cl_int enqueue_range(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
			    const size_t *offset, const size_t *global, const size_t *local,
			    cl_uint wait_count, const cl_event *waits, cl_event *event)
{
	cl_event own = NULL, *taken = event || !gt_collect_is_attached() ? event : &own;
	cl_int error = gt_next.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global,
						      local, wait_count, waits, taken);
	uint64_t work_items[3], group_size[3];

	if (!error && gt_collect_is_attached() && taken && *taken)
		follow(queue, kernel, widen(work_items, global, dimensions),
		       widen(group_size, local, dimensions), *taken, event != NULL);
	return error;
}

static cl_int enqueue_task(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count,
			   const cl_event *waits, cl_event *event)
{
	static const uint64_t one[3] = {1, 1, 1};
	cl_event own = NULL, *taken = event || !gt_collect_is_attached() ? event : &own;
	cl_int error = gt_next.clEnqueueTask(queue, kernel, wait_count, waits, taken);

	if (!error && gt_collect_is_attached() && taken && *taken)
		follow(queue, kernel, one, one, *taken, event != NULL);
	return error;
}

void gt_launches_hook(struct _cl_icd_dispatch *table)
{
	table->clEnqueueNDRangeKernel = enqueue_range;
	table->clEnqueueTask = enqueue_task;
}
