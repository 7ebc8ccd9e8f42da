/* The OpenCL collector, a layer of the loader. Shared by its files. */
#ifndef GT_BACKENDS_OPENCL_COLLECTOR_LAYER_H
#define GT_BACKENDS_OPENCL_COLLECTOR_LAYER_H

#include <CL/cl_layer.h>

#include "collect/collect.h"

/* The layer or driver below us. It is never called while a lock of ours is held. */
extern struct _cl_icd_dispatch gt_next;

/* Each puts its functions into the layer's table. */
void gt_queues_hook(struct _cl_icd_dispatch *table);
void gt_launches_hook(struct _cl_icd_dispatch *table);
void gt_waits_hook(struct _cl_icd_dispatch *table);

/* The device and number of a queue. NULL for a queue that is not the runtime's. */
struct gt_collect_device *gt_queue_device(cl_command_queue handle, int64_t *number);

/* Records the launch when its event completes. Takes over one reference to the event. */
void gt_pending_add(cl_event event, const struct gt_collect_shape *shape, int64_t queue);
/* Records what has completed, since the runtime's callbacks may come after the program's end. */
void gt_pending_harvest(void);

#endif
