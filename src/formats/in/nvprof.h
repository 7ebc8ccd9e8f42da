/* What nvprof's tables have in common. */
#ifndef GT_FORMATS_IN_NVPROF_H
#define GT_FORMATS_IN_NVPROF_H

#include <string.h>

#include "formats/in/sink.h"

/* The number in "GeForce GTX 1080 Ti (0)". The device of that number gets the name. */
int64_t gt_nvprof_device(struct gt_sink *sink, const char *text);
/* Reads "12.5%", "3.1GB/s" or "Low (1)". `measure` gets the unit, if the text has one. */
bool gt_nvprof_value(struct gt_sink *sink, const char *text, struct gt_measure *measure,
		     gt_number *value);
/* Takes any unit that a row under the header gives a column. Two may not differ. */
int gt_nvprof_unit(struct gt_sink *sink, size_t column, struct gt_measure *measure);

/* A row of units has nothing for a name, or a dash. */
static inline bool gt_nvprof_is_blank(const char *cell)
{
	return !cell[strspn(cell, "-")];
}

/* Copies are listed among the kernels, as "[CUDA memcpy HtoD]". */
static inline bool gt_nvprof_is_kernel(const char *name)
{
	return !gt_nvprof_is_blank(name) && *name != '[';
}

#endif
