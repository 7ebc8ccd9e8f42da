/* The processes that outlive the program. We wait while they launch, and never end them. */
#include "record/session.h"

/* A slow start or a long kernel is waited for this many times as long as an idle process. */
#define PATIENCE_FACTOR 20
#define RECENTLY_NS (250 * GT_NS_PER_MS)
#define MOST_NAMED 5

static int64_t later(int64_t a, int64_t b)
{
	return a > b ? a : b;
}

static bool has_launches_in_flight(const struct gt_intake *intake)
{
	GT_EACH(spool, intake->spools)
		if ((*spool)->reader.status.submitted > (uint64_t)(*spool)->launch_count)
			return true;
	return false;
}

bool gt_session_lingers(const struct gt_session *session, const struct gt_census *census)
{
	const struct gt_launcher *launcher = &session->launcher;
	int64_t linger_ns = session->request->limits.linger_ns, now = gt_now_ns();
	int64_t quiet_ns = now - later(launcher->program_ended_at, session->intake.last_record_ns);

	if (!launcher->program_ended_at || launcher->kill_at)
		return true;
	if (launcher->stops_waiting || quiet_ns / PATIENCE_FACTOR >= linger_ns)
		return false;
	return quiet_ns < linger_ns || now - census->busy_at < linger_ns ||
	       has_launches_in_flight(&session->intake);
}

static void name_processes(struct gt_session *session, bool at_work)
{
	GT_AUTO_FREE struct gt_family family =
		gt_family_survey(session->launcher.keeper.pid, &(struct gt_pids){0});
	GT_AUTO_TEXT struct gt_text names = {0};
	size_t count = 0;

	GT_EACH(process, family)
		if (!process->has_ended && count++ < MOST_NAMED)
			gt_text_add(&names, "%s%s (pid %d)", names.length ? ", " : "",
				    process->name, (int)process->pid);
	if (count > MOST_NAMED)
		gt_text_add(&names, " and %zu more", count - MOST_NAMED);
	if (count)
		gt_run_notice(&session->recorder.run, GT_WARNING, "left-running",
			      "%s outlived the program, and %s on. No later launch is counted; "
			      "--linger all waits for every process",
			      names.data, count == 1 ? "runs" : "run");
	if (count && at_work)
		gt_run_notice(&session->recorder.run, GT_WARNING, "left-launching",
			      "a process with a GPU library was still at work when the run ended, "
			      "so its later launches are missing");
}

void gt_session_leave(struct gt_session *session, const struct gt_census *census)
{
	struct gt_launcher *launcher = &session->launcher;
	int64_t at_work_until = later(
		census->busy_at, session->intake.spools.count ? session->intake.last_record_ns : 0);

	gt_control_withdraw(&session->control, session->recorder.folder);
	if (!launcher->keeper.pid || launcher->unkillable)
		return;
	name_processes(session, gt_now_ns() - at_work_until < RECENTLY_NS);
	if (session->setup.needs_folder) {
		gt_keeper_release(&launcher->keeper);
		session->recorder.leaves_folder = true;
	}
}
