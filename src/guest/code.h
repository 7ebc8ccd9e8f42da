/* For a collector that knows a kernel's code by a hash. */
#ifndef GT_GUEST_CODE_H
#define GT_GUEST_CODE_H

#include "guest/collect.h"

/* A hash of 0 is no code. */
static inline struct gt_collect_shape *
gt_collect_shape_of_hash(struct gt_collect_device *device, enum gt_kind kind, const char *symbol,
			 uint64_t hash, const uint64_t *work_items, const uint64_t *group_size)
{
	char code[9] = "";

	for (int digit = 0; digit < 8; digit++)
		code[digit] = "0123456789abcdef"[hash >> (28 - 4 * digit) & 15];
	return gt_collect_shape_of_code(device, kind, symbol, hash ? code : NULL, work_items,
					group_size);
}

#endif
