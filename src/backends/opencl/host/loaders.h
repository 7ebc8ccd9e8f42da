#ifndef GT_BACKENDS_OPENCL_HOST_LOADERS_H
#define GT_BACKENDS_OPENCL_HOST_LOADERS_H

#include "backends/backend.h"

/* Names the collector as a driver, which is how a loader that has no layers comes to load it. */
int gt_opencl_pose_as_driver(struct gt_setup *setup, const char *collector);

#endif
