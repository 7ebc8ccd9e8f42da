#include "backends/clocks.h"

#include <stdlib.h>
#include <unistd.h>

const char *const gt_clock_policy_names[GT_CLOCK_POLICY_COUNT] = {"auto", "stable", "leave"};

void gt_clocks_release(struct gt_clocks *clocks)
{
	if (clocks->held)
		close(clocks->descriptor);
	free(clocks->state);
	free(clocks->text);
	*clocks = (struct gt_clocks){0};
}
