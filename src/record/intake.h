/* From the spools in a folder to a recorder, for a session and for its recovery alike. */
#ifndef GT_RECORD_INTAKE_H
#define GT_RECORD_INTAKE_H

#include "backends/backend.h"
#include "record/callers.h"
#include "record/spool_reader.h"
#include "run/recorder.h"
#include "run/runfile.h"

struct gt_spool_label {
	char *name;
	uint32_t parent;
	int64_t range; /* its position in the run, once a launch was made in it */
};

/* One collector in one process. The arrays turn its numbers into positions in the run. */
struct gt_spool {
	char *path;
	pid_t pid;
	struct gt_spool_reader reader;
	const struct gt_backend *backend; /* NULL until it has attached */
	size_t process;
	struct gt_strings names;
	GT_ARRAY(size_t) sources, kernels, counters;
	GT_ARRAY(struct gt_spool_label) labels;
	struct gt_spool_callers callers;
	int64_t launch_count, rejected;
	uint64_t stored_until; /* the offset up to which a killed session had stored it */
	uint64_t progress_seen;
	int64_t progress_seen_at;
};

enum gt_loss {
	GT_LOST_LAUNCHES,
	GT_FULL_SPOOLS,
	GT_DAMAGED_RECORDS,
	GT_LOSS_COUNT
};

struct gt_intake {
	struct gt_recorder *recorder;
	struct gt_runfile *expected;
	/* These are optional. They see each launch, and the thread of each call. */
	void (*see_launch)(void *context, const struct gt_launch *launch);
	void (*see_other_work)(void *context, size_t source,
			       const struct gt_record_other_work *work);
	void (*see_call)(void *context, pid_t pid, pid_t thread);
	void *context;

	int64_t attempt; /* which run of the program, from 0 */
	int64_t launch_count, last_record_ns, losses[GT_LOSS_COUNT];
	uint64_t most_matching;     /* launches of one process, before --skip and --count */
	struct gt_strings attached; /* the back ends whose collectors were loaded */
	GT_ARRAY(struct gt_spool *) spools;
	/* The rest is its own. */
	bool has_news;             /* since the last checkpoint */
	struct gt_strings retired; /* paths of drained spools, removed at the next checkpoint */
	struct gt_map *spool_names, *process_positions;
	struct gt_code_files *code_files;
	GT_ARRAY(struct gt_reading) readings;
};

/* It goes on from the recorder's last checkpoint. Close it also after a failure. */
int gt_intake_open(struct gt_intake *intake, struct gt_recorder *recorder);
/* Takes in new records for a short while, and says whether more are waiting. */
bool gt_intake_drain(struct gt_intake *intake);
/* Takes in all that is left, once no writer is alive, and removes the spools. */
void gt_intake_finish(struct gt_intake *intake);
/* Commits the run with how far each spool is read, so that a recovery can go on from there. */
void gt_intake_checkpoint(struct gt_intake *intake);
/* The kernel that a collector has watched for this long, or NULL. */
const struct gt_kernel *gt_intake_stalled(const struct gt_intake *intake, int64_t stall_ns);
/* A running kernel whose collector knows how far it has come, or NULL. */
const struct gt_kernel *gt_intake_running(const struct gt_intake *intake, int *percent);
void gt_intake_close(struct gt_intake *intake);

/* records.c. False for a record that makes no sense. */
bool gt_intake_take(struct gt_intake *intake, struct gt_spool *spool,
		    const struct gt_record *record);
void gt_spool_free(struct gt_spool *spool);

#endif
