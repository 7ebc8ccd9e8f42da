/* The last facts of a program's run, which a session and its recovery add alike. */
#ifndef GT_RECORD_CONCLUSION_H
#define GT_RECORD_CONCLUSION_H

#include "backends/machine.h"
#include "record/intake.h"

/* Numbers the devices, and says what was not counted or was lost. */
void gt_conclude(struct gt_intake *intake, struct gt_machine *machine);

/* calibrations.c: what the ledger knows of the run's devices. */
void gt_add_calibrations(struct gt_recorder *recorder);

#endif
