/*
 * What we call in Oclgrind, and in the LLVM that it has loaded. Oclgrind's methods are reached by
 * their mangled names, with the object first, so that the build needs neither it nor C++.
 */
#ifndef GT_BACKENDS_SIM_COLLECTOR_OCLGRIND_H
#define GT_BACKENDS_SIM_COLLECTOR_OCLGRIND_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum gt_oclgrind_space {
	GT_SPACE_PRIVATE,
	GT_SPACE_GLOBAL,
	GT_SPACE_CONSTANT,
	GT_SPACE_LOCAL
};

struct gt_size3 {
	size_t x, y, z;
};

struct gt_typed_value {
	unsigned size, count;
	unsigned char *data;
};

extern struct gt_oclgrind {
	void (*register_plugin)(void *context, void *plugin);
	void (*unregister_plugin)(void *context, void *plugin);
	const void *(*kernel)(const void *invocation);
	struct gt_size3 (*global_size)(const void *invocation);
	struct gt_size3 (*local_size)(const void *invocation);
	struct gt_size3 (*group_counts)(const void *invocation);
	const char *const *(*kernel_name)(const void *kernel);
	const void *(*function)(const void *kernel);
	size_t (*local_bytes)(const void *kernel);
	struct gt_size3 (*group_id)(const void *group);
	struct gt_size3 (*group_size)(const void *group);
	struct gt_size3 (*local_id)(const void *item);
	const void *(*instruction)(const void *item);
	unsigned (*address_space)(const void *memory);
	bool has_llvm; /* else instructions cannot be told apart */
} gt_oclgrind;

/* `driver` is the path of Oclgrind's library, which is loaded. Gives a symbol it lacks, or NULL. */
const char *gt_oclgrind_bind(const char *driver);

struct gt_instruction_cost {
	bool is_free;   /* a GPU has no instruction for it */
	uint32_t flops; /* for a lane */
};

struct gt_instruction_cost gt_instruction_cost(const void *instruction,
					       const struct gt_typed_value *result);
/* Whether a load or store is of one element of a vector, or of a whole one. */
bool gt_instruction_accesses_vector(const void *instruction);
/* A hash of its program, as the OpenCL collector has it for one from source; or 0. */
uint64_t gt_kernel_code(const void *kernel);
/* Whether the kernel, or a function that it calls, may use an atomic on global memory. */
bool gt_kernel_has_atomics(const void *kernel);

#endif
