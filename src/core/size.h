/* Sizes in three dimensions. */
#ifndef GT_CORE_SIZE_H
#define GT_CORE_SIZE_H

#include <stdint.h>

/* 0 for a size that is not known. */
static inline uint64_t gt_volume(const uint64_t size[3])
{
	return size[0] * size[1] * size[2];
}

#endif
