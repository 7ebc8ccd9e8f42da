/* What the CUDA driver and the HIP runtime have in common: modules of kernels, and one buffer. */
#ifndef GT_BACKENDS_KNOWN_MODULE_API_H
#define GT_BACKENDS_KNOWN_MODULE_API_H

#include "backends/known/known.h"

/* The back end binds these. */
extern struct gt_module_api {
	int (*device_at)(int *device, const char *address);
	int (*load)(void **module, const void *image);
	int (*function)(void **function, void *module, const char *name);
	int (*allocate)(void **address, size_t bytes);
	int (*fill)(void *address, int value, size_t bytes);
	int (*launch)(void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
		      unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
		      void *stream, void **arguments, void **extra);
	int (*wait)(void);
	const char *(*error_text)(int error);
} gt_module_api;

int gt_module_check(int error, const char *doing);
int gt_module_load(struct gt_known_job *job, const void *image);
int gt_module_launch(const struct gt_known_kernel *kernel);

#endif
