/* Puts together a launch that came in pieces, one from each run of the program. For this room. */
#ifndef GT_RUN_PASSES_H
#define GT_RUN_PASSES_H

#include "run/writer.h"

/*
 * Launches match when they are the n-th of as many, for one kernel, shape and rank. Those that do
 * not are flagged GT_LAUNCH_REPEAT. In `foreign` files, a shape may be given as its products, and
 * rows of one process with the same sequence number are pieces too.
 */
int gt_join_passes(struct gt_writer *writer, bool foreign);

#endif
