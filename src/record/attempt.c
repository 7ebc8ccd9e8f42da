/* One run of the program, and what a session does while it lasts. */
#include <unistd.h>

#include "base/files.h"
#include "base/map.h"
#include "base/names.h"
#include "record/family.h"
#include "record/progress.h"
#include "record/session.h"
#include "record/stacks/backtrace.h"
#include "record/stacks/sampler.h"

#define TICK_NS (20 * GT_NS_PER_MS)
#define CHECKPOINT_EVERY_NS (500 * GT_NS_PER_MS)
#define PROGRESS_AFTER_NS (2 * GT_NS_PER_S)
#define BACKTRACE_LIMIT_NS (2 * GT_NS_PER_S)
#define LONG_LAUNCH_NS (10 * GT_NS_PER_S)
#define WIDEST_RUNNING_NAME 40
#define LARGEST_STACK (1 << 20)

struct attempt {
	struct gt_session *session;
	int64_t checkpoint_at;
	bool has_warned;
	struct gt_map *followed; /* threads whose sleep the CPU's sampler sees */
};

static struct gt_pids family_of(const struct gt_session *session)
{
	return gt_family_list(session->launcher.keeper.pid);
}

static void see_launch(void *context, const struct gt_launch *launch)
{
	const struct attempt *attempt = context;

	gt_sampling_take_launch(&attempt->session->sampling, launch);
}

static void see_other_work(void *context, size_t source, const struct gt_record_other_work *work)
{
	const struct attempt *attempt = context;

	gt_sampling_take_other_work(&attempt->session->sampling, source, work);
}

/* A collector in a container has pids of its own, which here may be a stranger's. */
static void follow_thread(void *context, pid_t pid, pid_t thread)
{
	struct attempt *attempt = context;

	if (!attempt->session->cpu ||
	    gt_map_claim(&attempt->followed, &thread, sizeof(thread), 0) >= 0)
		return;

	struct gt_pids family = family_of(attempt->session);

	GT_EACH(member, family)
		if (*member == pid)
			gt_stack_sampler_follow(attempt->session->cpu, pid, thread);
	free(family.items);
}

static int configure_collectors(struct gt_session *session)
{
	struct gt_control *control = &session->control;

	control->text.length = 0;
	GT_EACH(pair, session->setup.config)
		gt_control_add(control, pair->key, pair->value);
	/* Every device of the run so far has had its clocks settled. */
	GT_EACH(source, session->recorder.run.sources)
		if (gt_backend_find(source->backend)->settle_clocks)
			gt_control_add(control, GT_CONFIG_CLOCKS_READY,
				       session->recorder.run.devices.items[source->device].key);
	gt_sampling_tell(&session->sampling, control);
	gt_control_add_request(control, session->request, &session->targets,
			       gt_session_attempts(session) > 1 ? session->intake.attempt
								: GT_UNKNOWN);
	return gt_control_publish(control, session->recorder.folder);
}

/* Says whether more is waiting. */
static bool take_in(struct attempt *attempt)
{
	struct gt_session *session = attempt->session;
	pid_t program = session->launcher.keeper.program;
	bool busy = gt_intake_drain(&session->intake);

	gt_neighbours_update(&session->neighbours);
	/* The clock state is committed before a collector may count in it. */
	if (gt_clock_control_update(&session->clocks)) {
		gt_intake_checkpoint(&session->intake);
		configure_collectors(session);
	}
	if (gt_sampling_read(&session->sampling))
		configure_collectors(session);
	if (program)
		follow_thread(attempt, program, program);
	if (session->cpu)
		gt_stack_sampler_drain(session->cpu, &session->recorder.writer);
	return busy;
}

static void show_progress(const struct gt_session *session, int64_t elapsed_ns)
{
	int seconds = (int)(elapsed_ns / GT_NS_PER_S), percent;
	const struct gt_kernel *running = gt_intake_running(&session->intake, &percent);
	GT_AUTO_TEXT struct gt_text line = {0};

	gt_text_add(&line, "gputally: %d:%02d, %s launches of %zu kernels", seconds / 60,
		    seconds % 60, gt_grouped((uint64_t)session->intake.launch_count).text,
		    session->recorder.run.kernels.count);
	if (running) {
		GT_AUTO_FREE char *name = gt_fit(running->symbol, WIDEST_RUNNING_NAME);

		gt_text_add(&line, "; %d%% through %s", percent, name);
		gt_progress_log(line.data, elapsed_ns);
	}
	gt_progress_show(line.data);
}

static void checkpoint_if_due(struct attempt *attempt, int64_t now)
{
	struct gt_session *session = attempt->session;

	if (now < attempt->checkpoint_at)
		return;
	attempt->checkpoint_at = now + CHECKPOINT_EVERY_NS;
	if (gt_sampling_save(&session->sampling) || session->intake.has_news || session->cpu)
		gt_intake_checkpoint(&session->intake);
	if (now - session->started_ns >= PROGRESS_AFTER_NS)
		show_progress(session, now - session->started_ns);
}

/* First notes where the processes with a collector are, or with none all of them. */
static void cut_short(struct gt_session *session, enum gt_ending ending)
{
	int64_t deadline = gt_now_ns() + BACKTRACE_LIMIT_NS;
	struct gt_pids family = family_of(session);

	GT_EACH(pid, family) {
		bool matters = !session->intake.spools.count;

		GT_EACH(spool, session->intake.spools)
			matters |= (*spool)->pid == *pid;
		if (matters)
			gt_backtrace_stacks(*pid, deadline, &session->stacks);
	}
	free(family.items);
	gt_launcher_cut_short(&session->launcher, ending);
}

static void check_limits(struct gt_session *session, int64_t now)
{
	const struct gt_supervision *limits = &session->request->limits;
	const struct gt_kernel *stalled =
		limits->stall_ns ? gt_intake_stalled(&session->intake, limits->stall_ns) : NULL;

	if (limits->timeout_ns && now - session->started_ns >= limits->timeout_ns) {
		cut_short(session, GT_ENDED_TIMEOUT);
	} else if (stalled) {
		GT_AUTO_FREE char *name = gt_symbol_shorten(stalled->symbol, 80);

		gt_run_notice(
			&session->recorder.run, GT_ERROR, "stalled",
			"a launch of %s did not end within %s. If it waits for another kernel or "
			"process, name it in --never-count; if it is only slow, raise --stall",
			name, gt_scaled(limits->stall_ns, "ns").text);
		cut_short(session, GT_ENDED_STALL);
	}
}

/* We end nothing unasked, so the user is told of a launch that our counting may be holding up. */
static void warn_of_long_launch(struct attempt *attempt)
{
	struct gt_session *session = attempt->session;
	struct gt_run *run = &session->recorder.run;
	const struct gt_kernel *kernel = gt_intake_stalled(&session->intake, LONG_LAUNCH_NS);

	if (!kernel || attempt->has_warned || session->request->limits.stall_ns ||
	    !gt_backend_find(run->sources.items[kernel->key.source].backend)->never_count)
		return;

	GT_AUTO_FREE char *name = gt_symbol_shorten(kernel->symbol, 80);
	GT_AUTO_FREE char *text = gt_format(
		"a counted launch of %s has run alone for over %s. If it waits for another kernel "
		"or process, it will never end: name it in --never-count",
		name, gt_scaled(LONG_LAUNCH_NS, "ns").text);

	attempt->has_warned = session->intake.has_news = true;
	gt_say("warning: %s", text);
	gt_run_notice(run, GT_INFO, "long-launch", "%s", text);
}

static void follow(struct gt_session *session, struct gt_census *census)
{
	struct attempt attempt = {.session = session,
				  .checkpoint_at = gt_now_ns() + CHECKPOINT_EVERY_NS};
	struct gt_intake *intake = &session->intake;

	intake->see_launch = see_launch;
	intake->see_other_work = see_other_work;
	intake->see_call = follow_thread;
	intake->context = &attempt;
	for (bool busy = false; gt_launcher_wait(&session->launcher, busy ? 0 : TICK_NS);) {
		busy = take_in(&attempt);

		int64_t now = gt_now_ns();

		gt_census_update(census, session->launcher.keeper.pid);
		warn_of_long_launch(&attempt);
		checkpoint_if_due(&attempt, now);
		if (session->on_tick)
			session->on_tick(session->tick_context);
		if (!session->launcher.kill_at)
			check_limits(session, now);
		if (!busy && !gt_session_lingers(session, census))
			break;
	}
	gt_session_leave(session, census);

	int64_t wall_ns = gt_launcher_close(&session->launcher);

	if (!intake->attempt)
		session->recorder.run.wall_ns = wall_ns;
	if (session->launcher.unkillable)
		gt_run_notice(&session->recorder.run, GT_ERROR, "unkillable",
			      "a process of the program outlasted SIGKILL. It is probably stuck in "
			      "the GPU's driver; see dmesg");
	gt_intake_finish(intake);
	intake->context = NULL;
	gt_map_free(&attempt.followed, NULL);
	gt_progress_clear();
}

int gt_session_attempt(struct gt_session *session)
{
	const struct gt_request *request = session->request;
	struct gt_recorder *recorder = &session->recorder;
	int input;

	if (configure_collectors(session) || gt_input_rewind(&session->input, &input))
		return -1;
	gt_intake_checkpoint(&session->intake);

	GT_AUTO_FREE char *crash_file = gt_format("%s/stack", recorder->folder);
	const struct gt_program program = {.command = &request->command,
					   .environment = &session->setup.environment,
					   .mask = &session->program_mask,
					   .input = input,
					   .folder = recorder->folder,
					   .is_in_ledger = recorder->ledger,
					   .crash_file =
						   request->limits.locate ? crash_file : NULL};
	struct gt_census census = {.targets = &session->targets,
				   .folder = recorder->folder,
				   .libraries = &session->libraries};

	gt_census_start(&census);

	int failed = gt_launcher_start(&session->launcher, &program, &request->limits);

	if (input != STDIN_FILENO)
		close(input);
	if (!failed)
		follow(session, &census);
	gt_census_finish(&census, request->bare ? NULL : &recorder->run);
	recorder->run.ending = session->launcher.ending;
	recorder->run.ending_code = session->launcher.ending_code;

	char *stack = !failed && gt_run_has_crashed(&recorder->run)
			      ? gt_file_read(crash_file, LARGEST_STACK, NULL)
			      : NULL;

	if (stack)
		*GT_PUSH(session->stacks) = stack;
	return failed;
}
