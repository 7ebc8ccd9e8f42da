/*
 * A launch's readings as one blob. An import counts every launch, often with thousands of counters,
 * and a row for each reading would take most of its time. For this room alone.
 */
#ifndef GT_STORE_PACKED_H
#define GT_STORE_PACKED_H

#include "core/run.h"

/* Zeroed memory is ready for use. What it holds lasts until its next use. */
struct gt_packed {
	unsigned char *bytes;
	size_t length, capacity;
	GT_ARRAY(struct gt_reading) readings;
	double *instances;
	size_t instance_capacity;
};

/* Fills `bytes` and `length`. The readings must be in order of pass. */
void gt_pack(struct gt_packed *packed, const struct gt_launch *launch);
/* Fills `readings`. False when the blob is damaged, or has a counter that `source` lacks. */
bool gt_unpack(struct gt_packed *packed, const void *blob, size_t length, const struct gt_run *run,
	       size_t source);
void gt_packed_free(struct gt_packed *packed);

#endif
