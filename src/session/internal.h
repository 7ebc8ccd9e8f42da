/* Shared by the files of this room alone. */
#ifndef GT_SESSION_INTERNAL_H
#define GT_SESSION_INTERNAL_H

#include <signal.h>
#include <sys/types.h>

#include "backends/backend.h"
#include "session/session.h"
#include "spool/reader.h"
#include "store/runfile.h"

#define GT_SESSION_FILE "run" GT_RUNFILE_SUFFIX
#define GT_MARK_ATTEMPT "attempt"

/* A chip that a back end can count on, and the plan for it. Like devices share one. */
struct gt_target {
	const struct gt_backend *backend;
	char *chip;
	struct gt_catalog *catalog; /* NULL when it could not be had */
	struct gt_plan plan;
	char *failure; /* why there is no plan, or NULL */
	bool taken;    /* a stage counts on it, so the collector gets no passes */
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
	uint64_t launch_count, rejected;
	uint64_t stored_until; /* in a recovery: the offset up to which the run file has it */
	uint64_t progress_seen;
	int64_t progress_seen_at;
};

struct gt_staged {
	const struct gt_stage *stage;
	void *state;
};

struct gt_session {
	GT_ARRAY(struct gt_staged) stages;
	struct gt_ledger *ledger; /* NULL when the run cannot be recorded there */
	const struct gt_request *request;
	struct gt_run run;
	struct gt_machine machine;
	struct gt_setup setup;
	GT_ARRAY(const struct gt_backend *) backends; /* those in use */
	GT_ARRAY(struct gt_target) targets;
	struct gt_strings device_keys; /* from -d */
	char *folder, *file;
	int folder_lock; /* held while the session or its keeper lives */
	struct gt_runfile_writer *writer;
	const char *witness; /* the file for the stack of a crash; NULL not to look for one */
	char *write_failure; /* why the run file takes no more launches */

	int64_t attempt, started_ns, last_record_ns;
	pid_t program;         /* 0 once it has ended */
	sigset_t program_mask; /* the signal mask that we were started with */
	GT_ARRAY(struct gt_spool *) spools;
	struct gt_strings retired; /* paths of drained spools, removed at the next checkpoint */
	struct gt_map *spool_names, *process_positions;
	bool recovering; /* this is not the session that ran the program */
	GT_ARRAY(struct gt_reading) readings;
	uint64_t launch_count, lost_launches, dropped_records, damaged_records;
	struct gt_strings attached;  /* the back ends whose collectors were loaded */
	struct gt_strings libraries; /* that the program was seen to use */
	bool out_of_room;            /* a collector could not make its spool */
};

/* planning.c */
int gt_session_plan(struct gt_session *session);
struct gt_target *gt_session_target(struct gt_session *session, const struct gt_backend *backend,
				    const char *chip);
/* Whether -d and --backend leave this source of the machine in. */
bool gt_session_uses(const struct gt_session *session, const struct gt_source *source);

/* orders.c. `only_pass` is GT_UNKNOWN for all. */
int gt_session_write_orders(const struct gt_session *session, int64_t only_pass);

/* session.c */
/* Commits and closes the run file, and moves it into the ledger. */
void gt_session_keep(struct gt_session *session);

/* watch.c. Runs the program once and sets the run's ending. 1 when it could not be started. */
int gt_session_watch(struct gt_session *session);

/* spools.c */
void gt_spool_free(struct gt_spool *spool);
/* Takes in new records for a short while, and says whether more are waiting. */
bool gt_spools_drain(struct gt_session *session);
/* Takes in all that is left, once no writer is alive, and removes the spools. */
void gt_spools_finish(struct gt_session *session);
/* Commits the run file with how far each spool is read, so that a recovery can go on from there. */
void gt_spools_checkpoint(struct gt_session *session);
/* The kernel that has been watched for longer than --stall, or NULL. */
const struct gt_kernel *gt_spools_stalled(const struct gt_session *session);

/* intake.c. False for a record that makes no sense. */
bool gt_session_take(struct gt_session *session, struct gt_spool *spool,
		     const struct gt_record *record);

/* notices.c */
void gt_session_look_at_libraries(struct gt_session *session);
void gt_session_explain_devices(struct gt_session *session);
/* Numbers the devices, and says what the user should know about the finished run. */
void gt_session_explain(struct gt_session *session);

#endif
