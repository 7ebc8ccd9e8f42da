/* The host half of the NVIDIA back end. Shared by its files. */
#ifndef GT_BACKENDS_NVIDIA_HOST_HOST_H
#define GT_BACKENDS_NVIDIA_HOST_HOST_H

#include "base/shared/clock.h"
#include "metrics/plan/plan.h"

/* The fact that holds the CUPTI that the probe found to fit the driver. */
#define GT_FACT_CUPTI "cupti"
/* The result of cuInit(), if the driver's library was there. */
#define GT_FACT_CUDA_INIT "cuda-init"
#define GT_NVIDIA_HELPER_LIMIT_NS (60 * GT_NS_PER_S)

/* Adds every CUPTI that can be found, best first. It loads none. */
void gt_nvidia_find_cupti(struct gt_strings *paths, const struct gt_machine *machine);
/* The one to ask about metrics, which the caller frees, or NULL. */
char *gt_nvidia_choose_cupti(const struct gt_machine *machine);
/* In the helper: loads it for its host API. */
int gt_nvidia_load_for_host(const char *path);

void gt_nvidia_probe(struct gt_machine *machine);
void gt_nvidia_examine(struct gt_machine *machine);
int gt_nvidia_extend_catalog(struct gt_catalog *catalog, const struct gt_machine *machine);
int gt_nvidia_plan(struct gt_plan *plan, struct gt_catalog *catalog,
		   const struct gt_machine *machine, enum gt_passes how);

#endif
