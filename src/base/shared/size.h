/* Sizes in three dimensions. */
#ifndef GT_BASE_SHARED_SIZE_H
#define GT_BASE_SHARED_SIZE_H

#include <math.h>
#include <stdint.h>

/* 0 for a size that is not known. */
static inline uint64_t gt_volume(const uint64_t size[3])
{
	return size[0] * size[1] * size[2];
}

/* The same for arithmetic, where it cannot wrap. NAN for a size that is not known. */
static inline long double gt_volume_or_nan(const uint64_t size[3])
{
	return size[0] ? (long double)size[0] * (long double)size[1] * (long double)size[2] : NAN;
}

#endif
