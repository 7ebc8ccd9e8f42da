/* PTX through the CUDA driver. */
#include <string.h>

#include "backends/known/known.h"
#include "base/text.h"

GT_KNOWN_EMBED(ptx, GT_KNOWN_SOURCES "nvidia/known/kernels.ptx");

static struct {
	int (*init)(unsigned flags);
	int (*first_device)(int *device, int ordinal);
	int (*device_at)(int *device, const char *address);
	int (*retain)(void **context, int device);
	int (*make_current)(void *context);
	int (*load)(void **module, const void *image);
	int (*function)(void **function, void *module, const char *name);
	int (*allocate)(uint64_t *address, size_t bytes);
	int (*fill)(uint64_t address, unsigned char value, size_t bytes);
	int (*launch)(void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
		      unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
		      void *stream, void **arguments, void **extra);
	int (*wait)(void);
	int (*error_text)(int error, const char **text);
	uint64_t buffer;
} cuda;

static int check(int error, const char *doing)
{
	const char *text = NULL;

	if (!error)
		return 0;
	cuda.error_text(error, &text);
	return gt_fail("cannot %s: %s", doing, text ? text : "unknown error");
}

static int open_device(const struct gt_known_job *job)
{
	static const char *const libraries[] = {"libcuda.so.1", NULL};
	static const struct gt_symbol symbols[] = {
		{"cuInit", &cuda.init},
		{"cuDeviceGet", &cuda.first_device},
		{"cuDeviceGetByPCIBusId", &cuda.device_at},
		{"cuDevicePrimaryCtxRetain", &cuda.retain},
		{"cuCtxSetCurrent", &cuda.make_current},
		{"cuModuleLoadData", &cuda.load},
		{"cuModuleGetFunction", &cuda.function},
		{"cuMemAlloc_v2", &cuda.allocate},
		{"cuMemsetD8_v2", &cuda.fill},
		{"cuLaunchKernel", &cuda.launch},
		{"cuCtxSynchronize", &cuda.wait},
		{"cuGetErrorString", &cuda.error_text},
		{0},
	};
	void *context;
	int device;

	return gt_known_link(libraries, symbols) || check(cuda.init(0), "start the driver") ||
	       check(*job->device ? cuda.device_at(&device, job->device)
				  : cuda.first_device(&device, 0),
		     "find the device, which CUDA_VISIBLE_DEVICES may hide") ||
	       check(cuda.retain(&context, device), "make a context") ||
	       check(cuda.make_current(context), "use the context");
}

static void add_line(struct gt_text *out, const char *line, const char *end, const char *name,
		     const char *real)
{
	while (line < end) {
		const char *filling = gt_starts_with(line, "NAME")   ? name
				      : gt_starts_with(line, "REAL") ? real
								     : NULL;

		gt_text_append(out, filling ? filling : line, filling ? strlen(filling) : 1);
		line += filling ? strlen("NAME") : 1;
	}
}

static void add_section(struct gt_text *out, const char *section, const char *name,
			const char *real)
{
	char *heading = gt_format("//# %s\n", section);
	const char *line = strstr(ptx, heading);

	for (line = line ? line + strlen(heading) : ""; *line && !gt_starts_with(line, "//#");) {
		const char *end = strchr(line, '\n') + 1;
		char *star;
		long times = strtol(line, &star, 10);

		for (long i = 0; i < (*star == '*' ? times : 1); i++)
			add_line(out, *star == '*' ? star + 1 : line, end, name, real);
		line = end;
	}
	free(heading);
}

static char *source_of(const struct gt_known_job *job)
{
	struct gt_text source = {0};

	gt_text_add(&source, ".version 6.3\n.target sm_60\n.address_size 64\n");
	GT_EACH(kernel, job->kernels) {
		const char *real = gt_same(kernel->pattern, "fma64") ? "f64" : "f32";
		const char *sections[] = {
			"head", gt_starts_with(kernel->pattern, "fma") ? "fma" : kernel->pattern,
			"foot"};

		for (size_t i = 0; i < GT_COUNT(sections); i++)
			add_section(&source, sections[i], kernel->name, real);
	}
	return source.data;
}

static int load(struct gt_known_job *job)
{
	char *source = source_of(job);
	void *module = NULL;
	int failed = check(cuda.load(&module, source), "compile the kernels") ||
		     check(cuda.allocate(&cuda.buffer, job->bytes), "allocate the buffer") ||
		     check(cuda.fill(cuda.buffer, 0, job->bytes), "clear the buffer") ||
		     check(cuda.wait(), "clear the buffer");

	free(source);
	GT_EACH(kernel, job->kernels)
		failed = failed || check(cuda.function(&kernel->handle, module, kernel->name),
					 "find a kernel");
	return failed;
}

static int launch(const struct gt_known_kernel *kernel)
{
	struct gt_known_arguments numbers = kernel->arguments;
	void *arguments[] = {&cuda.buffer, &numbers.count, &numbers.stride, &numbers.step,
			     &numbers.loops};

	return check(cuda.launch(kernel->handle, kernel->items / GT_KNOWN_GROUP, 1, 1,
				 GT_KNOWN_GROUP, 1, 1, 0, NULL, arguments, NULL),
		     "launch it") ||
	       check(cuda.wait(), "run it");
}

const struct gt_known_api gt_known_cuda = {
	.name = "CUDA",
	.backends = (const char *const[]){"nvidia", NULL},
	.open = open_device,
	.load = load,
	.launch = launch,
};
