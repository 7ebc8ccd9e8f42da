/* Whether the runs that are merged are the ranks of one job, and all of them. */
#ifndef GT_RUN_JOBS_H
#define GT_RUN_JOBS_H

#include "run/runfile.h"

/* Settings of a run that is one rank of a job, as far as its launcher told. */
#define GT_SETTING_JOB "job"
#define GT_SETTING_RANK "rank"
#define GT_SETTING_WORLD_SIZE "world_size"

/* Zeroed memory has seen no run. */
struct gt_job_check {
	/* Of the first run that has a rank. */
	char *file, *job, *world_size, *command;
	int64_t start_s, end_s;
	struct gt_map *ranks;
	size_t rank_count;
	char *mismatch; /* the first that was found */
};

void gt_job_check_add(struct gt_job_check *check, const struct gt_runfile *file);
/* Gives the merged run its notices, and takes from it the settings of single ranks. */
void gt_job_check_tell(const struct gt_job_check *check, struct gt_run *merged);
void gt_job_check_free(struct gt_job_check *check);
bool gt_run_mixes_jobs(const struct gt_run *run);

#endif
