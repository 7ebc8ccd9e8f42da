/* The calls after which a program knows that its kernels have ended, and may end itself. */
#include "backends/opencl/collector/layer.h"

static cl_int harvested(cl_int result, bool waited)
{
	if (waited)
		gt_pending_harvest();
	return result;
}

static cl_int finish(cl_command_queue queue)
{
	return harvested(GT_BELOW(clFinish, queue), true);
}

static cl_int wait_for_events(cl_uint count, const cl_event *events)
{
	return harvested(
		gt_tables_below(events && count ? *events : NULL)->clWaitForEvents(count, events),
		true);
}

static cl_int release_queue(cl_command_queue queue)
{
	return harvested(GT_BELOW(clReleaseCommandQueue, queue), true);
}

static cl_int get_event_info(cl_event event, cl_event_info query, size_t room, void *value,
			     size_t *size)
{
	cl_int error = GT_BELOW(clGetEventInfo, event, query, room, value, size);

	return harvested(error, !error && query == CL_EVENT_COMMAND_EXECUTION_STATUS && value &&
					*(cl_int *)value == CL_COMPLETE);
}

static cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
			  size_t size, void *to, cl_uint wait_count, const cl_event *waits,
			  cl_event *event)
{
	return harvested(GT_BELOW(clEnqueueReadBuffer, queue, buffer, blocking, offset, size, to,
				  wait_count, waits, event),
			 blocking);
}

static cl_int read_image(cl_command_queue queue, cl_mem image, cl_bool blocking,
			 const size_t *origin, const size_t *region, size_t row_pitch,
			 size_t slice_pitch, void *to, cl_uint wait_count, const cl_event *waits,
			 cl_event *event)
{
	return harvested(GT_BELOW(clEnqueueReadImage, queue, image, blocking, origin, region,
				  row_pitch, slice_pitch, to, wait_count, waits, event),
			 blocking);
}

static void *map_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags,
			size_t offset, size_t size, cl_uint wait_count, const cl_event *waits,
			cl_event *event, cl_int *error)
{
	void *memory = GT_BELOW(clEnqueueMapBuffer, queue, buffer, blocking, flags, offset, size,
				wait_count, waits, event, error);

	harvested(CL_SUCCESS, blocking);
	return memory;
}

void gt_waits_hook(struct _cl_icd_dispatch *table)
{
	table->clFinish = finish;
	table->clWaitForEvents = wait_for_events;
	table->clReleaseCommandQueue = release_queue;
	table->clGetEventInfo = get_event_info;
	table->clEnqueueReadBuffer = read_buffer;
	table->clEnqueueReadImage = read_image;
	table->clEnqueueMapBuffer = map_buffer;
}
