/* Starts a program, passes signals on to it, and sees it to its end. It knows of no recording. */
#ifndef GT_RECORD_LAUNCHER_H
#define GT_RECORD_LAUNCHER_H

#include "record/keeper.h"
#include "run/model.h"

/* `--linger all` */
#define GT_LINGER_FOR_ALL INT64_MAX

struct gt_supervision {
	int64_t timeout_ns, stall_ns; /* 0 for none */
	int64_t grace_ns;             /* between SIGTERM and SIGKILL; GT_UNKNOWN for the default */
	int64_t linger_ns; /* how long to wait for another launch once the program has ended */
	bool locate;       /* trace the program, to see where it crashes */
};

struct gt_launcher {
	const struct gt_supervision *limits;
	struct gt_keeper keeper;
	sigset_t signals;
	/* Times on the monotonic clock, 0 until they happen. */
	int64_t started_at, signalled_at, program_ended_at, kill_at;
	enum gt_ending ending;
	int ending_code;     /* GT_UNKNOWN until there is an ending */
	bool is_told_to_end; /* by more than a hang-up, so that none of its processes is to run on
			      */
	bool stops_waiting;  /* for the processes that have outlived the program */
	bool unkillable;     /* a process outlasted SIGKILL */
};

/* On a failure the ending is what a shell would exit with, and there is nothing to close. */
int gt_launcher_start(struct gt_launcher *launcher, const struct gt_program *program,
		      const struct gt_supervision *limits);
/* Waits for a signal, at most this long. False once all the program's processes have ended. */
bool gt_launcher_wait(struct gt_launcher *launcher, int64_t ns);
/* For --timeout or --stall, which becomes the ending: SIGTERM for all, and later SIGKILL. */
void gt_launcher_cut_short(struct gt_launcher *launcher, enum gt_ending ending);
/* Gives the program's wall time. */
int64_t gt_launcher_close(struct gt_launcher *launcher);

#endif
