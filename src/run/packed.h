/* A launch's readings as one blob. schema/run.sql has the layout. For this room. */
#ifndef GT_RUN_PACKED_H
#define GT_RUN_PACKED_H

#include "run/model.h"

/* Zeroed memory is ready for use. What it holds lasts until its next use. */
struct gt_packed {
	unsigned char *bytes;
	size_t length, capacity;
	GT_ARRAY(struct gt_reading) readings;
	double *instances;
	size_t instance_capacity;
};

/* Adds to `bytes` and `length`. A launch's readings must come in order of pass. */
void gt_pack(struct gt_packed *packed, const struct gt_reading *readings, size_t count);
/* Fills `readings`. False when the blob is damaged, or has a counter that `source` lacks. */
bool gt_unpack(struct gt_packed *packed, const void *blob, size_t length, const struct gt_run *run,
	       size_t source);
void gt_packed_free(struct gt_packed *packed);

#endif
