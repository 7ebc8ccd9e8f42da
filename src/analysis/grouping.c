#include "analysis/grouping.h"

#include "base/memory.h"
#include "base/shared/key.h"

const char *const gt_grouping_names[GT_BY_COUNT] = {
	"shape", "kernel", "launch", "process", "range", "phase", "op", "module", "line", "stack"};

unsigned gt_grouping_parts(enum gt_grouping by)
{
	static const unsigned parts[] = {
		[GT_BY_SHAPE] = GT_KEY_KERNEL,  [GT_BY_KERNEL] = GT_KEY_NAME,
		[GT_BY_LAUNCH] = GT_KEY_KERNEL, [GT_BY_PROCESS] = GT_KEY_PROCESS,
		[GT_BY_RANGE] = GT_KEY_RANGE,
	};

	return by < GT_COUNT(parts) ? parts[by] : GT_KEY_CALLER;
}
