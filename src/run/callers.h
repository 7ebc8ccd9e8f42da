/* Where launches came from. Callers form a tree of frames, and a launch names the innermost. */
#ifndef GT_RUN_CALLERS_H
#define GT_RUN_CALLERS_H

#include <stdint.h>

#define GT_DEEPEST_CALLER 256

/* What is unknown is NULL or GT_UNKNOWN. Callers go by numbers from 1, and 0 is none. */
struct gt_caller {
	uint32_t parent, depth;
	const char *function, *file; /* a frame with no line has the file of its code */
	int64_t line;
	/* PyTorch's. `model` is the class of the outermost module, whose own `module` is "". */
	const char *op, *model, *module, *phase;
};

#endif
