/* Several runs as one: the files of a job's ranks, or repeats of one program. */
#ifndef GT_RUN_MERGE_H
#define GT_RUN_MERGE_H

#include "run/jobs.h"
#include "run/recorder.h"

/* Close it in any case. */
struct gt_merge {
	struct gt_recorder recorder;
	struct gt_job_check job;
	size_t file_count, failures;
};

int gt_merge_start(struct gt_merge *merge, size_t file_count, enum gt_entry_time ledger);
/* Copies the run in. The file can then be closed, so any number may be merged. */
int gt_merge_add(struct gt_merge *merge, struct gt_runfile *file);
struct gt_runfile *gt_merge_finish(struct gt_merge *merge, gt_run_judge *judge);
void gt_merge_close(struct gt_merge *merge);

/* For this room: from positions in one file to those in the merged run. */
struct gt_positions {
	struct gt_writer *writer;
	size_t *sources, *kernels, *counters, *ranges;
	uint32_t *callers; /* by their numbers */
	size_t first_process;
};

/* Adds what `trace` added to `part`. */
int gt_merge_timeline(const struct gt_positions *to, struct gt_runfile *part);

#endif
