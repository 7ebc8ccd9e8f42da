#include "session/session.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <unistd.h>

#include "core/files.h"
#include "session/stage.h"
#include "spool/orders.h"
#include "store/ledger.h"

#define DEFAULT_LINGER_NS (3 * GT_NS_PER_S)

void gt_request_init(struct gt_request *request)
{
	*request = (struct gt_request){.never_count = GT_DEFAULT_NEVER_COUNT,
				       .count = GT_EVERY_LAUNCH,
				       .per_kernel = GT_DEFAULT_PER_KERNEL,
				       .grace_ns = GT_UNKNOWN,
				       .linger_ns = DEFAULT_LINGER_NS};
}

void gt_request_free(struct gt_request *request)
{
	gt_strings_free(&request->command);
	gt_strings_free(&request->metrics);
	gt_strings_free(&request->devices);
	gt_pairs_free(&request->tags);
	gt_definitions_free(&request->definitions);
	gt_strings_free(&request->file_devices);
	gt_strings_free(&request->kept);
}

static void describe_request(struct gt_run *run, const struct gt_request *request)
{
	run->source = gt_strdup("gputally");
	run->mode = gt_strdup(request->mode ? request->mode : "exact");
	GT_EACH(word, request->command)
		gt_strings_add(&run->command, *word);
	GT_EACH(name, request->metrics)
		gt_strings_intern(&run->request, *name);
	if (!run->request.count)
		gt_strings_add(&run->request, "default");
	GT_EACH(tag, request->tags)
		gt_pairs_set(&run->tags, tag->key, tag->value);
	gt_pairs_set(&run->settings, "passes", gt_passes_names[request->passes]);
	gt_pairs_set(&run->settings, "per_kernel",
		     request->per_kernel == GT_EVERY_LAUNCH ? "all"
							    : gt_exact(request->per_kernel).text);
	if (request->kernel)
		gt_pairs_set(&run->settings, "kernel", request->kernel);
	if (request->skip)
		gt_pairs_set(&run->settings, "skip", gt_exact(request->skip).text);
	if (request->count != GT_EVERY_LAUNCH)
		gt_pairs_set(&run->settings, "count", gt_exact(request->count).text);
	if (request->ranks)
		gt_pairs_set(&run->settings, "ranks", request->ranks);
	if (request->backend)
		gt_pairs_set(&run->settings, "backend", request->backend);
}

struct gt_session *gt_session_open(const struct gt_request *request)
{
	struct gt_session *session = gt_alloc(1, sizeof(*session));

	session->request = request;
	session->folder_lock = -1;
	sigprocmask(SIG_SETMASK, NULL, &session->program_mask);
	gt_run_init(&session->run);
	describe_request(&session->run, request);
	if (gt_session_plan(session)) {
		gt_session_close(session);
		return NULL;
	}
	return session;
}

/* From here on there are files to remove, so a signal must wait for the watch. */
static void hold_signals(void)
{
	static const int held[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGXFSZ, SIGTTOU};
	sigset_t signals;

	sigemptyset(&signals);
	for (size_t i = 0; i < GT_COUNT(held); i++)
		sigaddset(&signals, held[i]);
	sigprocmask(SIG_BLOCK, &signals, NULL);
}

/* Those that came too late for the program are dropped. A closed pipe stays an error, not a death.
 */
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

static int prepare(struct gt_session *session)
{
	session->setup = (struct gt_setup){.machine = &session->machine, .folder = session->folder};
	session->setup.wants_ranges = session->request->trace || session->request->range;
	gt_pairs_set(&session->setup.environment, GT_SESSION_VARIABLE, session->folder);
	GT_EACH(backend, session->backends)
		if ((*backend)->prepare(&session->setup))
			return -1;
	session->file = gt_format("%s/" GT_SESSION_FILE, session->folder);
	session->writer = gt_runfile_create(session->file);
	return session->writer ? 0 : -1;
}

int64_t gt_session_attempts(const struct gt_session *session)
{
	size_t most = 1;

	GT_EACH(target, session->targets)
		if (session->request->passes == GT_RERUN && target->plan.passes.count > most)
			most = target->plan.passes.count;
	return (int64_t)most;
}

/* 1 when the program could not be started. */
static int run_attempts(struct gt_session *session)
{
	struct gt_run *run = &session->run;
	int64_t attempts = gt_session_attempts(session);
	off_t input_start = lseek(STDIN_FILENO, 0, SEEK_CUR);

	if (attempts > 1)
		gt_say("the counters need %" PRId64 " passes, so the program will run %" PRId64
		       " times",
		       attempts, attempts);
	session->started_ns = gt_now_ns();
	for (; session->attempt < attempts; session->attempt++) {
		if (session->attempt && input_start >= 0)
			lseek(STDIN_FILENO, input_start, SEEK_SET);
		if (gt_session_write_orders(session, attempts > 1 ? session->attempt : GT_UNKNOWN))
			return -1;
		gt_spools_checkpoint(session);
		if (gt_session_watch(session))
			return 1;
		if (session->attempt + 1 < attempts && gt_run_exit_status(run)) {
			gt_run_notice(run, GT_WARNING, "rerun-stopped",
				      "the program failed in pass %" PRId64 " of %" PRId64
				      ", so it was not run again",
				      session->attempt + 1, attempts);
			break;
		}
		if (!session->launch_count)
			break;
	}
	return 0;
}

/* After a failed write, the file still holds all up to its last checkpoint. */
static void finish_file(struct gt_session *session)
{
	if (!session->write_failure && gt_runfile_finish(session->writer, &session->run))
		session->write_failure = gt_strdup(gt_error());
	gt_stages_run(session, GT_AFTER_RECORDING);
	if (!session->write_failure && gt_runfile_checkpoint(session->writer, &session->run))
		session->write_failure = gt_strdup(gt_error());
	gt_runfile_close_writer(session->writer);
	session->writer = NULL;
}

/* The ledger learns of the folder at once, so that it is found if we are killed. */
static int begin(struct gt_session *session)
{
	bool wanted = !session->request->no_ledger;

	if (wanted)
		gt_recover_runs();
	session->ledger = wanted ? gt_ledger_open(true) : NULL;
	hold_signals();
	session->folder = gt_folder_temporary_in(session->request->scratch);
	if (!session->folder)
		return -1;
	session->folder_lock = open(session->folder, O_RDONLY | O_CLOEXEC);
	flock(session->folder_lock, LOCK_EX);
	if (!wanted || (session->ledger &&
			!gt_ledger_begin_run(session->ledger, &session->run, session->folder)))
		return 0;
	gt_run_notice(&session->run, GT_WARNING, "ledger-unwritable",
		      "this run is not in the ledger: %s. Set GPUTALLY_HOME to a folder that you "
		      "can write, or keep the run with -o NAME" GT_RUNFILE_SUFFIX,
		      gt_error());
	gt_ledger_close(session->ledger);
	session->ledger = NULL;
	return 0;
}

static void keep_in_ledger(struct gt_session *session, struct gt_ledger *ledger)
{
	char *kept = gt_ledger_end_run(ledger, &session->run, (int64_t)session->launch_count,
				       session->file);

	if (!kept) {
		gt_say("warning: the run's file could not be kept: %s", gt_error());
		return;
	}
	free(session->file);
	session->file = kept;
}

void gt_session_keep(struct gt_session *session)
{
	finish_file(session);
	if (session->ledger)
		keep_in_ledger(session, session->ledger);
	gt_stages_run(session, GT_AFTER_KEEPING);
}

int gt_session_run(struct gt_session *session)
{
	struct gt_run *run = &session->run;

	if (begin(session) || prepare(session))
		return -1;
	run->started = gt_strdup(gt_timestamp(time(NULL)).text);
	run->pass_count = 1;

	int not_started = gt_stages_run(session, GT_BEFORE_PROGRAM) ? -1 : run_attempts(session);

	if (not_started) {
		gt_say("%s", gt_error());
		gt_run_notice(run, GT_ERROR, "not-started", "%s", gt_error());
		run->ending_code = not_started < 0 ? GT_EXIT_OURS : run->ending_code;
	} else {
		gt_stages_run(session, GT_AFTER_PROGRAM);
		gt_session_explain(session);
	}
	gt_session_keep(session);
	if (not_started && !session->attempt) {
		free(session->file);
		session->file = NULL;
	}
	if (!session->write_failure)
		return gt_run_exit_status(run);
	gt_say("the run is cut short: %s; set TMPDIR to a folder with more space",
	       session->write_failure);
	return GT_EXIT_OURS;
}

const char *gt_session_file(const struct gt_session *session)
{
	return session->file;
}

void gt_session_close(struct gt_session *session)
{
	if (!session)
		return;
	gt_stages_run(session, GT_AT_CLOSE);
	free(session->stages.items);
	gt_ledger_close(session->ledger);
	gt_runfile_close_writer(session->writer);
	if (session->folder)
		gt_folder_remove(session->folder);
	if (session->folder_lock >= 0)
		close(session->folder_lock);
	if (!session->recovering)
		release_signals(session);
	gt_map_free(&session->spool_names, NULL);
	gt_strings_free(&session->retired);
	GT_EACH(target, session->targets) {
		gt_catalog_close(target->catalog);
		gt_plan_free(&target->plan);
		free(target->chip);
		free(target->failure);
	}
	gt_pairs_free(&session->setup.environment);
	gt_pairs_free(&session->setup.orders);
	gt_strings_free(&session->device_keys);
	gt_strings_free(&session->attached);
	gt_strings_free(&session->libraries);
	gt_map_free(&session->process_positions, NULL);
	gt_machine_free(&session->machine);
	gt_run_free(&session->run);
	free(session->targets.items);
	free(session->backends.items);
	free(session->spools.items);
	free(session->readings.items);
	free(session->write_failure);
	free(session->folder);
	free(session->file);
	free(session);
}
