/*
 * A session profiles one program. Its steps are open, start, run and finish, and a command may do
 * its own work between them.
 */
#ifndef GT_RECORD_SESSION_H
#define GT_RECORD_SESSION_H

#include "backends/backend.h"
#include "record/census.h"
#include "record/clocks.h"
#include "record/control.h"
#include "record/input.h"
#include "record/intake.h"
#include "record/launcher.h"
#include "record/neighbours.h"
#include "record/sampling/sampling.h"
#include "record/stacks/sampler.h"

struct gt_session {
	const struct gt_request *request;
	struct gt_targets targets;
	struct gt_recorder recorder;
	struct gt_setup setup;
	struct gt_control control;
	struct gt_intake intake;
	struct gt_program_input input;
	struct gt_launcher launcher;
	struct gt_clock_control clocks;
	struct gt_neighbours neighbours;
	struct gt_sampling sampling;
	struct gt_stack_sampler *cpu; /* NULL unless the CPU's stacks are sampled */
	sigset_t program_mask;        /* the signal mask that we were started with */
	/* Optional. It is called many times a second while the program runs. */
	void (*on_tick)(void *context);
	void *tick_context;
	int64_t started_ns;
	bool has_run;                /* the program was started */
	struct gt_strings libraries; /* that the program was seen to use */
	struct gt_strings stacks;    /* where it crashed or hung; see backtrace.h */
};

/* Checks and plans the request, which must outlive the session. Close it also after a failure. */
int gt_session_open(struct gt_session *session, const struct gt_request *request);
/* How often the program will run. */
int64_t gt_session_attempts(const struct gt_session *session);
/* Makes the run's folder, file and entry in the ledger. */
int gt_session_start(struct gt_session *session);
/* Runs the program and records it. One that cannot be started makes a run too. */
void gt_session_run(struct gt_session *session);
/* Gives the judged run, or NULL, and the status to exit with. */
struct gt_runfile *gt_session_finish(struct gt_session *session, int *status);
void gt_session_close(struct gt_session *session);

/* attempt.c: runs the program once, and sets the run's ending. Fails if it cannot be started. */
int gt_session_attempt(struct gt_session *session);
/* linger.c: once the program has ended, whether to wait on for the processes that it has left. */
bool gt_session_lingers(const struct gt_session *session, const struct gt_census *census);
/* Names those that are left, and sees that they come to no harm. */
void gt_session_leave(struct gt_session *session, const struct gt_census *census);
/* notices.c */
void gt_session_explain(struct gt_session *session);

#endif
