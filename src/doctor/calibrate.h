/* Calibration of one source: known kernels through a real session, and a verdict on each value. */
#ifndef GT_DOCTOR_CALIBRATE_H
#define GT_DOCTOR_CALIBRATE_H

#include "doctor/suite.h"
#include "doctor/trial.h"
#include "run/ledger/ledger.h"

enum gt_verdict {
	GT_PASS,
	GT_FAIL,
	GT_BLIND, /* this test cannot judge the counter */
	GT_CANNOT,
	GT_VERDICT_COUNT
};

extern const char *const gt_verdict_names[GT_VERDICT_COUNT];

/* One metric on one kernel. Numbers are in the metric's unit, and NAN where there is none. */
struct gt_check {
	const char *metric;
	struct gt_known *kernel;    /* NULL when no kernel can judge the metric */
	const struct gt_yaml *data; /* its answer, in units of which the metric's is `scale` */
	gt_number scale, expected, least, most, got;
	gt_number counted_ns, slowest_ns; /* the sum over `timed` launches, and the most of any */
	int64_t timed;
	enum gt_verdict verdict;
	char *unit, *why;
	bool lost; /* the device can count it, and this run did not */
};

struct gt_calibrator {
	struct gt_device device;
	struct gt_source source;
	struct gt_suite suite;
	struct gt_strings metrics;
	bool wants_peaks;
	struct gt_trial trial;

	GT_ARRAY(struct gt_check) checks;
	struct gt_calibration findings; /* by metric, counter and peak */
	char *fingerprint;
	char *failure; /* why the kernels did not all run, or NULL */
	int64_t entry; /* in the ledger, or GT_UNKNOWN */
};

/* Starts the kernels that judge the request's metrics. Release it also after a failure. */
int gt_calibrator_start(struct gt_calibrator *calibrator, const struct gt_device *device,
			const struct gt_source *source, const struct gt_request *request);
/* Waits for them, and judges. */
int gt_calibrator_finish(struct gt_calibrator *calibrator);
/* Sets `entry`. */
int gt_calibrator_record(struct gt_calibrator *calibrator, struct gt_ledger *ledger);
/* Whether a check failed, or the kernels or counters could not be had. */
bool gt_calibrator_is_negative(const struct gt_calibrator *calibrator);
/* "17 metrics pass, 2 fail". The caller frees it. */
char *gt_calibrator_outcome(const struct gt_calibrator *calibrator);
void gt_calibrator_free(struct gt_calibrator *calibrator);

/* judge.c: fills the checks and findings from the run of the kernels. */
int gt_calibrator_judge(struct gt_calibrator *calibrator, struct gt_runfile *file);

#endif
