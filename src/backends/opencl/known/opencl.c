/* OpenCL C, which the driver compiles. */
#include "backends/known/known.h"
#include "backends/opencl/identity.h"
#include "base/text.h"

#define PRELUDE                                                                                    \
	"#define KERNEL __kernel\n#define GLOBAL __global\n#define LOCAL __local\n"                \
	"#define SHARED __local\n#define LANE ((unsigned)get_local_id(0))\n"                       \
	"#define ID ((unsigned)get_global_id(0))\n#define WAIT barrier(CLK_LOCAL_MEM_FENCE)"
#define MOST_FOUND 64

#define FUNCTIONS(X)                                                                               \
	X(clGetPlatformIDs)                                                                        \
	X(clGetDeviceIDs)                                                                          \
	X(clGetDeviceInfo)                                                                         \
	X(clCreateContext)                                                                         \
	X(clCreateCommandQueue)                                                                    \
	X(clCreateBuffer)                                                                          \
	X(clCreateProgramWithSource)                                                               \
	X(clBuildProgram)                                                                          \
	X(clCreateKernel)                                                                          \
	X(clSetKernelArg)                                                                          \
	X(clEnqueueNDRangeKernel)                                                                  \
	X(clFinish)

static struct {
#define MEMBER(name) __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses) */
	FUNCTIONS(MEMBER)
	cl_device_id device;
	cl_command_queue queue;
	cl_mem buffer;
} cl;

static int check(cl_int error, const char *doing)
{
	return error ? gt_fail("cannot %s: OpenCL error %d", doing, error) : 0;
}

static bool find_on_platform(cl_platform_id platform, const char *key)
{
	cl_device_id devices[MOST_FOUND];
	cl_uint count = 0;

	cl.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MOST_FOUND, devices, &count);
	for (cl_uint i = 0; i < count && i < MOST_FOUND; i++) {
		struct gt_opencl_identity identity;

		gt_opencl_identify(&identity, cl.clGetDeviceInfo, devices[i]);
		cl.device = devices[i];
		if (!*key || gt_same(identity.key, key))
			return true;
	}
	return false;
}

static int open_device(const struct gt_known_job *job)
{
	static const char *const libraries[] = {"libOpenCL.so.1", "libOpenCL.so", NULL};
#define SYMBOL(name) {#name, &cl.name},
	static const struct gt_symbol symbols[] = {FUNCTIONS(SYMBOL){0}};
	cl_platform_id platforms[MOST_FOUND];
	cl_uint count = 0;

	if (gt_known_link(libraries, symbols))
		return -1;
	cl.clGetPlatformIDs(MOST_FOUND, platforms, &count);
	for (cl_uint i = 0; i < count && i < MOST_FOUND; i++)
		if (find_on_platform(platforms[i], job->device))
			return 0;
	return gt_fail("no platform has the device");
}

static int make_buffer(cl_context context, size_t bytes)
{
	void *zeros = gt_alloc(bytes, 1);
	cl_int error;

	cl.buffer = cl.clCreateBuffer(context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, bytes,
				      zeros, &error);
	free(zeros);
	return check(error, "allocate the buffer");
}

static int load(struct gt_known_job *job)
{
	cl_int error;
	cl_context context = cl.clCreateContext(NULL, 1, &cl.device, NULL, NULL, &error);

	if (check(error, "make a context") || make_buffer(context, job->bytes))
		return -1;
	cl.queue = cl.clCreateCommandQueue(context, cl.device, 0, &error);
	if (check(error, "make a queue"))
		return -1;

	GT_AUTO_FREE char *source = gt_known_c_source(job, PRELUDE);
	cl_program program =
		cl.clCreateProgramWithSource(context, 1, (const char *[]){source}, NULL, &error);

	if (check(error ? error : cl.clBuildProgram(program, 1, &cl.device, "", NULL, NULL),
		  "compile the kernels"))
		return -1;
	/* A device with no double precision lacks one of them. */
	GT_EACH(kernel, job->kernels)
		kernel->handle = cl.clCreateKernel(program, kernel->name, &error);
	return 0;
}

static int launch(const struct gt_known_kernel *kernel)
{
	const struct gt_known_arguments *given = &kernel->arguments;
	const uint32_t numbers[] = {given->count, given->stride, given->step, given->loops};
	const size_t items = kernel->items, group = GT_KNOWN_GROUP;
	cl_int error = cl.clSetKernelArg(kernel->handle, 0, sizeof(cl_mem), &cl.buffer);

	for (cl_uint i = 0; i < GT_COUNT(numbers) && !error; i++)
		error = cl.clSetKernelArg(kernel->handle, i + 1, sizeof(*numbers), &numbers[i]);
	return check(error, "set its arguments") ||
	       check(cl.clEnqueueNDRangeKernel(cl.queue, kernel->handle, 1, NULL, &items, &group, 0,
					       NULL, NULL),
		     "launch it") ||
	       check(cl.clFinish(cl.queue), "run it");
}

const struct gt_known_api gt_known_opencl = {
	.name = "OpenCL",
	.backends = (const char *const[]){"opencl", "sim", "amd", NULL},
	.open = open_device,
	.load = load,
	.launch = launch,
};
