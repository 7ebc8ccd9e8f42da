/* Whose launch it is: the launching thread's stack, and PyTorch's module and backward function. */
#ifndef GT_GUEST_CALLERS_H
#define GT_GUEST_CALLERS_H

#include <stdint.h>

/*
 * Call it on the launching thread, inside the API's call, and give the number to the launch's
 * record. 0 is none. For a stack that was seen before it takes no lock, and it never takes the GIL.
 */
uint32_t gt_caller_current(void);

#endif
