/* The counter definitions of a ROCm install, which know chips that are newer than our tables. */
#ifndef GT_BACKENDS_AMD_HOST_DEFINITIONS_H
#define GT_BACKENDS_AMD_HOST_DEFINITIONS_H

#include "backends/machine.h"
#include "metrics/catalog.h"

/* Fails only when neither our tables nor the install has counters for the chip. */
int gt_amd_extend_catalog(struct gt_catalog *catalog, const struct gt_machine *machine);

#endif
