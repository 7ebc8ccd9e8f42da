/*
 * Works out what a known kernel does from its pattern and arguments, and gives that to the stand-in
 * ROCm. With the fault "half-reads", the memory counters miss half of what is read.
 */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "standin.h"

#define L2_BYTES (4 << 20)
#define L1_BYTES (16 << 10)
#define BYTES_PER_NS 900
#define FMAS_PER_NS 30000

struct function {
	char name[64], pattern[16];
};

static int device;

int hiprtcCreateProgram(char **program, const char *source, const char *name, int header_count,
			const char **headers, const char **header_names)
{
	*program = strdup(source);
	return 0;
}

int hiprtcCompileProgram(char *program, int option_count, const char **options)
{
	return 0;
}

int hiprtcGetCodeSize(const char *program, size_t *size)
{
	*size = strlen(program) + 1;
	return 0;
}

int hiprtcGetCode(const char *program, char *code)
{
	memcpy(code, program, strlen(program) + 1);
	return 0;
}

const char *hipGetErrorString(int error)
{
	return "the stand-in has no such thing";
}

int hipDeviceGetByPCIBusId(int *found, const char *address)
{
	for (*found = 0; *found < standin_gpu_count(); ++*found)
		if (strcmp(standin_gpu_address(*found), address) == 0)
			return 0;
	return 1;
}

int hipSetDevice(int chosen)
{
	device = chosen;
	return chosen >= standin_gpu_count();
}

int hipModuleLoadData(const char **module, const char *code)
{
	*module = code;
	return 0;
}

int hipModuleGetFunction(struct function **function, const char *module, const char *name)
{
	struct function found;

	for (const char *at = module; (at = strstr(at, "\nPATTERN_")); at++) {
		if (sscanf(at, "\nPATTERN_%15[^(](%63[^)]", found.pattern, found.name) != 2 ||
		    strcmp(found.name, name) != 0)
			continue;
		*function = malloc(sizeof(found));
		return *function ? (**function = found, 0) : 1;
	}
	return 1;
}

int hipMalloc(void **address, size_t bytes)
{
	return 0;
}

int hipMemset(void *address, int value, size_t bytes)
{
	return 0;
}

int hipDeviceSynchronize(void)
{
	standin_synchronize();
	return 0;
}

static struct standin_work work_of(const char *pattern, double items, unsigned *const *arguments)
{
	double count = *arguments[1], stride = *arguments[2], steps = items * *arguments[4];
	double width = strcmp(pattern, "read") == 0 ? 4 : 16, footprint = count * width;
	double wave = strncmp(standin_gpu_chip(device), "gfx9", 4) == 0 ? 64 : 32;
	double bytes = steps * (width * stride < 128 ? width * stride : 128);
	const char *faults = getenv("STANDIN_FAULTS");
	struct standin_work work = {.instructions = items / wave};

	if (strcmp(pattern, "write") == 0) {
		work.bytes_written = bytes;
	} else if (strcmp(pattern, "read") == 0 || strcmp(pattern, "stream") == 0) {
		work.bytes_read = footprint < L2_BYTES ? footprint : bytes;
		work.multiply_adds = steps * width / 8; /* as many operations as its additions */
		work.l2_hits = footprint > L1_BYTES ? (bytes - work.bytes_read) / 128 : 0;
	} else if (strcmp(pattern, "chain") == 0 || strncmp(pattern, "fma", 3) == 0) {
		work.multiply_adds = 128 * steps;
		work.instructions = 131 * steps / wave;
	}
	work.nanoseconds = 2000 + (work.bytes_read + work.bytes_written) / BYTES_PER_NS +
			   work.l2_hits * 128 / (4 * BYTES_PER_NS) +
			   work.multiply_adds / FMAS_PER_NS;
	if (faults && strstr(faults, "half-reads"))
		work.bytes_read /= 2;
	return work;
}

int hipModuleLaunchKernel(const struct function *function, unsigned grid_x, unsigned grid_y,
			  unsigned grid_z, unsigned block_x, unsigned block_y, unsigned block_z,
			  unsigned shared_bytes, void *stream, unsigned *const *arguments,
			  void **extra)
{
	standin_launch(device, &(struct standin_kernel){.name = function->name,
							.work_items = {grid_x * block_x, 1, 1},
							.group_size = {block_x, 1, 1},
							.work = work_of(function->pattern,
									(double)grid_x * block_x,
									arguments)});
	return 0;
}
