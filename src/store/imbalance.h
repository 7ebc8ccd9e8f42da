/* How evenly a run's kernel time is spread over its ranks. */
#ifndef GT_STORE_IMBALANCE_H
#define GT_STORE_IMBALANCE_H

#include "store/runfile.h"

#define GT_NOTICE_IMBALANCE "rank-imbalance"

/* Adds a notice to a run that has several ranks. Its model must have been saved. */
int gt_note_imbalance(struct gt_runfile_writer *writer, struct gt_run *run);

#endif
