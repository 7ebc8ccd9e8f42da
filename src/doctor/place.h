/* From stacks to words: the program, our collector, or a vendor's library. */
#ifndef GT_DOCTOR_PLACE_H
#define GT_DOCTOR_PLACE_H

#include "record/session.h"

/* The setting of a run that says where: "in a vendor library (cuInit in libcuda.so.1)". */
#define GT_SETTING_PLACE "place"

/* Sets it, if the session saw where its program crashed or hung. */
void gt_session_locate(struct gt_session *session);

#endif
