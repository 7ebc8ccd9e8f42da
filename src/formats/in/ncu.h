/* What the forms of Nsight Compute's output have in common. */
#ifndef GT_FORMATS_IN_NCU_H
#define GT_FORMATS_IN_NCU_H

#include "formats/in/summary.h"

/* What a metric says about its launch or device, besides being a metric. */
enum gt_ncu_role {
	GT_NCU_PLAIN,
	GT_NCU_DURATION,
	GT_NCU_REGISTERS,
	GT_NCU_SHARED,
	GT_NCU_GRID,
	GT_NCU_BLOCK,
	GT_NCU_PROPERTY,
	GT_NCU_DEVICE_NAME,
	GT_NCU_IGNORED,
};

struct gt_ncu_metric {
	enum gt_ncu_role role;
	struct gt_measure measure;
	struct gt_quantity *quantity; /* NULL for an attribute of the device */
	const char *property;
};

/* The metric of this name and unit, which lasts as long as the sink. NULL on a failure. */
const struct gt_ncu_metric *gt_ncu_metric(struct gt_sink *sink, const char *name, const char *unit);
/* The same from a label that may end in its unit, as "Duration [us]" does. */
const struct gt_ncu_metric *gt_ncu_labelled_metric(struct gt_sink *sink, const char *label,
						   const char *unit);
/* Gives the open launch its value. Text is no value, and is passed over. */
void gt_ncu_value(struct gt_sink *sink, const struct gt_ncu_metric *metric, const char *text);
/* The same for a summary, from the texts of its minimum, maximum and mean. */
void gt_ncu_aggregate(struct gt_sink *sink, struct gt_aggregates *aggregates,
		      const struct gt_ncu_metric *metric, const char *const texts[3]);
/* From the sizes as Nsight Compute prints them, the grid in blocks. */
void gt_ncu_shape(struct gt_imported_launch *imported, const char *grid, const char *block);
/* Names the open launch's chip by its compute capability. */
void gt_ncu_capability(struct gt_sink *sink, const char *capability);
/* The same for any of NVIDIA's devices. */
void gt_nvidia_capability(const struct gt_sink *sink, struct gt_device *device,
			  const char *capability);
/* Takes note of what the tool says between the program's lines. */
void gt_ncu_hear(struct gt_sink *sink, const char *line);

#endif
