/* PTX through the CUDA driver. */
#include <string.h>

#include "backends/known/module_api.h"
#include "base/text.h"

GT_KNOWN_EMBED(ptx, GT_KNOWN_SOURCES "nvidia/known/kernels.ptx");

static struct {
	int (*init)(unsigned flags);
	int (*first_device)(int *device, int ordinal);

	int (*retain)(void **context, int device);
	int (*make_current)(void *context);
	int (*error_text)(int error, const char **text);

} cuda;

static const char *error_text(int error)
{
	const char *text = NULL;

	cuda.error_text(error, &text);
	return gt_or(text, "unknown error");
}

static int open_device(const struct gt_known_job *job)
{
	static const char *const libraries[] = {"libcuda.so.1", NULL};
	static const struct gt_symbol symbols[] = {
		{"cuInit", &cuda.init},
		{"cuDeviceGet", &cuda.first_device},
		{"cuDeviceGetByPCIBusId", &gt_module_api.device_at},
		{"cuDevicePrimaryCtxRetain", &cuda.retain},
		{"cuCtxSetCurrent", &cuda.make_current},
		{"cuModuleLoadData", &gt_module_api.load},
		{"cuModuleGetFunction", &gt_module_api.function},
		{"cuMemAlloc_v2", &gt_module_api.allocate},
		{"cuMemsetD8_v2", &gt_module_api.fill},
		{"cuLaunchKernel", &gt_module_api.launch},
		{"cuCtxSynchronize", &gt_module_api.wait},
		{"cuGetErrorString", &cuda.error_text},
		{0},
	};
	void *context;
	int device;

	gt_module_api.error_text = error_text;
	return gt_known_link(libraries, symbols) ||
	       gt_module_check(cuda.init(0), "start the driver") ||
	       gt_module_check(*job->device ? gt_module_api.device_at(&device, job->device)
					    : cuda.first_device(&device, 0),
			       "find the device, which CUDA_VISIBLE_DEVICES may hide") ||
	       gt_module_check(cuda.retain(&context, device), "make a context") ||
	       gt_module_check(cuda.make_current(context), "use the context");
}

static void add_line(struct gt_text *out, const char *line, const char *end, const char *name,
		     const char *real)
{
	while (line < end) {
		const char *filling = NULL;

		if (gt_starts_with(line, "NAME"))
			filling = name;
		else if (gt_starts_with(line, "REAL"))
			filling = real;
		gt_text_append(out, filling ? filling : line, filling ? strlen(filling) : 1);
		line += filling ? strlen("NAME") : 1;
	}
}

static void add_section(struct gt_text *out, const char *section, const char *name,
			const char *real)
{
	GT_AUTO_FREE char *heading = gt_format("//# %s\n", section);
	const char *line = strstr(ptx, heading);

	for (line = line ? line + strlen(heading) : ""; *line && !gt_starts_with(line, "//#");) {
		const char *end = strchr(line, '\n') + 1;
		char *star;
		long times = strtol(line, &star, 10);

		for (long i = 0; i < (*star == '*' ? times : 1); i++)
			add_line(out, *star == '*' ? star + 1 : line, end, name, real);
		line = end;
	}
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
	GT_AUTO_FREE char *source = source_of(job);

	return gt_module_load(job, source);
}

const struct gt_known_api gt_known_cuda = {
	.name = "CUDA",
	.backends = (const char *const[]){"nvidia", NULL},
	.open = open_device,
	.load = load,
	.launch = gt_module_launch,
};
