/* An OpenCL program that does what its arguments say, in order. `actions` lists the words. */
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_ENABLE_BETA_EXTENSIONS
#include <CL/cl.h>
#include <CL/cl_ext.h>
#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define MOST_ITEMS (1 << 20)
#define THREADS 4
#define EXTENSION(name) ((name##_fn)clGetExtensionFunctionAddressForPlatform(platform, #name))

static const char *source =
	"kernel void vadd(global float *v) { size_t i = get_global_id(0); v[i] += 1; }\n"
	"kernel void scale(global float *v) { size_t i = get_global_id(0); v[i] *= 2; }\n"
	"kernel void tile(global float *v) { local float t[256]; size_t i = get_local_id(0);\n"
	"  t[i] = v[i]; barrier(CLK_LOCAL_MEM_FENCE); v[i] = t[63 - i]; }\n"
	"#ifdef NUMBER\nkernel void bump(global float *v) { v[get_global_id(0)] += NUMBER; "
	"}\n#endif\n"
	"kernel void nothing(global float *v) {}\n"
	"kernel void spin(volatile global float *v) { while (v[0] >= 0) v[1] += 1; }\n";

static cl_platform_id platform;
static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static cl_program program;
static cl_mem buffer;
static size_t items[3] = {1024, 1, 1}, group[3] = {64, 1, 1};

static void check(cl_int error)
{
	if (error == CL_SUCCESS)
		return;
	fprintf(stderr, "opencl_script: error %d\n", error);
	exit(3);
}

static void start(void)
{
	cl_int error;

	if (context)
		return;
	check(clGetPlatformIDs(1, &platform, NULL));
	check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
	context = clCreateContext(NULL, 1, &device, NULL, NULL, &error);
	queue = clCreateCommandQueue(context, device, 0, &error);
	program = clCreateProgramWithSource(context, 1, &source, NULL, &error);
	check(clBuildProgram(program, 1, &device, NULL, NULL, NULL));

	float *zeros = calloc(MOST_ITEMS, sizeof(float));

	buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, MOST_ITEMS * sizeof(float), zeros,
				&error);
	free(zeros);
	check(error);
}

static cl_kernel make_kernel(const char *name)
{
	cl_int error;

	start();

	cl_kernel kernel = clCreateKernel(program, name, &error);

	check(error);
	check(clSetKernelArg(kernel, 0, sizeof(buffer), &buffer));
	return kernel;
}

static void launch(cl_command_queue on, cl_kernel kernel, long count, cl_event *last)
{
	for (long i = 1; i <= count; i++) {
		check(clEnqueueNDRangeKernel(on, kernel, items[1] > 1 ? 2 : 1, NULL, items,
					     group[0] ? group : NULL, 0, NULL,
					     i == count ? last : NULL));
		if (i % 1000 == 0)
			check(clFinish(on));
	}
	check(clFinish(on));
}

static void *launch_on_own_queue(void *count)
{
	cl_command_queue own = clCreateCommandQueueWithProperties(context, device, NULL, NULL);

	launch(own, make_kernel("nothing"), *(long *)count, NULL);
	return NULL;
}

static void threads(long count)
{
	pthread_t each[THREADS];

	start();
	for (int i = 0; i < THREADS; i++)
		pthread_create(&each[i], NULL, launch_on_own_queue, &count);
	for (int i = 0; i < THREADS; i++)
		pthread_join(each[i], NULL);
}

static void describe_queue(cl_command_queue on)
{
	cl_command_queue_properties flags = 0;
	cl_queue_properties list[16] = {0};
	cl_event event;
	cl_ulong ns;
	size_t size = 0;

	check(clGetCommandQueueInfo(on, CL_QUEUE_PROPERTIES, sizeof(flags), &flags, NULL));
	check(clGetCommandQueueInfo(on, CL_QUEUE_PROPERTIES_ARRAY, sizeof(list), list, &size));
	launch(on, make_kernel("vadd"), 1, &event);
	printf("flags %" PRIu64 ", list of %zu: %" PRIu64 " %" PRIu64 ", profiling %d\n", flags,
	       size, list[0], list[1],
	       clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof(ns), &ns, NULL));
	check(clReleaseEvent(event));
}

/* Prints all that the program can see of its queues, and an error's code. */
static void introspect(long unused)
{
	const cl_queue_properties lists[][3] = {
		{0},
		{CL_QUEUE_PROPERTIES, 0, 0},
		{CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0},
		{CL_QUEUE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0}};

	(void)unused;
	start();
	describe_queue(queue);
	describe_queue(clCreateCommandQueueWithProperties(context, device, NULL, NULL));
	for (size_t i = 0; i < sizeof(lists) / sizeof(*lists); i++)
		describe_queue(clCreateCommandQueueWithProperties(context, device, lists[i], NULL));
	printf("bad launch %d\n", clEnqueueNDRangeKernel(queue, make_kernel("vadd"), 9, NULL, items,
							 NULL, 0, NULL, NULL));
}

static void print_own_time(long unused)
{
	cl_kernel kernel = make_kernel("vadd");
	cl_ulong begin, end;
	cl_event event;

	(void)unused;
	launch(clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, NULL), kernel, 1,
	       &event);
	check(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof(begin), &begin,
				      NULL));
	check(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof(end), &end, NULL));
	printf("%" PRIu64 "\n", end - begin);
}

static void print_launch_cost(long count)
{
	cl_kernel kernel = make_kernel("nothing");
	struct timespec begin, end;

	launch(queue, kernel, 1000, NULL);
	clock_gettime(CLOCK_MONOTONIC, &begin);
	launch(queue, kernel, count, NULL);
	clock_gettime(CLOCK_MONOTONIC, &end);
	printf("%.0f\n",
	       ((double)(end.tv_sec - begin.tv_sec) * 1e9 + (double)(end.tv_nsec - begin.tv_nsec)) /
		       (double)count);
}

/* Launches that wait for ever come first in a queue that is out of order. One passes them. */
static void overtake(long waiting)
{
	cl_kernel blocked = make_kernel("scale"), passing = make_kernel("vadd");
	cl_command_queue unordered =
		clCreateCommandQueue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
	cl_event never = clCreateUserEvent(context, NULL), done;

	for (long i = 0; i < waiting; i++)
		check(clEnqueueNDRangeKernel(unordered, blocked, 1, NULL, items, group, 1, &never,
					     NULL));
	check(clEnqueueNDRangeKernel(unordered, passing, 1, NULL, items, group, 0, NULL, &done));
	check(clWaitForEvents(1, &done));
}

/* Launches that the program never waits for. */
static void forget(long count)
{
	cl_kernel kernel = make_kernel("vadd");

	for (long i = 0; i < count; i++)
		check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, items, group, 0, NULL, NULL));
	check(clFlush(queue));
}

static void transfer(long bytes)
{
	char *host = calloc(1, (size_t)bytes);
	const size_t origin[3] = {0}, region[3] = {16, 4, 1};
	cl_int error;

	start();
	check(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, bytes, host, 0, NULL, NULL));
	check(clEnqueueCopyBuffer(queue, buffer, buffer, 0, bytes, bytes / 2, 0, NULL, NULL));
	check(clEnqueueFillBuffer(queue, buffer, host, 1, 0, bytes / 4, 0, NULL, NULL));

	void *mapped = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ, 0, 128, 0, NULL,
					  NULL, &error);

	check(error);
	check(clEnqueueUnmapMemObject(queue, buffer, mapped, 0, NULL, NULL));
	check(clEnqueueReadBufferRect(queue, buffer, CL_TRUE, origin, origin, region, 0, 0, 0, 0,
				      host, 0, NULL, NULL));
	free(host);
}

static void print_clock(long unused)
{
	struct timespec now;

	(void)unused;
	clock_gettime(CLOCK_REALTIME, &now);
	printf("%lld%09ld\n", (long long)now.tv_sec, now.tv_nsec);
}

static void nap(long milliseconds)
{
	usleep((useconds_t)milliseconds * 1000);
}

/* Launches, and a wait that names an event alone. The queue is gone by then. */
static void abandon(long count)
{
	cl_kernel kernel = make_kernel("vadd");
	cl_command_queue own = clCreateCommandQueue(context, device, 0, NULL);
	cl_event marker;

	for (long i = 0; i < count; i++)
		check(clEnqueueNDRangeKernel(own, kernel, 1, NULL, items, group, 0, NULL, NULL));
	check(clEnqueueMarkerWithWaitList(own, 0, NULL, &marker));
	check(clReleaseCommandQueue(own));
	check(clWaitForEvents(1, &marker));
	check(clReleaseEvent(marker));
}

/*
 * Runs a command buffer of that many vadds and a scale twice, each time after the host has held it
 * up and printed the clock. Then prints the first value.
 */
static void command_buffer(long count)
{
	cl_kernel vadd = make_kernel("vadd"), scale = make_kernel("scale");
	cl_int error;
	float value;

	for (int round = 0; round < 2; round++) {
		cl_command_buffer_khr commands =
			EXTENSION(clCreateCommandBufferKHR)(1, &queue, NULL, &error);
		cl_event held = clCreateUserEvent(context, NULL);

		check(error);
		for (long i = 0; i <= count; i++)
			check(EXTENSION(clCommandNDRangeKernelKHR)(
				commands, NULL, NULL, i < count ? vadd : scale, 1, NULL, items,
				group, 0, NULL, NULL, NULL));
		check(EXTENSION(clFinalizeCommandBufferKHR)(commands));
		check(EXTENSION(clEnqueueCommandBufferKHR)(round, round ? &queue : NULL, commands,
							   1, &held, NULL));
		nap(5);
		print_clock(0);
		nap(5);
		check(clSetUserEventStatus(held, CL_COMPLETE));
		check(clFinish(queue));
		check(EXTENSION(clReleaseCommandBufferKHR)(commands));
	}
	check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof(value), &value, 0, NULL, NULL));
	fprintf(stderr, "value %g\n", value);
}

/* Later kernels are of a new program: built with a macro of that value, and from 10 on in other
 * ways. */
static void rebuild(long number)
{
	char options[32];
	size_t size;

	start();
	snprintf(options, sizeof(options), "-DNUMBER=%ld", number % 10);
	check(clReleaseProgram(program));
	program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
	if (number / 10 == 1) {
		check(clCompileProgram(program, 1, &device, options, 0, NULL, NULL, NULL, NULL));
		program = clLinkProgram(context, 1, &device, NULL, 1, &program, NULL, NULL, NULL);
		return;
	}
	check(clBuildProgram(program, 1, &device, options, NULL, NULL));
	if (number < 10)
		return;
	check(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof(size), &size, NULL));

	unsigned char *binary = malloc(size);

	check(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof(binary), &binary, NULL));
	program = clCreateProgramWithBinary(context, 1, &device, &size,
					    (const unsigned char **)&binary, NULL, NULL);
	check(clBuildProgram(program, 1, &device, NULL, NULL, NULL));
	free(binary);
}

static void device_queue(long unused)
{
	const cl_queue_properties list[] = {
		CL_QUEUE_PROPERTIES, CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
		0};

	(void)unused;
	start();
	clCreateCommandQueueWithProperties(context, device, list, NULL);
}

static void task(long unused)
{
	cl_kernel kernel = make_kernel("nothing");

	(void)unused;
	check(clEnqueueTask(queue, kernel, 0, NULL, NULL));
	check(clFinish(queue));
}

static void fork_and_exit(long unused)
{
	(void)unused;
	if (fork() == 0)
		exit(0);
	wait(NULL);
}

static void hang(long unused)
{
	(void)unused;
	signal(SIGTERM, SIG_IGN);
	printf("hanging %d\n", (int)getpid());
	fflush(stdout);
	for (;;)
		pause();
}

static void initialise(long unused)
{
	(void)unused;
	start();
}

/* PoCL's compiler has handlers of its own. */
static void die_of(long number)
{
	signal((int)number, SIG_DFL);
	raise((int)number);
}

static void exit_at_once(long status)
{
	_exit((int)status);
}

static const struct {
	const char *word;
	void (*act)(long number);
} actions[] = {
	{"init", initialise},
	{"threads", threads},
	{"introspect", introspect},
	{"time", print_own_time},
	{"cost", print_launch_cost},
	{"task", task},
	{"fork", fork_and_exit},
	{"hang", hang},
	{"signal", die_of},
	{"_exit", exit_at_once},
	{"overtake", overtake},
	{"clock", print_clock},
	{"transfer", transfer},
	{"forget", forget},
	{"nap", nap},
	{"abandon", abandon},
	{"buffer", command_buffer},
	{"rebuild", rebuild},
	{"device-queue", device_queue},
};

/* WORD or WORD=NUMBER. items, rows and group set the shape, and any other word is a kernel. */
static void perform(const char *word, long number)
{
	size_t *size = !strcmp(word, "items")   ? &items[0]
		       : !strcmp(word, "rows")  ? &items[1]
		       : !strcmp(word, "group") ? &group[0]
						: NULL;

	if (size) {
		*size = (size_t)number;
		return;
	}
	for (size_t i = 0; i < sizeof(actions) / sizeof(*actions); i++) {
		if (!strcmp(word, actions[i].word)) {
			actions[i].act(number);
			return;
		}
	}

	cl_kernel kernel = make_kernel(word);

	launch(queue, kernel, number, NULL);
}

int main(int count, char **arguments)
{
	for (int i = 1; i < count; i++) {
		char *rest = arguments[i];
		const char *word = strsep(&rest, "=");

		perform(word, rest ? strtol(rest, NULL, 10) : 1);
	}
	return 0;
}
