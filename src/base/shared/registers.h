/* A kernel's registers by kind, on a chip that has several kinds. */
#ifndef GT_BASE_SHARED_REGISTERS_H
#define GT_BASE_SHARED_REGISTERS_H

#include <stdint.h>

/* All are 0 where they are not known. */
struct gt_register_kinds {
	uint16_t vector, accumulator, scalar;
};

#endif
