/* What nvprof's tables have in common. */
#ifndef GT_IMPORT_NVPROF_H
#define GT_IMPORT_NVPROF_H

#include "import/importer.h"

/* The number in "GeForce GTX 1080 Ti (0)". The device of that number gets the name. */
int64_t gt_nvprof_device(struct gt_sink *sink, const char *text);
/* Reads "12.5%", "3.1GB/s" or "Low (1)". `measure` gets the unit, if the text has one. */
bool gt_nvprof_value(struct gt_sink *sink, const char *text, struct gt_measure *measure,
		     gt_number *value);

/* Copies are listed among the kernels, as "[CUDA memcpy HtoD]". */
static inline bool gt_nvprof_is_kernel(const char *name)
{
	return *name && *name != '[';
}

#endif
