/* Finishes the runs of gputally processes on this host that were killed, and says so. */
#ifndef GT_RECORD_RECOVERY_H
#define GT_RECORD_RECOVERY_H

void gt_recover_runs(void);

#endif
