/*
 * Sees that the report of a rank, or of a run outside the ledger, reaches its file even if we are
 * killed. The file holds a snapshot from the start, and a recovery puts the whole run there.
 */
#ifndef GT_CLI_DELIVERY_H
#define GT_CLI_DELIVERY_H

#include "cli/presentation.h"
#include "record/session.h"

/* Zeroed memory is one that was never opened. */
struct gt_delivery {
	struct gt_presentation *presentation;
	struct gt_session *session;
	int claim;       /* a lock on the file, or -1 */
	int order;       /* tells a recovery where the report goes; -1 for a run in the ledger */
	int to_finisher; /* a pipe, or -1 */
	pid_t finisher;  /* recovers the run at once if we are killed; 0 for none */
	bool made_file, has_seen_signal;
	int64_t launches_written, due_at;
};

/* Before the session is opened. The presentation is open already, and goes to a plain file. */
void gt_delivery_open(struct gt_delivery *delivery, struct gt_presentation *presentation,
		      bool is_outside_ledger);
/* Once the session has started. If another process is writing the file, it takes another name. */
void gt_delivery_start(struct gt_delivery *delivery, struct gt_session *session);
/* As gt_present(), before the session is closed. `file` is NULL if the program never ran. */
int gt_delivery_finish(struct gt_delivery *delivery, struct gt_runfile *file);

/* For gt_recover_runs(). */
void gt_deliver_recovered(const char *order, struct gt_runfile *file);
/* Copies a run that is nowhere else to a temporary place with room, and says where. */
void gt_keep_anywhere(const struct gt_runfile *file);

#endif
