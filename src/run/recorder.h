/*
 * The recorder makes every run: live, recovered, imported, merged or watched. Its user adds to
 * `run`, and gives `writer` the launches, samples and spans. Finishing is then the same for all.
 */
#ifndef GT_RUN_RECORDER_H
#define GT_RUN_RECORDER_H

#include "run/ledger/internal.h"
#include "run/runfile.h"
#include "run/writer.h"

/* In a recorder's folder: names the ledger that has entered the run, and may recover it. */
#define GT_LEDGER_NOTE "ledger"

enum gt_entry_time {
	GT_NEVER_ENTERED,
	GT_ENTERED_AT_START, /* so that a later command can recover it */
	GT_ENTERED_AT_END,   /* unless it failed */
};

struct gt_recording {
	enum gt_entry_time ledger;
	const char *scratch; /* where its folder should be, instead of $TMPDIR; or NULL */
	bool bulk;           /* see gt_writer_create() */
	bool merged;         /* the launches come from finished runs */
};

struct gt_recorder {
	struct gt_run run;
	struct gt_writer writer;
	char *folder;             /* private, and removed on closing */
	struct gt_ledger *ledger; /* NULL unless the run is entered there */
	bool leaves_folder;       /* to processes that run on, and whoever sees them end */
	bool foreign, has_pieces; /* for an importer to set; see gt_join_passes() */
	/* The rest is its own. */
	struct gt_recording how;
	char *path;
	int lock; /* on the folder of a run that is resumed */
};

/* The model can be filled from here on. Close it in any case. */
void gt_recorder_init(struct gt_recorder *recorder);
/* Makes the folder and the file. A ledger that cannot be written costs only a notice. */
int gt_recorder_start(struct gt_recorder *recorder, const struct gt_recording *how);
/* Enters a run that was started outside the ledger. */
void gt_recorder_enter(struct gt_recorder *recorder);
/*
 * Goes on with the run that a killed recorder left in `folder`. It takes the lock, and the ledger
 * if there is one.
 * It fails if nothing can be added, as to a finished file or one of an earlier format, which can
 * still be finished.
 */
int gt_recorder_resume(struct gt_recorder *recorder, struct gt_ledger *ledger, int64_t id,
		       const char *folder, int lock);
/*
 * Completes the file, has it judged, and moves it into the ledger. The caller closes the result,
 * which outlives the recorder. After a failure of the writer it holds all up to the last
 * checkpoint.
 */
struct gt_runfile *gt_recorder_finish(struct gt_recorder *recorder, gt_run_judge *judge);
/* The same for a run that is of no use unless it is whole. */
struct gt_runfile *gt_recorder_finish_whole(struct gt_recorder *recorder, gt_run_judge *judge);
void gt_recorder_close(struct gt_recorder *recorder);

#endif
