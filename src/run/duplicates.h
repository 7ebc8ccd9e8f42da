/* A launch that two collectors saw, since one API runs on the other, is kept once. */
#ifndef GT_RUN_DUPLICATES_H
#define GT_RUN_DUPLICATES_H

#include "run/writer.h"

/*
 * Duplicates have the same process, GPU, name and work items, and the lower API's starts while the
 * upper's runs. The lower one stays, with its readings, and takes over what only the upper knows.
 */
int gt_remove_duplicates(struct gt_writer *writer);

#endif
