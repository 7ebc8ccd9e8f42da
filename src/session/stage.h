/*
 * A stage is a feature that takes part in every session, such as sampling or trust checks. Each is
 * one file of stages/, NAME.c, which defines gt_stage_NAME. Every function is optional.
 */
#ifndef GT_SESSION_STAGE_H
#define GT_SESSION_STAGE_H

#include "session/internal.h"

enum gt_moment {
	/* The targets have their catalogs and no plans yet. A failure refuses the request. */
	GT_BEFORE_PLANNING,
	/* The folder, the run file and `setup` exist. A failure keeps the program from starting. */
	GT_BEFORE_PROGRAM,
	/* About every 20 ms while the program runs. Like the later ones, it cannot fail. */
	GT_WHILE_RUNNING,
	/* --timeout or --stall has set the run's ending, and the program is still as it was. */
	GT_AT_DEADLINE,
	/* The spools are drained, and the run file still takes launches. */
	GT_AFTER_PROGRAM,
	/* The run file is committed and can be read. Changes to the run model are still saved. */
	GT_AFTER_RECORDING,
	/* The run is in the ledger, if there is one. */
	GT_AFTER_KEEPING,
	/* Always, whatever came before: release the state. */
	GT_AT_CLOSE,
	GT_MOMENT_COUNT
};

struct gt_stage {
	int order; /* 0 to 99; at each moment the lowest goes first */
	/* `*state` is the stage's own for this session, and starts as NULL. */
	int (*at[GT_MOMENT_COUNT])(struct gt_session *session, void **state);
	/* Adds to a launch what only this stage can read from its record. */
	void (*complete)(struct gt_session *session, void **state, struct gt_spool *spool,
			 const struct gt_record_launch *record, struct gt_launch *launch);
	/* Sees each launch before it is stored, and may change it. False keeps it out of the file.
	 */
	bool (*launch)(struct gt_session *session, void **state, struct gt_launch *launch);
	/* Takes a record of a type that the session does not know. False if it is not this one's.
	 */
	bool (*record)(struct gt_session *session, void **state, struct gt_spool *spool,
		       const struct gt_record *record);
};

int gt_stages_run(struct gt_session *session, enum gt_moment moment);
void gt_stages_complete(struct gt_session *session, struct gt_spool *spool,
			const struct gt_record_launch *record, struct gt_launch *launch);
bool gt_stages_launch(struct gt_session *session, struct gt_launch *launch);
bool gt_stages_record(struct gt_session *session, struct gt_spool *spool,
		      const struct gt_record *record);

#endif
