/*
 * The keeper is a small process between us and the program. It adopts the program's orphans, so it
 * ends when the last of them has, and it kills them all if we are killed.
 */
#ifndef GT_RECORD_KEEPER_H
#define GT_RECORD_KEEPER_H

#include <signal.h>
#include <sys/types.h>

#include "base/pairs.h"
#include "base/text.h"

/* In a session's folder: says where its report is to go, and is locked while the session lives. */
#define GT_ORDER_FILE "order"

struct gt_program {
	const struct gt_strings *command;
	const struct gt_pairs *environment; /* added to ours */
	const sigset_t *mask;
	int input;              /* the descriptor for its standard input */
	const char *folder;     /* the session's, which the keeper keeps in use */
	bool is_in_ledger;      /* so a recovery will want the folder if we are killed */
	const char *crash_file; /* for the stack of a crash; NULL not to trace the program */
};

struct gt_keeper {
	pid_t pid; /* 0 once the whole family has ended */
	pid_t program;
	int news;
	volatile bool *is_released; /* shared with it */
};

/*
 * Starts the program as a shell would, in our process group. On a failure it sets `*status` to what
 * a shell would exit with.
 */
int gt_keeper_start(struct gt_keeper *keeper, const struct gt_program *program, int *status);
/* True once, when the program has ended, with its wait status. SIGCHLD tells when to ask. */
bool gt_keeper_poll(struct gt_keeper *keeper, int *status);
/* Lets it outlive us and harm no one. It removes the folder once the last process has ended. */
void gt_keeper_release(struct gt_keeper *keeper);
/* Ends it unless it is released. The processes that it has adopted run on. */
void gt_keeper_close(struct gt_keeper *keeper);

#endif
