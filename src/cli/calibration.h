/* The verdicts of `calibrate`. */
#ifndef GT_CLI_CALIBRATION_H
#define GT_CLI_CALIBRATION_H

#include <stdio.h>

#include "doctor/calibrate.h"

void gt_put_calibration_table(FILE *out, const struct gt_calibrator *calibrators, size_t count);
void gt_put_calibration_json(FILE *out, const struct gt_calibrator *calibrators, size_t count);

#endif
