#include "backends/sampler.h"

void gt_sampling_plan_free(struct gt_sampling_plan *plan)
{
	gt_plan_free(&plan->plan);
	gt_pairs_free(&plan->remarks);
	gt_strings_free(&plan->compute_only);
	free(plan->activity);
	plan->activity = NULL;
}
