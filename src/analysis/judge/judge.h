/*
 * The judge works out from the facts in a run file which values not to believe. It runs on reading,
 * so a value has the same state whether its run was live, recovered, merged or imported.
 */
#ifndef GT_ANALYSIS_JUDGE_JUDGE_H
#define GT_ANALYSIS_JUDGE_JUDGE_H

#include "run/runfile.h"

/* Set in a run of known kernels, whose values are held against their answers instead. */
#define GT_SETTING_TRIAL "trial"

/* Adds caveats and notices to the model, once. Fails only if the file cannot be read. */
int gt_judge_run(struct gt_runfile *file);

#endif
