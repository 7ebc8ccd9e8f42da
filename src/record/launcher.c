#include "record/launcher.h"

#include <sys/wait.h>

#include "base/shared/clock.h"
#include "base/signals.h"
#include "record/family.h"
#include "record/progress.h"

#define EXIT_TIMED_OUT 124
#define DEADLINE_GRACE_NS (2 * GT_NS_PER_S)
/* Longer, since a program may save its state when a scheduler tells it to end. */
#define SIGNAL_GRACE_NS (10 * GT_NS_PER_S)
#define UNKILLABLE_AFTER_NS (3 * GT_NS_PER_S)
#define INSISTING_WITHIN_NS (2 * GT_NS_PER_S)

static void set_ending(struct gt_launcher *launcher, enum gt_ending ending, int code)
{
	if (launcher->ending_code != GT_UNKNOWN)
		return;
	launcher->ending = ending;
	launcher->ending_code = code;
}

static void set_kill_time(struct gt_launcher *launcher, int64_t default_grace_ns)
{
	int64_t grace_ns = launcher->limits->grace_ns;
	int64_t at = gt_now_ns() + (grace_ns == GT_UNKNOWN ? default_grace_ns : grace_ns);

	if (!launcher->kill_at || at < launcher->kill_at)
		launcher->kill_at = at;
}

static void end_family(struct gt_launcher *launcher)
{
	launcher->is_told_to_end = true;
	set_kill_time(launcher, DEADLINE_GRACE_NS);
	gt_family_signal(launcher->keeper.pid, SIGTERM);
}

static void note_exit(struct gt_launcher *launcher, int status)
{
	int64_t now = gt_now_ns();
	bool killed = WIFSIGNALED(status);
	int code = killed ? WTERMSIG(status) : WEXITSTATUS(status);

	launcher->program_ended_at = now;
	/* An interactive program takes Ctrl-C and goes on, and later exits as usual. */
	if (launcher->signalled_at &&
	    (launcher->kill_at || now - launcher->signalled_at < SIGNAL_GRACE_NS))
		set_ending(launcher, GT_ENDED_INTERRUPTED, killed ? 128 + code : code);
	else
		set_ending(launcher, killed ? GT_ENDED_SIGNAL : GT_ENDED_EXIT, code);
	/* What was started with nohup is meant to outlive a hang-up. */
	if (!launcher->is_told_to_end)
		launcher->kill_at = 0;
}

static void suspend(void)
{
	sigset_t stop;

	gt_progress_clear();
	sigemptyset(&stop);
	sigaddset(&stop, SIGTSTP);
	raise(SIGTSTP);
	sigprocmask(SIG_UNBLOCK, &stop, NULL);
	sigprocmask(SIG_BLOCK, &stop, NULL);
}

static void handle_signal(struct gt_launcher *launcher, const siginfo_t *info)
{
	int number = info->si_signo;
	int64_t now = gt_now_ns();
	pid_t program = launcher->keeper.program;

	if (number == SIGCHLD)
		return;
	/* The terminal signals the whole group, so the program has had its own. */
	if (program && (info->si_code != SI_KERNEL || number == SIGHUP) && info->si_pid != program)
		kill(program, number);
	if (number == SIGTSTP) {
		suspend();
		if (program)
			kill(program, SIGCONT);
	} else if (number == SIGUSR1 || number == SIGUSR2) {
		return;
	} else if (!program && number != SIGTERM) {
		launcher->stops_waiting = true;
	} else {
		launcher->is_told_to_end |= number == SIGTERM;
		if (number == SIGTERM || number == SIGHUP)
			set_kill_time(launcher, SIGNAL_GRACE_NS);
		if (!program || (launcher->signalled_at && number == SIGINT &&
				 now - launcher->signalled_at < INSISTING_WITHIN_NS))
			end_family(launcher);
		launcher->signalled_at = now;
	}
}

int gt_launcher_start(struct gt_launcher *launcher, const struct gt_program *program,
		      const struct gt_supervision *limits)
{
	int status;

	*launcher = (struct gt_launcher){
		.limits = limits, .started_at = gt_now_ns(), .ending_code = GT_UNKNOWN};
	signal(SIGCHLD, SIG_DFL);
	launcher->signals = gt_ending_signals((const int[]){SIGCHLD, SIGUSR1, SIGUSR2, SIGTSTP, 0});
	gt_drop_ignored_signals(&launcher->signals);
	/* They stay blocked, so that a late one cannot cost the run. */
	sigprocmask(SIG_BLOCK, &launcher->signals, NULL);
	if (gt_keeper_start(&launcher->keeper, program, &status) == 0)
		return 0;
	set_ending(launcher, GT_ENDED_EXIT, status);
	return -1;
}

bool gt_launcher_wait(struct gt_launcher *launcher, int64_t ns)
{
	siginfo_t info;
	int status;

	if (sigtimedwait(&launcher->signals, &info, &(struct timespec){0, ns}) > 0)
		handle_signal(launcher, &info);
	if (gt_keeper_poll(&launcher->keeper, &status))
		note_exit(launcher, status);
	if (!launcher->keeper.pid || !launcher->kill_at || gt_now_ns() < launcher->kill_at)
		return launcher->keeper.pid;
	gt_family_signal(launcher->keeper.pid, SIGKILL);
	launcher->unkillable = gt_now_ns() >= launcher->kill_at + UNKILLABLE_AFTER_NS;
	if (launcher->unkillable)
		set_ending(launcher, GT_ENDED_INTERRUPTED, 128 + SIGKILL);
	return !launcher->unkillable;
}

void gt_launcher_cut_short(struct gt_launcher *launcher, enum gt_ending ending)
{
	launcher->ending = ending;
	launcher->ending_code = EXIT_TIMED_OUT;
	end_family(launcher);
}

int64_t gt_launcher_close(struct gt_launcher *launcher)
{
	gt_keeper_close(&launcher->keeper);
	return (launcher->program_ended_at ? launcher->program_ended_at : gt_now_ns()) -
	       launcher->started_at;
}
