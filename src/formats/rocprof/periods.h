/* The parts of a run that rocprofv3 collects: its periods, less what the program paused. */
#ifndef GT_FORMATS_ROCPROF_PERIODS_H
#define GT_FORMATS_ROCPROF_PERIODS_H

#include "run/timeline.h"

/* The marks that stand for the program's calls. */
#define GT_PAUSE_MARK "roctxProfilerPause"
#define GT_RESUME_MARK "roctxProfilerResume"

struct gt_period {
	int64_t delay_ns, duration_ns;
	int64_t repeats; /* 0 for no end */
};

/* A process is paused or resumed. */
struct gt_turn {
	int64_t pid, ns;
	bool on;
};

/* Zeroed memory is the whole run. */
struct gt_periods {
	GT_ARRAY(struct gt_period) list; /* one after the other, from `start_ns` */
	int64_t start_ns;
	bool starts_paused;
	bool nests;                     /* only the outermost pair of calls counts */
	GT_ARRAY(struct gt_turn) turns; /* by process and time */
};

/* Reads "DELAY:DURATION:REPEATS,...", with the times in steps of `unit_ns`. */
int gt_periods_parse(struct gt_periods *periods, const char *text, double unit_ns);
/* Fills `turns` from the run's marks. */
int gt_periods_find_pauses(struct gt_periods *periods, struct gt_runfile *file);
bool gt_is_pause_or_resume(const struct gt_span *span);
/* `periods` may be NULL. */
bool gt_periods_hold(const struct gt_periods *periods, int64_t pid, int64_t ns);
void gt_periods_free(struct gt_periods *periods);

#endif
