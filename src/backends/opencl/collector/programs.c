/* The code of each program: a hash of what it was made from, and of the options it was built with.
 */
#include <pthread.h>
#include <stdlib.h>

#include "backends/opencl/collector/layer.h"
#include "base/shared/clock.h"
#include "base/shared/hash_bytes.h"
#include "guest/hash.h"
#include "guest/trace.h"

typedef void on_built(cl_program program, void *data);

/* An entry stays after its program, until the address is used again. */
struct program {
	uint64_t binary; /* to ask the driver for it could make it compile */
	uint64_t code;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct gt_hash *programs;

static struct program find(cl_program handle)
{
	pthread_mutex_lock(&lock);

	const struct program *entry = gt_hash_find(programs, &handle, sizeof(handle));
	struct program found = entry ? *entry : (struct program){0};

	pthread_mutex_unlock(&lock);
	return found;
}

static void keep(cl_program handle, struct program program)
{
	pthread_mutex_lock(&lock);

	struct program *entry = gt_hash_find(programs, &handle, sizeof(handle));

	if (entry || (entry = gt_hash_add(&programs, &handle, sizeof(handle), sizeof(*entry))))
		*entry = program;
	pthread_mutex_unlock(&lock);
}

uint64_t gt_kernel_code(cl_kernel kernel)
{
	cl_program program;

	return GT_BELOW(clGetKernelInfo, kernel, CL_KERNEL_PROGRAM, sizeof(program), &program, NULL)
		       ? 0
		       : find(program).code;
}

/* 0 when the program has none. */
static uint64_t hash_of(cl_program program, cl_program_info query)
{
	size_t size = 0;
	char *bytes = !GT_BELOW(clGetProgramInfo, program, query, 0, NULL, &size) && size > 1
			      ? malloc(size)
			      : NULL;
	uint64_t hash = 0;

	if (bytes && !GT_BELOW(clGetProgramInfo, program, query, size, bytes, NULL))
		hash = gt_hash_bytes(0, bytes, size - (query == CL_PROGRAM_SOURCE));
	free(bytes);
	return hash;
}

/* Before the build, whose callback may already launch. Gives what to put back if it is refused. */
static struct program begin_build(cl_program handle, const char *options)
{
	if (!handle || !gt_collect_is_attached())
		return (struct program){0};

	struct program before = find(handle);
	uint64_t origin = hash_of(handle, CL_PROGRAM_SOURCE);

	if (!origin)
		origin = hash_of(handle, CL_PROGRAM_IL);
	keep(handle, (struct program){before.binary,
				      gt_hash_text(origin ? origin : before.binary, options)});
	return before;
}

static cl_int end_build(cl_program handle, struct program before, cl_int error)
{
	if (error && handle && gt_collect_is_attached())
		keep(handle, before);
	return error;
}

static cl_int build(cl_program program, cl_uint count, const cl_device_id *devices,
		    const char *options, on_built *then, void *data)
{
	int64_t start_ns = gt_real_now_ns();
	struct program before = begin_build(program, options);
	cl_int error = GT_BELOW(clBuildProgram, program, count, devices, options, then, data);

	gt_trace_call(GT_SPAN_CALL, "clBuildProgram", start_ns, 0);
	return end_build(program, before, error);
}

static cl_int compile(cl_program program, cl_uint count, const cl_device_id *devices,
		      const char *options, cl_uint header_count, const cl_program *headers,
		      const char **names, on_built *then, void *data)
{
	int64_t start_ns = gt_real_now_ns();
	struct program before = begin_build(program, options);
	cl_int error = GT_BELOW(clCompileProgram, program, count, devices, options, header_count,
				headers, names, then, data);

	gt_trace_call(GT_SPAN_CALL, "clCompileProgram", start_ns, 0);
	if (!error && gt_collect_is_attached()) {
		struct program compiled = find(program);

		for (cl_uint i = 0; i < header_count; i++)
			compiled.code = gt_hash_number(compiled.code,
						       hash_of(headers[i], CL_PROGRAM_SOURCE));
		keep(program, compiled);
	}
	return end_build(program, before, error);
}

static cl_program link_parts(cl_context context, cl_uint count, const cl_device_id *devices,
			     const char *options, cl_uint part_count, const cl_program *parts,
			     on_built *then, void *data, cl_int *error)
{
	int64_t start_ns = gt_real_now_ns();
	cl_program made = GT_BELOW(clLinkProgram, context, count, devices, options, part_count,
				   parts, then, data, error);
	uint64_t code = gt_hash_text(0, options);

	gt_trace_call(GT_SPAN_CALL, "clLinkProgram", start_ns, 0);
	if (!made || !gt_collect_is_attached())
		return made;
	for (cl_uint i = 0; i < part_count; i++)
		code = gt_hash_number(code, find(parts[i]).code);
	keep(made, (struct program){code, code});
	return made;
}

static cl_program load(cl_context context, cl_uint count, const cl_device_id *devices,
		       const size_t *lengths, const unsigned char **binaries, cl_int *states,
		       cl_int *error)
{
	int64_t start_ns = gt_real_now_ns();
	cl_program made = GT_BELOW(clCreateProgramWithBinary, context, count, devices, lengths,
				   binaries, states, error);
	uint64_t code = 0;

	gt_trace_call(GT_SPAN_CALL, "clCreateProgramWithBinary", start_ns, 0);
	if (!made || !gt_collect_is_attached())
		return made;
	for (cl_uint i = 0; i < count; i++)
		code = gt_hash_bytes(code, binaries[i], binaries[i] ? lengths[i] : 0);
	keep(made, (struct program){code, code});
	return made;
}

void gt_programs_hook(struct _cl_icd_dispatch *table)
{
	table->clBuildProgram = build;
	table->clCompileProgram = compile;
	table->clLinkProgram = link_parts;
	table->clCreateProgramWithBinary = load;
}
