/*
 * An OpenCL program that misbehaves as its argument says, between two sets of 100 launches. With
 * "tally FILE" it launches for ever instead, and keeps the number that it has waited for in FILE.
 */
#include <CL/cl.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static cl_command_queue queue;
static cl_kernel kernel;

static void launch(int count)
{
	static const char *source = "kernel void nothing(void) {}";
	const size_t one = 1;
	cl_platform_id platform;
	cl_device_id device;

	if (!queue) {
		if (clGetPlatformIDs(1, &platform, NULL) ||
		    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL))
			exit(3);

		cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
		cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);

		clBuildProgram(program, 1, &device, NULL, NULL, NULL);
		queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
		kernel = clCreateKernel(program, "nothing", NULL);
	}
	for (int i = 0; i < count; i++)
		if (clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, &one, 0, NULL, NULL))
			exit(3);
	clFinish(queue);
}

static void keep_tally(const char *path)
{
	volatile uint64_t *tally =
		mmap(NULL, sizeof(*tally), PROT_WRITE, MAP_SHARED, open(path, O_RDWR), 0);

	for (;; *tally += 20)
		launch(20);
}

/* Overwrites records in the spool, as a wild pointer would. */
static void scribble(void)
{
	FILE *maps = fopen("/proc/self/maps", "r");
	char line[4096];

	while (fgets(line, sizeof(line), maps))
		if (strstr(line, "/spool-"))
			memset((char *)strtoull(line, NULL, 16) + 7000, 0x5a,
			       500); /* NOLINT(performance-no-int-to-ptr) */
	fclose(maps);
}

/* A read that would wait for the gate is refused, so the program goes on to open it. */
static void refused_read(void)
{
	cl_context context;
	const size_t one = 1;

	clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(context), (void *)&context, NULL);

	cl_event gate = clCreateUserEvent(context, NULL);

	for (int i = 0; i < 100; i++)
		clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, &one, 1, &gate, NULL);
	if (!clEnqueueReadBuffer(queue, NULL, CL_TRUE, 0, 1, NULL, 0, NULL, NULL))
		exit(3);
	clSetUserEventStatus(gate, CL_COMPLETE);
}

int main(int count, char **arguments)
{
	const char *how = count > 1 ? arguments[1] : "";

	if (!strcmp(how, "tally"))
		keep_tally(arguments[2]);
	if (!strcmp(how, "daemon") && daemon(0, 0))
		return 3;
	launch(100);
	if (!strcmp(how, "close"))
		closefrom(0);
	else if (!strcmp(how, "scribble"))
		scribble();
	else if (!strcmp(how, "refused"))
		refused_read();
	else if (!strcmp(how, "exec"))
		execl(arguments[0], arguments[0], "", NULL);
	/* Enough to need more of the spool than was mapped at first. */
	launch(!strcmp(how, "close") || !strcmp(how, "many") ? 30000 : 100);
	return 0;
}
