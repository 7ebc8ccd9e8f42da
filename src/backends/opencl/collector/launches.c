/* The calls that launch kernels. */
#include <stdlib.h>

#include "backends/opencl/collector/layer.h"
#include "base/shared/clock.h"
#include "guest/code.h"
#include "guest/trace.h"

char *gt_kernel_name(cl_kernel kernel)
{
	size_t size = 0;
	char *name = GT_BELOW(clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME, 0, NULL, &size)
			     ? NULL
			     : calloc(size + 1, 1);

	if (name)
		GT_BELOW(clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME, size, name, NULL);
	return name;
}

static struct gt_collect_shape *find_shape(struct gt_collect_device *device, cl_kernel kernel,
					   const uint64_t *work_items, const uint64_t *group_size)
{
	char brief[256] = "";
	char *name = GT_BELOW(clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME, sizeof(brief),
			      brief, NULL)
			     ? gt_kernel_name(kernel)
			     : NULL;
	struct gt_collect_shape *shape =
		gt_collect_shape_of_hash(device, GT_KERNEL, name ? name : brief,
					 gt_kernel_code(kernel), work_items, group_size);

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

/* A launch on its way into a queue. */
struct launch {
	struct gt_queued_command command;
	cl_command_queue handle;
	cl_kernel kernel;
	const uint64_t *work_items, *group_size;
	bool untimed;
};

static void find_own_shape(struct launch *launch)
{
	if (!launch->command.shape)
		launch->command.shape = find_shape(launch->command.queue->device, launch->kernel,
						   launch->work_items, launch->group_size);
}

/* OpenCL has no ranges, so --range takes none of its launches. */
static bool is_wanted(struct gt_collect_shape *shape)
{
	return gt_range_admits(NULL) && gt_collect_admit(shape);
}

/* After a launch that the runtime took, with an event. */
static void follow(struct launch *launch)
{
	struct gt_queued_command *command = &launch->command;
	const struct gt_queue *queue = command->queue;
	struct gt_collect_shape *shape = command->shape;
	cl_kernel kernel = launch->kernel;

	/* OpenCL has no query for registers. PoCL gives one private size for every kernel. */
	if (!__atomic_load_n(&shape->has_resources, __ATOMIC_RELAXED))
		gt_collect_resources(shape, GT_UNKNOWN,
				     kernel_bytes(kernel, queue->handle, CL_KERNEL_LOCAL_MEM_SIZE),
				     queue->on_cpu ? GT_UNKNOWN
						   : kernel_bytes(kernel, queue->handle,
								  CL_KERNEL_PRIVATE_MEM_SIZE));
	gt_pending_add(command);
}

static const uint64_t *widen(uint64_t wide[3], const size_t *sizes, cl_uint dimensions)
{
	for (cl_uint i = 0; i < 3; i++)
		wide[i] = sizes && i < dimensions && dimensions <= 3 ? sizes[i] : 1;
	return sizes ? wide : NULL;
}

/* A sampler must learn of a new kernel before it runs, and needs its time to a few microseconds. */
static cl_event *begin(struct launch *launch, cl_event *event)
{
	struct gt_queued_command *command = &launch->command;
	cl_event *taken = gt_command_begin(command, launch->handle, event);
	struct gt_queue *queue = command->queue;

	if (!queue)
		return taken;
	command->caller = gt_caller_current();
	gt_clock_refresh(launch->handle, queue);
	if (queue->device && (queue->device->wakeup || queue->cycle) && launch->kernel)
		find_own_shape(launch);
	command->before_ns = gt_real_now_ns();
	/* The program's own event has paid for the stamp. */
	launch->untimed = command->shape &&
			  (!command->shape->selected || gt_untimed_choose(command)) && !event;
	return launch->untimed ? NULL : taken;
}

static cl_int end(struct launch *launch, const char *function, cl_int error)
{
	struct gt_queued_command *command = &launch->command;

	if (gt_command_end(command, function, error)) {
		find_own_shape(launch);
		if (is_wanted(command->shape))
			follow(launch);
		else
			gt_command_drop(command);
	} else if (launch->untimed && !error && is_wanted(command->shape)) {
		gt_untimed_add(command, launch->handle);
	}
	return error;
}

static cl_int enqueue_range(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
			    const size_t *offset, const size_t *global, const size_t *local,
			    cl_uint wait_count, const cl_event *waits, cl_event *event)
{
	uint64_t wide[2][3];
	struct launch launch = {.handle = queue,
				.kernel = kernel,
				.work_items = widen(wide[0], global, dimensions),
				.group_size = widen(wide[1], local, dimensions)};
	cl_event *taken = begin(&launch, event);

	return end(&launch, "clEnqueueNDRangeKernel",
		   GT_BELOW(clEnqueueNDRangeKernel, queue, kernel, dimensions, offset, global,
			    local, wait_count, waits, taken));
}

static cl_int enqueue_task(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count,
			   const cl_event *waits, cl_event *event)
{
	static const uint64_t one[3] = {1, 1, 1};
	struct launch launch = {
		.handle = queue, .kernel = kernel, .work_items = one, .group_size = one};
	cl_event *taken = begin(&launch, event);

	return end(&launch, "clEnqueueTask",
		   GT_BELOW(clEnqueueTask, queue, kernel, wait_count, waits, taken));
}

void gt_launches_hook(struct _cl_icd_dispatch *table)
{
	table->clEnqueueNDRangeKernel = enqueue_range;
	table->clEnqueueTask = enqueue_task;
}
