/* Sizes in three dimensions. */
#ifndef GT_CORE_SIZE_H
#define GT_CORE_SIZE_H

#include "core/units.h"

/* 0 for a size that is not known. */
static inline gt_number gt_volume(const uint64_t size[3])
{
	return (gt_number)size[0] * (gt_number)size[1] * (gt_number)size[2];
}

#endif
