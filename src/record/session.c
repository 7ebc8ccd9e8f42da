#include "record/session.h"

#include <inttypes.h>

#include "analysis/judge/judge.h"
#include "base/signals.h"
#include "record/conclusion.h"
#include "record/expected.h"
#include "run/timeline.h"

/* Only a back end that must be named plays a chip. Real devices are what they are. */
static int check_arch(const struct gt_where *where)
{
	const struct gt_backend *backend = gt_backend_find(where->backend);

	if (where->arch && (backend ? !backend->only_when_named : !where->backend))
		return gt_fail("--arch names the chip that the simulator plays, so add --backend "
			       "sim; -d chooses a real device");
	return 0;
}

int gt_session_open(struct gt_session *session, const struct gt_request *request)
{
	struct gt_targets *targets = &session->targets;
	struct gt_run *run = &session->recorder.run;

	*session = (struct gt_session){
		.request = request,
		.clocks = {.targets = targets, .run = run, .policy = request->counting.clocks},
		.sampling = {
			.request = request, .targets = targets, .recorder = &session->recorder}};
	sigprocmask(SIG_SETMASK, NULL, &session->program_mask);
	gt_recorder_init(&session->recorder);
	gt_request_describe(request, run);
	if (check_arch(&request->where) ||
	    (request->tracing.cpu_interval_ns && gt_stack_sampler_check()) ||
	    gt_targets_find(targets, request) || gt_sampling_choose(&session->sampling))
		return -1;
	return gt_targets_plan(targets, &request->counting, run);
}

int64_t gt_session_attempts(const struct gt_session *session)
{
	size_t most = 1;

	GT_EACH(target, session->targets.chips)
		if (session->request->counting.passes == GT_RERUN &&
		    target->plan.passes.count > most)
			most = target->plan.passes.count;
	return (int64_t)most;
}

static int put_collectors_in(struct gt_session *session)
{
	const struct gt_request *request = session->request;
	struct gt_setup *setup = &session->setup;

	*setup = (struct gt_setup){.machine = &session->targets.machine,
				   .folder = session->recorder.folder,
				   .wants_ranges = request->tracing.on || request->filter.range};
	if (request->bare)
		return 0;
	gt_pairs_set(&setup->environment, GT_SESSION_VARIABLE, setup->folder);
	if (request->tracing.on)
		gt_pairs_set(&setup->environment, GT_TRACE_VARIABLE, "1");
	GT_EACH(backend, session->targets.backends)
		if ((*backend)->prepare(setup))
			return -1;
	return 0;
}

int gt_session_start(struct gt_session *session)
{
	const struct gt_keeping *keeping = &session->request->keeping;
	const sigset_t held = gt_ending_signals((const int[]){SIGPIPE, SIGXFSZ, SIGTTOU, 0});

	/* From here on there are files to remove, so a signal must wait for the launcher. */
	sigprocmask(SIG_BLOCK, &held, NULL);
	session->recorder.run.started = gt_strdup(gt_timestamp(time(NULL)).text);
	/* A back end may still refuse the request, and that is no run. */
	if (gt_recorder_start(&session->recorder,
			      &(struct gt_recording){.scratch = keeping->scratch}) ||
	    put_collectors_in(session))
		return -1;
	if (!keeping->no_ledger)
		gt_recorder_enter(&session->recorder);
	return 0;
}

/* Everything that must be ready before the program. The clocks come before any sampler. */
static int prepare(struct gt_session *session)
{
	const struct gt_request *request = session->request;

	if (gt_expected_write(&session->targets, session->recorder.folder) ||
	    gt_intake_open(&session->intake, &session->recorder))
		return -1;
	/* LeakSanitizer traces its own process at exit, and fails the program if it cannot. */
	if (request->limits.locate)
		gt_setup_prepend(&session->setup, "LSAN_OPTIONS", "detect_leaks=0");
	if (request->tracing.on)
		gt_write_timeline_tables(&session->recorder.writer);
	session->neighbours =
		(struct gt_neighbours){.targets = &session->targets, .run = &session->recorder.run};
	gt_neighbours_start(&session->neighbours);
	if (gt_clock_control_start(&session->clocks))
		gt_pairs_set(&session->setup.config, GT_CONFIG_AWAIT_CLOCKS, "yes");
	if (request->tracing.cpu_interval_ns)
		session->cpu = gt_stack_sampler_open(request->tracing.cpu_interval_ns);
	gt_sampling_start(&session->sampling, &session->setup.config);
	return 0;
}

static int run_attempts(struct gt_session *session)
{
	struct gt_run *run = &session->recorder.run;
	int64_t attempts = gt_session_attempts(session);

	if (attempts > 1)
		gt_say("the counters need %" PRId64 " passes, so the program will run %" PRId64
		       " times",
		       attempts, attempts);
	if (attempts > 1 && gt_input_open(&session->input, session->recorder.folder))
		return -1;
	session->started_ns = gt_now_ns();
	for (int64_t attempt = 0; attempt < attempts; attempt++) {
		if (attempt && gt_run_exit_status(run)) {
			gt_run_notice(run, GT_WARNING, "rerun-stopped",
				      "the program failed in pass %" PRId64 " of %" PRId64
				      ", so it was not run again",
				      attempt, attempts);
			break;
		}
		if (attempt && !session->intake.launch_count)
			break;
		if (attempt == 1)
			gt_run_notice(run, GT_INFO, "rerun",
				      "the counters did not fit one pass, so the program ran once "
				      "for each, and its side effects were repeated");
		session->intake.attempt = attempt;
		run->ending_code = GT_UNKNOWN;
		if (gt_session_attempt(session))
			return -1;
		session->has_run = true;
	}
	return 0;
}

void gt_session_run(struct gt_session *session)
{
	struct gt_run *run = &session->recorder.run;

	if (prepare(session) || run_attempts(session)) {
		gt_say("%s", gt_error());
		gt_run_notice(run, GT_ERROR, "not-started", "%s", gt_error());
		if (run->ending_code == GT_UNKNOWN)
			run->ending_code = GT_EXIT_OURS;
	}
	if (session->cpu)
		gt_stack_sampler_finish(session->cpu, &session->recorder.writer, run);
	gt_sampling_finish(&session->sampling);
	if (session->has_run)
		gt_pairs_set(&run->settings, GT_SETTING_OVERHEAD,
			     gt_exact(gt_control_spent_ns(&session->control)).text);
	gt_clock_control_finish(&session->clocks);
	gt_neighbours_free(&session->neighbours);
	if (session->has_run) {
		gt_conclude(&session->intake, &session->targets.machine);
		gt_session_explain(session);
	}
	gt_writer_checkpoint(&session->recorder.writer);
}

struct gt_runfile *gt_session_finish(struct gt_session *session, int *status)
{
	struct gt_recorder *recorder = &session->recorder;
	struct gt_runfile *file = gt_recorder_finish(recorder, gt_judge_run);

	*status = gt_run_exit_status(&recorder->run);
	if (file && !recorder->writer.failure)
		return file;
	*status = GT_EXIT_OURS;
	gt_say("the run is cut short: %s; set TMPDIR to a folder with more space",
	       recorder->writer.failure ? recorder->writer.failure : gt_error());
	return file;
}

/* Those that came too late for the program are dropped. A closed pipe stays a mere error. */
static void release_signals(const struct gt_session *session)
{
	sigset_t pending, mask = session->program_mask;

	sigpending(&pending);
	while (sigtimedwait(&pending, NULL, &(struct timespec){0}) > 0)
		;
	sigaddset(&mask, SIGPIPE);
	sigaddset(&mask, SIGXFSZ);
	sigprocmask(SIG_SETMASK, &mask, NULL);
}

void gt_session_close(struct gt_session *session)
{
	gt_stack_sampler_close(session->cpu);
	gt_sampling_close(&session->sampling);
	gt_input_close(&session->input);
	gt_intake_close(&session->intake);
	gt_control_close(&session->control);
	gt_recorder_close(&session->recorder);
	gt_targets_free(&session->targets);
	gt_pairs_free(&session->setup.environment);
	gt_pairs_free(&session->setup.config);
	gt_strings_free(&session->libraries);
	gt_strings_free(&session->stacks);
	release_signals(session);
}
