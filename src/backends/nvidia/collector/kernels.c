/*
 * From a launch to its shape. The costly questions are asked once for a function, and a later
 * launch costs one look-up.
 */
#include <dlfcn.h>
#include <elf.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "backends/nvidia/collector/collector.h"
#include "base/shared/hash_bytes.h"
#include "guest/hash.h"
#include "guest/trace.h"

#define CALL(name) CUPTI_DRIVER_TRACE_CBID_##name
/* Larger modules are libraries, whose kernels have names of their own. */
#define LARGEST_HASHED ((size_t)1 << 20)
#define MOST_ARGUMENTS 64
#define LOWEST_ADDRESS (UINT64_C(1) << 40)

struct gt_cuda_function {
	CUfunction handle;
	char *symbol;
	uint64_t generation, module_hash;
	int64_t registers, shared_bytes, scratch_bytes;
	bool knows_arguments;
	uint8_t argument_sizes[MOST_ARGUMENTS]; /* 0 for one that is too large for a number */
	size_t argument_count;
};

struct launch_key {
	CUcontext context;
	const struct gt_cuda_function *function;
	uint32_t grid[3], block[3], dynamic_bytes, range;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct gt_hash *functions, *kernels;
/* The hashes of code that was compiled while the program ran: by module, and by what a record
 * tells. */
static struct gt_hash *modules, *recorded;
static uint64_t generation;

static void remember(struct gt_hash **table, uint64_t key, uint64_t value)
{
	uint64_t *place = gt_hash_find(*table, &key, sizeof(key));

	if (!place && value)
		place = gt_hash_add(table, &key, sizeof(key), sizeof(*place));
	if (place)
		*place = value;
}

static uint64_t recall(const struct gt_hash *table, uint64_t key)
{
	const uint64_t *place = gt_hash_find(table, &key, sizeof(key));

	return place ? *place : 0;
}

/* Of the instructions alone, since the rest names the files that they came from. */
static uint64_t hash_of_image(const char *image)
{
	const Elf64_Ehdr *header = (const void *)image;
	uint64_t hash = 0;

	if ((uintptr_t)image % _Alignof(Elf64_Shdr) || strncmp(image, ELFMAG, SELFMAG) != 0 ||
	    header->e_shoff > LARGEST_HASHED)
		return 0;

	const Elf64_Shdr *sections = (const void *)(image + header->e_shoff);

	for (const Elf64_Shdr *section = sections; section < sections + header->e_shnum; section++)
		if (section->sh_type == SHT_PROGBITS && section->sh_flags & SHF_EXECINSTR)
			hash = gt_hash_bytes(hash, image + section->sh_offset, section->sh_size);
	return hash;
}

void gt_kernels_on_call(CUpti_CallbackId id, const CUpti_CallbackData *call)
{
	/* Both forms start with the same fields. */
	const cuModuleLoadData_params *load = call->functionParams;

	if ((id != CALL(cuModuleLoadData) && id != CALL(cuModuleLoadDataEx)) ||
	    call->callbackSite != CUPTI_API_EXIT || *(const CUresult *)call->functionReturnValue)
		return;

	uint64_t hash = hash_of_image(load->image);

	pthread_mutex_lock(&lock);
	remember(&modules, (uintptr_t)*load->module, hash);
	pthread_mutex_unlock(&lock);
}

void gt_kernels_subscribe(CUpti_SubscriberHandle subscriber)
{
	gt_nv.cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API,
				  CALL(cuModuleLoadData));
	gt_nv.cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API,
				  CALL(cuModuleLoadDataEx));
	gt_nv.cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE,
				  CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING);
}

void gt_kernels_forget_handles(void)
{
	__atomic_add_fetch(&generation, 1, __ATOMIC_RELAXED);
}

/* From CUDA 12 on, the runtime launches a CUkernel in the place of a CUfunction. */
static int64_t attribute(CUfunction function, int ordinal, CUfunction_attribute which)
{
	__typeof__(cuKernelGetAttribute) *of_kernel = dlsym(gt_nv.driver, "cuKernelGetAttribute");
	int value;

	if (!gt_nv.cuFuncGetAttribute(&value, which, function) ||
	    (of_kernel && !of_kernel(&value, which, (CUkernel)function, ordinal)))
		return value;
	return GT_UNKNOWN;
}

/* What a record tells of the code. It has the registers as they are allocated. */
static uint64_t hash_of_resources(int64_t registers, uint32_t dynamic_bytes)
{
	return gt_hash_number(gt_hash_number(0, registers < 16 ? 2 : (uint64_t)(registers + 7) / 8),
			      dynamic_bytes);
}

/* The driver is asked with no lock held. An entry whose handle is stale is never freed. */
static struct gt_cuda_function *add_function(CUfunction handle, const char *symbol, int ordinal)
{
	__typeof__(cuFuncGetModule) *module_of = dlsym(gt_nv.driver, "cuFuncGetModule");
	struct gt_cuda_function asked = {
		.handle = handle, .generation = __atomic_load_n(&generation, __ATOMIC_RELAXED)};
	CUmodule module = NULL;

	/* These may load its module, whose callback must not be taken for one of our own. */
	gt_own_calls--;
	asked.registers = attribute(handle, ordinal, CU_FUNC_ATTRIBUTE_NUM_REGS);
	gt_own_calls++;
	asked.shared_bytes = attribute(handle, ordinal, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
	asked.scratch_bytes = attribute(handle, ordinal, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES);
	if (module_of && module_of(&module, handle))
		module = NULL;
	pthread_mutex_lock(&lock);
	asked.module_hash = recall(modules, (uintptr_t)module);

	struct gt_cuda_function **slot = (struct gt_cuda_function **)gt_hash_find(
		functions, (void *)&handle, sizeof(CUfunction));
	struct gt_cuda_function *function = slot ? *slot : NULL;

	if (function && function->registers == asked.registers &&
	    function->module_hash == asked.module_hash && !strcmp(function->symbol, symbol)) {
		function->generation = asked.generation;
	} else {
		if (!slot)
			slot = (struct gt_cuda_function **)gt_hash_add(
				&functions, (void *)&handle, sizeof(CUfunction), sizeof(*slot));
		function = slot ? malloc(sizeof(*function) + strlen(symbol) + 1) : NULL;
		if (function) {
			*function = asked;
			function->symbol = memcpy(function + 1, symbol, strlen(symbol) + 1);
			*slot = function;
		}
	}
	pthread_mutex_unlock(&lock);
	return function;
}

static struct gt_collect_shape *shape_of(const struct gt_gpu *gpu, const char *symbol,
					 uint64_t code, const uint32_t grid[3],
					 const uint32_t block[3])
{
	uint64_t work_items[3], group_size[3];
	char text[9];

	for (int i = 0; i < 3; i++) {
		group_size[i] = block[i];
		work_items[i] = group_size[i] * grid[i];
	}
	snprintf(text, sizeof(text), "%08x", (uint32_t)code);
	return gt_collect_shape_of_code(gpu->device, GT_KERNEL, symbol, text, work_items,
					group_size);
}

static struct gt_cuda_kernel *add_kernel(struct gt_gpu *gpu, struct gt_cuda_function *function,
					 const struct launch_key *key)
{
	uint64_t resources = hash_of_resources(function->registers, key->dynamic_bytes);
	struct gt_collect_shape *shape = shape_of(
		gpu, function->symbol, resources ^ function->module_hash, key->grid, key->block);

	if (!shape)
		return NULL;
	/* A counted launch has no activity record to tell them. */
	if (function->shared_bytes != GT_UNKNOWN)
		gt_collect_resources(shape, function->registers,
				     function->shared_bytes + key->dynamic_bytes,
				     function->scratch_bytes);
	pthread_mutex_lock(&lock);
	remember(&recorded, gt_hash_text(resources, function->symbol), function->module_hash);

	struct gt_cuda_kernel *kernel = gt_hash_find(kernels, key, sizeof(*key));

	if (!kernel && (kernel = gt_hash_add(&kernels, key, sizeof(*key), sizeof(*kernel))))
		*kernel = (struct gt_cuda_kernel){.gpu = gpu, .shape = shape, .function = function};
	pthread_mutex_unlock(&lock);
	return kernel;
}

struct gt_cuda_kernel *gt_kernel_find(CUcontext context, CUfunction handle, const char *symbol,
				      const CUlaunchConfig *config)
{
	struct launch_key key = {context,
				 NULL,
				 {config->gridDimX, config->gridDimY, config->gridDimZ},
				 {config->blockDimX, config->blockDimY, config->blockDimZ},
				 config->sharedMemBytes,
				 gt_range_budget()};

	symbol = symbol ? symbol : "";
	pthread_mutex_lock(&lock);

	struct gt_cuda_function **slot = (struct gt_cuda_function **)gt_hash_find(
		functions, (void *)&handle, sizeof(CUfunction));
	struct gt_cuda_function *function = slot ? *slot : NULL;

	if (function && (function->generation != __atomic_load_n(&generation, __ATOMIC_RELAXED) ||
			 strcmp(function->symbol, symbol) != 0))
		function = NULL;
	key.function = function;

	struct gt_cuda_kernel *kernel = function ? gt_hash_find(kernels, &key, sizeof(key)) : NULL;

	pthread_mutex_unlock(&lock);

	struct gt_gpu *gpu = kernel || !context ? NULL : gt_gpu_of_context(context);

	if (!gpu)
		return kernel;
	if (!function)
		key.function = function = add_function(handle, symbol, gpu->ordinal);
	return function ? add_kernel(gpu, function, &key) : NULL;
}

struct gt_collect_shape *gt_kernel_shape_of_record(const CUpti_ActivityKernel9 *record)
{
	const uint32_t grid[] = {(uint32_t)record->gridX, (uint32_t)record->gridY,
				 (uint32_t)record->gridZ};
	const uint32_t block[] = {(uint32_t)record->blockX, (uint32_t)record->blockY,
				  (uint32_t)record->blockZ};
	const struct gt_gpu *gpu = gt_gpu_by_ordinal(record->deviceId);
	uint64_t code = hash_of_resources(record->registersPerThread,
					  (uint32_t)record->dynamicSharedMemory);

	pthread_mutex_lock(&lock);
	if (recorded)
		code ^= recall(recorded, gt_hash_text(code, record->name));
	pthread_mutex_unlock(&lock);
	return gpu ? shape_of(gpu, record->name, code, grid, block) : NULL;
}

/* These came with driver 12.4. */
static void ask_arguments(struct gt_cuda_function *function)
{
	CUresult (*of_function)(CUfunction, size_t, size_t *, size_t *) =
		dlsym(gt_nv.driver, "cuFuncGetParamInfo");
	CUresult (*of_kernel)(CUfunction, size_t, size_t *, size_t *) =
		dlsym(gt_nv.driver, "cuKernelGetParamInfo");
	size_t count = 0, offset, size;

	while (count < MOST_ARGUMENTS &&
	       ((of_function && !of_function(function->handle, count, &offset, &size)) ||
		(of_kernel && !of_kernel(function->handle, count, &offset, &size))))
		function->argument_sizes[count++] = size <= sizeof(uint64_t) ? (uint8_t)size : 0;
	function->argument_count = count;
	__atomic_store_n(&function->knows_arguments, true, __ATOMIC_RELEASE);
}

/* Two to each doubling. Sizes that are closer do much the same work, and a step's number soon
 * stands still. */
static uint64_t magnitude_of(uint64_t value)
{
	int bits = 64 - __builtin_clzll(value | 1);

	return bits < 3 ? value : 2 * (uint64_t)bits + (value >> (bits - 2) & 1);
}

/* Addresses change with no change in the work, and structures have junk in their padding. */
uint64_t gt_kernel_arguments(const struct gt_cuda_kernel *kernel, void *const *values)
{
	struct gt_cuda_function *function = kernel->function;
	uint64_t hash = 0;

	if (!values)
		return 0;
	if (!__atomic_load_n(&function->knows_arguments, __ATOMIC_ACQUIRE))
		ask_arguments(function);
	for (size_t i = 0; i < function->argument_count; i++) {
		uint64_t value = 0;

		if (function->argument_sizes[i] > 1)
			memcpy(&value, values[i], function->argument_sizes[i]);
		hash = gt_hash_number(hash, value < LOWEST_ADDRESS ? magnitude_of(value) : 0);
	}
	return hash;
}
