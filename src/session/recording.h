/* A run that is recorded with no program, and is recovered like a session's if we are killed. */
#ifndef GT_SESSION_RECORDING_H
#define GT_SESSION_RECORDING_H

#include "store/ledger.h"
#include "store/runfile.h"

struct gt_recording {
	struct gt_ledger *ledger;
	struct gt_runfile_writer *writer;
	char *folder, *file;
	int lock;
};

/* Enters the run in the ledger, and makes its file. After a failure there is nothing to end. */
int gt_recording_begin(struct gt_recording *recording, struct gt_run *run);
/* Moves the file into the ledger, as far as it could be written, and releases all. */
int gt_recording_end(struct gt_recording *recording, struct gt_run *run, int64_t launches);

#endif
