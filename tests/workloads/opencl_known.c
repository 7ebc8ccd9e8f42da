/*
 * Kernels whose traffic is known, over data that no cache can keep. Usage: opencl_known ROUNDS
 * [events]. With "events" it asks for each launch's times, as any profiler must.
 */
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define POOL_BYTES ((size_t)1 << 30)
#define ITEM_BYTES 16
#define ROUNDS_IN_FLIGHT 100

/* `read` takes 16 bytes for each item and writes nothing, and `compute` reads nothing. */
static const char *source =
	"kernel void read(global float4 *data)\n"
	"{ float4 v = data[get_global_id(0)]; if (v.x + v.y + v.z + v.w == 1) data[0] = 1; }\n"
	"kernel void compute(global float4 *never)\n"
	"{ float v = get_local_id(0); for (int i = 0; i < 8000; i++) v = v * 0.5f + 3;\n"
	"  if (v == 1) never[0] = 1; }\n";

static void check(cl_int error)
{
	if (error == CL_SUCCESS)
		return;
	fprintf(stderr, "opencl_known: error %d\n", error);
	exit(3);
}

static cl_device_id first_gpu(void)
{
	cl_platform_id platforms[8];
	cl_device_id device = NULL;
	cl_uint count = 0;

	check(clGetPlatformIDs(8, platforms, &count));
	for (cl_uint i = 0; i < count && i < 8 && !device; i++)
		clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_GPU, 1, &device, NULL);
	check(device ? CL_SUCCESS : CL_DEVICE_NOT_FOUND);
	return device;
}

static double seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static int wants_events;

static void launch(cl_command_queue queue, cl_kernel kernel, const size_t *first, size_t items)
{
	static const size_t group = 256;
	cl_event event;

	check(clEnqueueNDRangeKernel(queue, kernel, 1, first, &items, &group, 0, NULL,
				     wants_events ? &event : NULL));
	if (wants_events)
		check(clReleaseEvent(event));
}

static void launch_round(cl_command_queue queue, cl_kernel read, cl_kernel compute)
{
	static const size_t megabytes[] = {256, 16, 96, 40};
	static size_t first;

	for (size_t i = 0; i < sizeof(megabytes) / sizeof(*megabytes); i++) {
		size_t items = (megabytes[i] << 20) / ITEM_BYTES;

		first = first + items > POOL_BYTES / ITEM_BYTES ? 0 : first;
		launch(queue, read, &first, items);
		first += items;
	}
	launch(queue, compute, NULL, 135168);
}

int main(int count, char **arguments)
{
	wants_events = count > 2;

	const cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES,
						  wants_events ? CL_QUEUE_PROFILING_ENABLE : 0, 0};
	long rounds = count > 1 ? strtol(arguments[1], NULL, 10) : 1000;
	cl_device_id device = first_gpu();
	cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
	cl_command_queue queue =
		clCreateCommandQueueWithProperties(context, device, properties, NULL);
	cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
	cl_mem pool = clCreateBuffer(context, CL_MEM_READ_WRITE, POOL_BYTES, NULL, NULL);

	check(clBuildProgram(program, 1, &device, NULL, NULL, NULL));

	cl_kernel read = clCreateKernel(program, "read", NULL);
	cl_kernel compute = clCreateKernel(program, "compute", NULL);

	check(clSetKernelArg(read, 0, sizeof(pool), &pool));
	check(clSetKernelArg(compute, 0, sizeof(pool), &pool));
	check(clEnqueueFillBuffer(queue, pool, &(float){0}, sizeof(float), 0, POOL_BYTES, 0, NULL,
				  NULL));
	check(clFinish(queue));

	double start = seconds();

	for (long round = 1; round <= rounds; round++) {
		launch_round(queue, read, compute);
		if (round % ROUNDS_IN_FLIGHT == 0 || round == rounds)
			check(clFinish(queue));
	}
	printf("seconds %.6f\n", seconds() - start);
	return 0;
}
