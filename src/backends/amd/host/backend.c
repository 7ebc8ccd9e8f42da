#include "backends/backend.h"

static void probe(struct gt_machine *machine)
{
	(void)machine;
}

static int prepare(struct gt_setup *setup)
{
	(void)setup;
	return 0;
}

const struct gt_backend gt_backend_amd = {
	.name = "amd",
	.api = "HIP or HSA",
	.probe = probe,
	.prepare = prepare,
	.why_no_counters = "rocprofiler-sdk cannot count on this GPU; the warnings say why",
	.vendor = "amd",
	.sample_chips = (const char *const[]){NULL},
};
