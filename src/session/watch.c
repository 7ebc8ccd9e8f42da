/* One run of the program: signals, deadlines, and its ending. */
#include <sys/wait.h>
#include <unistd.h>

#include "core/names.h"
#include "session/family.h"
#include "session/keeper.h"
#include "session/progress.h"
#include "session/stage.h"

#define EXIT_TIMED_OUT 124
#define TICK_NS (20 * GT_NS_PER_MS)
#define DEADLINE_GRACE_NS (2 * GT_NS_PER_S)
/* Longer, since a program may save its state when a scheduler tells it to end. */
#define SIGNAL_GRACE_NS (10 * GT_NS_PER_S)
#define UNKILLABLE_AFTER_NS (3 * GT_NS_PER_S)
#define INSISTING_WITHIN_NS (2 * GT_NS_PER_S)
#define PROGRESS_AFTER_NS (2 * GT_NS_PER_S)
#define CHORES_EVERY_NS (500 * GT_NS_PER_MS)

struct watch {
	struct gt_session *session;
	struct gt_keeper keeper;
	sigset_t signals;
	/* Times on the monotonic clock, 0 until they happen. */
	int64_t signalled_at, program_ended_at, kill_at, chores_at, look_at;
	bool has_ending;
};

static void set_ending(struct watch *watch, enum gt_ending ending, int code)
{
	if (watch->has_ending)
		return;
	watch->has_ending = true;
	watch->session->run.ending = ending;
	watch->session->run.ending_code = code;
}

static void set_kill_time(struct watch *watch, int64_t default_grace_ns)
{
	int64_t grace_ns = watch->session->request->grace_ns;
	int64_t at = gt_now_ns() + (grace_ns == GT_UNKNOWN ? default_grace_ns : grace_ns);

	if (!watch->kill_at || at < watch->kill_at)
		watch->kill_at = at;
}

static size_t end_family(struct watch *watch)
{
	set_kill_time(watch, DEADLINE_GRACE_NS);
	return gt_family_signal(SIGTERM);
}

static void note_exit(struct watch *watch, int status)
{
	int64_t now = gt_now_ns();
	bool killed = WIFSIGNALED(status);
	int code = killed ? WTERMSIG(status) : WEXITSTATUS(status);

	watch->session->program = 0;
	watch->program_ended_at = now;
	/* An interactive program takes Ctrl-C and goes on, and its later exit is an ordinary one.
	 */
	if (watch->signalled_at && (watch->kill_at || now - watch->signalled_at < SIGNAL_GRACE_NS))
		set_ending(watch, GT_ENDED_INTERRUPTED, killed ? 128 + code : code);
	else
		set_ending(watch, killed ? GT_ENDED_SIGNAL : GT_ENDED_EXIT, code);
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

static void handle_signal(struct watch *watch, const siginfo_t *info)
{
	int number = info->si_signo;
	int64_t now = gt_now_ns();
	pid_t program = watch->session->program;

	if (number == SIGCHLD)
		return;
	/* The terminal signals the whole group, so the program has had its own. */
	if (program && (info->si_code != SI_KERNEL || number == SIGHUP) && info->si_pid != program)
		kill(program, number);
	if (number == SIGTSTP) {
		suspend();
		if (program)
			kill(program, SIGCONT);
	} else if (number != SIGUSR1 && number != SIGUSR2) {
		if (number == SIGTERM || number == SIGHUP)
			set_kill_time(watch, SIGNAL_GRACE_NS);
		if (!program || (watch->signalled_at && number == SIGINT &&
				 now - watch->signalled_at < INSISTING_WITHIN_NS))
			end_family(watch);
		watch->signalled_at = now;
	}
}

static void report_stall(struct watch *watch, const struct gt_kernel *kernel)
{
	char *name = gt_name_demangle(kernel->symbol), *brief = gt_name_shorten(name, 80);

	gt_run_notice(&watch->session->run, GT_ERROR, "stalled",
		      "a launch of %s did not end within %s. If it waits for another kernel or "
		      "process, name it in --never-count; if it is only slow, raise --stall",
		      brief, gt_scaled((gt_number)watch->session->request->stall_ns, "ns").text);
	free(brief);
	free(name);
	set_ending(watch, GT_ENDED_STALL, EXIT_TIMED_OUT);
}

static void check_deadlines(struct watch *watch, int64_t now)
{
	struct gt_session *session = watch->session;
	const struct gt_request *request = session->request;
	const struct gt_kernel *stalled = request->stall_ns ? gt_spools_stalled(session) : NULL;

	if (request->timeout_ns && now - session->started_ns >= request->timeout_ns) {
		watch->has_ending = false;
		set_ending(watch, GT_ENDED_TIMEOUT, EXIT_TIMED_OUT);
		gt_stages_run(session, GT_AT_DEADLINE);
		end_family(watch);
	} else if (stalled) {
		watch->has_ending = false;
		report_stall(watch, stalled);
		gt_stages_run(session, GT_AT_DEADLINE);
		end_family(watch);
	} else if (!session->program && now - watch->program_ended_at >= request->linger_ns &&
		   now - session->last_record_ns >= request->linger_ns) {
		size_t count = end_family(watch);

		if (count)
			gt_run_notice(&session->run, GT_WARNING, "left-running",
				      "the program left %zu idle process%s behind, which gputally "
				      "ended; --linger sets how long it waits for them",
				      count, count == 1 ? "" : "es");
	}
}

static void do_chores(struct watch *watch, int64_t now)
{
	struct gt_session *session = watch->session;
	int64_t elapsed = now - session->started_ns;

	/* Until a launch is seen, the libraries are all that could explain an empty run. */
	if (!session->launch_count && now >= watch->look_at) {
		gt_session_look_at_libraries(session);
		watch->look_at = now + TICK_NS + elapsed / 4;
	}
	if (now < watch->chores_at)
		return;
	watch->chores_at = now + CHORES_EVERY_NS;
	gt_spools_checkpoint(session);
	if (elapsed >= PROGRESS_AFTER_NS) {
		int64_t seconds = elapsed / GT_NS_PER_S;
		char *text = gt_format("gputally: %d:%02d, %s launches of %zu kernels",
				       (int)(seconds / 60), (int)(seconds % 60),
				       gt_grouped(session->launch_count).text,
				       session->run.kernels.count);

		gt_progress_show(text);
		free(text);
	}
}

static void follow(struct watch *watch)
{
	struct gt_session *session = watch->session;
	bool busy = false;

	for (;;) {
		const struct timespec tick = {0, busy ? 0 : TICK_NS};
		siginfo_t info;
		int status;

		if (sigtimedwait(&watch->signals, &info, &tick) > 0)
			handle_signal(watch, &info);
		if (gt_keeper_poll(&watch->keeper, &status))
			note_exit(watch, status);
		if (!watch->keeper.pid)
			return;
		busy = gt_spools_drain(session);
		gt_stages_run(session, GT_WHILE_RUNNING);

		int64_t now = gt_now_ns();

		do_chores(watch, now);
		if (!watch->kill_at)
			check_deadlines(watch, now);
		else if (now >= watch->kill_at)
			gt_family_signal(SIGKILL);
		if (watch->kill_at && now >= watch->kill_at + UNKILLABLE_AFTER_NS)
			break;
	}
	set_ending(watch, GT_ENDED_INTERRUPTED, 128 + SIGKILL);
	gt_run_notice(
		&session->run, GT_ERROR, "unkillable",
		"a process of the program outlasted SIGKILL. It is probably stuck in the GPU's "
		"driver; see dmesg");
}

/* A signal that we inherited as ignored, as under nohup, stays ignored. */
static void choose_signals(sigset_t *signals)
{
	static const int forwarded[] = {SIGINT,  SIGTERM, SIGHUP, SIGQUIT,
					SIGUSR1, SIGUSR2, SIGTSTP};
	struct sigaction action;

	sigemptyset(signals);
	sigaddset(signals, SIGCHLD);
	signal(SIGCHLD, SIG_DFL);
	for (size_t i = 0; i < GT_COUNT(forwarded); i++)
		if (sigaction(forwarded[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
			sigaddset(signals, forwarded[i]);
}

int gt_session_watch(struct gt_session *session)
{
	struct watch watch = {.session = session, .chores_at = gt_now_ns() + CHORES_EVERY_NS};
	int status;

	choose_signals(&watch.signals);
	/* They stay blocked, so that a late one cannot cost the run. */
	sigprocmask(SIG_BLOCK, &watch.signals, NULL);

	int64_t started = gt_now_ns();
	const struct gt_program program = {
		&session->request->command, &session->setup.environment, &session->program_mask,
		session->ledger ? NULL : session->folder, session->witness};

	if (gt_keeper_start(&watch.keeper, &program, &status)) {
		set_ending(&watch, GT_ENDED_EXIT, status);
		return 1;
	}
	session->program = watch.keeper.program;
	follow(&watch);
	gt_keeper_close(&watch.keeper);
	if (!session->attempt)
		session->run.wall_ns =
			(watch.program_ended_at ? watch.program_ended_at : gt_now_ns()) - started;
	gt_spools_finish(session);
	gt_progress_clear();
	return 0;
}
