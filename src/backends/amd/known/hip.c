/* HIP source through hiprtc, which comes with the HIP runtime. */
#include "backends/known/module_api.h"
#include "base/text.h"

#define PRELUDE                                                                                    \
	"#define KERNEL extern \"C\" __global__\n#define GLOBAL\n#define LOCAL __shared__\n"       \
	"#define SHARED\n#define LANE threadIdx.x\n#define ID (blockIdx.x * 256 + LANE)\n"         \
	"#define WAIT __syncthreads()"

static int (*use_device)(int device);

static struct {
	int (*create)(void **program, const char *source, const char *name, int header_count,
		      const char **headers, const char **header_names);
	int (*compile)(void *program, int option_count, const char **options);
	int (*code_size)(void *program, size_t *size);
	int (*code)(void *program, char *code);
} compiler;

/* A library of ROCm's, which is often not in the loader's path. */
static int link_rocm(const char *stem, const struct gt_symbol *symbols)
{
	static const char *const versions[] = {"", ".7", ".6"};
	const char *root = getenv("ROCM_PATH");
	GT_AUTO_STRINGS struct gt_strings names = {0};

	for (size_t i = 0; i < GT_COUNT(versions); i++)
		*GT_PUSH(names) = gt_format("%s.so%s", stem, versions[i]);
	for (size_t i = 0; i < GT_COUNT(versions); i++)
		*GT_PUSH(names) =
			gt_format("%s/lib/%s.so%s", gt_or(root, "/opt/rocm"), stem, versions[i]);
	*GT_PUSH(names) = NULL;
	return gt_known_link((const char *const *)names.items, symbols);
}

static int open_device(const struct gt_known_job *job)
{
	static const struct gt_symbol runtime_symbols[] = {
		{"hipDeviceGetByPCIBusId", &gt_module_api.device_at},
		{"hipSetDevice", &use_device},
		{"hipModuleLoadData", &gt_module_api.load},
		{"hipModuleGetFunction", &gt_module_api.function},
		{"hipMalloc", &gt_module_api.allocate},
		{"hipMemset", &gt_module_api.fill},
		{"hipModuleLaunchKernel", &gt_module_api.launch},
		{"hipDeviceSynchronize", &gt_module_api.wait},
		{"hipGetErrorString", &gt_module_api.error_text},
		{0},
	};
	static const struct gt_symbol compiler_symbols[] = {
		{"hiprtcCreateProgram", &compiler.create},
		{"hiprtcCompileProgram", &compiler.compile},
		{"hiprtcGetCodeSize", &compiler.code_size},
		{"hiprtcGetCode", &compiler.code},
		{0},
	};
	int device = 0;

	return link_rocm("libamdhip64", runtime_symbols) ||
	       link_rocm("libhiprtc", compiler_symbols) ||
	       (*job->device &&
		gt_module_check(gt_module_api.device_at(&device, job->device),
				"find the device, which HIP_VISIBLE_DEVICES may hide")) ||
	       gt_module_check(use_device(device), "use the device");
}

/* With no target named, hiprtc compiles for the current device. The caller frees the code. */
static char *compile(const struct gt_known_job *job)
{
	char *source = gt_known_c_source(job, PRELUDE), *code = NULL;
	void *program = NULL;
	size_t size = 0;
	int error = compiler.create(&program, source, "known.hip", 0, NULL, NULL);

	error = error ? error : compiler.compile(program, 1, (const char *[]){"-O3"});
	error = error ? error : compiler.code_size(program, &size);
	error = error ? error : compiler.code(program, code = gt_alloc(size + 1, 1));
	free(source);
	if (!error)
		return code;
	gt_error_set("hiprtc cannot compile the kernels (error %d)", error);
	free(code);
	return NULL;
}

static int load(struct gt_known_job *job)
{
	static char *code;

	/* The runtime may read the code for as long as the module is loaded. */
	code = compile(job);
	return code ? gt_module_load(job, code) : -1;
}

const struct gt_known_api gt_known_hip = {
	.name = "HIP",
	.backends = (const char *const[]){"amd", NULL},
	.open = open_device,
	.load = load,
	.launch = gt_module_launch,
};
