/* Calls that only `trace` looks at: those in which a program's time on the host mostly goes. */
#include "backends/opencl/collector/layer.h"
#include "base/shared/clock.h"
#include "guest/trace.h"

/* clang-format off */
#define EACH_FUNCTION(CALL) \
	CALL(cl_int, clFlush, (cl_command_queue queue), queue) \
	CALL(cl_int, clReleaseMemObject, (cl_mem object), object) \
	CALL(cl_mem, clCreateBuffer, \
	     (cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *error), \
	     context, flags, size, host, error) \
	CALL(cl_mem, clCreateImage, \
	     (cl_context context, cl_mem_flags flags, const cl_image_format *format, \
	      const cl_image_desc *shape, void *host, cl_int *error), \
	     context, flags, format, shape, host, error) \
	CALL(void *, clSVMAlloc, \
	     (cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment), \
	     context, flags, size, alignment) \
	CALL(cl_program, clCreateProgramWithSource, \
	     (cl_context context, cl_uint count, const char **texts, const size_t *lengths, \
	      cl_int *error), \
	     context, count, texts, lengths, error) \
	CALL(cl_kernel, clCreateKernel, (cl_program program, const char *name, cl_int *error), \
	     program, name, error) \
	CALL(cl_int, clSetKernelArg, (cl_kernel kernel, cl_uint index, size_t size, const void *value), \
	     kernel, index, size, value) \
	CALL(cl_int, clEnqueueMarkerWithWaitList, \
	     (cl_command_queue queue, cl_uint count, const cl_event *waits, cl_event *event), \
	     queue, count, waits, event) \
	CALL(cl_int, clEnqueueBarrierWithWaitList, \
	     (cl_command_queue queue, cl_uint count, const cl_event *waits, cl_event *event), \
	     queue, count, waits, event)
/* clang-format on */

#define DEFINE(type, function, parameters, ...)                                                    \
	static type on_##function parameters                                                       \
	{                                                                                          \
		int64_t start_ns = gt_real_now_ns();                                               \
		type result = GT_BELOW(function, __VA_ARGS__);                                     \
                                                                                                   \
		gt_trace_call(GT_SPAN_CALL, #function, start_ns, 0);                               \
		return result;                                                                     \
	}

EACH_FUNCTION(DEFINE)

void gt_calls_hook(struct _cl_icd_dispatch *table)
{
#define HOOK(type, function, ...) table->function = on_##function;
	EACH_FUNCTION(HOOK)
}
