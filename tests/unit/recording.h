/* A run made as the commands make theirs, outside any ledger. */
#ifndef GT_TESTS_UNIT_RECORDING_H
#define GT_TESTS_UNIT_RECORDING_H

#include "analysis/judge/judge.h"
#include "run/recorder.h"
#include "unit.h"

static inline void start_recording(struct gt_recorder *recorder)
{
	gt_recorder_init(recorder);
	assert_int_equal(gt_recorder_start(recorder, &(struct gt_recording){0}), 0);
	recorder->run.source = gt_strdup("gputally");
	recorder->run.mode = GT_MODE_EXACT;
}

static inline struct gt_runfile *finish_recording(struct gt_recorder *recorder)
{
	struct gt_runfile *file = gt_recorder_finish_whole(recorder, gt_judge_run);

	if (!file)
		fail_msg("%s", gt_error());
	gt_recorder_close(recorder);
	return file;
}

#endif
