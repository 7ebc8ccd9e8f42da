/* HIP source through hiprtc, which comes with the HIP runtime. */
#include "backends/known/known.h"
#include "base/text.h"

#define PRELUDE                                                                                    \
	"#define KERNEL extern \"C\" __global__\n#define GLOBAL\n#define LOCAL __shared__\n"       \
	"#define SHARED\n#define LANE threadIdx.x\n#define ID (blockIdx.x * 256 + LANE)\n"         \
	"#define WAIT __syncthreads()"

static struct {
	int (*device_at)(int *device, const char *address);
	int (*use_device)(int device);
	int (*load)(void **module, const void *image);
	int (*function)(void **function, void *module, const char *name);
	int (*allocate)(void **address, size_t bytes);
	int (*fill)(void *address, int value, size_t bytes);
	int (*launch)(void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
		      unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
		      void *stream, void **arguments, void **extra);
	int (*wait)(void);
	const char *(*error_text)(int error);
	void *buffer;
} hip;

static struct {
	int (*create)(void **program, const char *source, const char *name, int header_count,
		      const char **headers, const char **header_names);
	int (*compile)(void *program, int option_count, const char **options);
	int (*code_size)(void *program, size_t *size);
	int (*code)(void *program, char *code);
} compiler;

static int check(int error, const char *doing)
{
	return error ? gt_fail("cannot %s: %s", doing, hip.error_text(error)) : 0;
}

/* A library of ROCm's, which is often not in the loader's path. */
static int link_rocm(const char *stem, const struct gt_symbol *symbols)
{
	static const char *const versions[] = {"", ".7", ".6"};
	const char *root = getenv("ROCM_PATH");
	struct gt_strings names = {0};

	for (size_t i = 0; i < GT_COUNT(versions); i++)
		*GT_PUSH(names) = gt_format("%s.so%s", stem, versions[i]);
	for (size_t i = 0; i < GT_COUNT(versions); i++)
		*GT_PUSH(names) =
			gt_format("%s/lib/%s.so%s", root ? root : "/opt/rocm", stem, versions[i]);
	*GT_PUSH(names) = NULL;

	int failed = gt_known_link((const char *const *)names.items, symbols);

	gt_strings_free(&names);
	return failed;
}

static int open_device(const struct gt_known_job *job)
{
	static const struct gt_symbol runtime_symbols[] = {
		{"hipDeviceGetByPCIBusId", &hip.device_at},
		{"hipSetDevice", &hip.use_device},
		{"hipModuleLoadData", &hip.load},
		{"hipModuleGetFunction", &hip.function},
		{"hipMalloc", &hip.allocate},
		{"hipMemset", &hip.fill},
		{"hipModuleLaunchKernel", &hip.launch},
		{"hipDeviceSynchronize", &hip.wait},
		{"hipGetErrorString", &hip.error_text},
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
	       (*job->device && check(hip.device_at(&device, job->device),
				      "find the device, which HIP_VISIBLE_DEVICES may hide")) ||
	       check(hip.use_device(device), "use the device");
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
	void *module = NULL;

	/* The runtime may read the code for as long as the module is loaded. */
	code = compile(job);

	int failed = !code || check(hip.load(&module, code), "load the kernels") ||
		     check(hip.allocate(&hip.buffer, job->bytes), "allocate the buffer") ||
		     check(hip.fill(hip.buffer, 0, job->bytes), "clear the buffer") ||
		     check(hip.wait(), "clear the buffer");

	GT_EACH(kernel, job->kernels)
		failed = failed || check(hip.function(&kernel->handle, module, kernel->name),
					 "find a kernel");
	return failed;
}

static int launch(const struct gt_known_kernel *kernel)
{
	struct gt_known_arguments numbers = kernel->arguments;
	void *arguments[] = {&hip.buffer, &numbers.count, &numbers.stride, &numbers.step,
			     &numbers.loops};

	return check(hip.launch(kernel->handle, kernel->items / GT_KNOWN_GROUP, 1, 1,
				GT_KNOWN_GROUP, 1, 1, 0, NULL, arguments, NULL),
		     "launch it") ||
	       check(hip.wait(), "run it");
}

const struct gt_known_api gt_known_hip = {
	.name = "HIP",
	.backends = (const char *const[]){"amd", NULL},
	.open = open_device,
	.load = load,
	.launch = launch,
};
