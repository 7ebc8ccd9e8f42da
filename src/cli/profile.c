#include "cli/profile.h"

#include "base/files.h"
#include "base/protected.h"
#include "base/shared/clock.h"
#include "base/shared/ranks.h"
#include "base/terminal.h"
#include "cli/delivery.h"
#include "cli/rank_files.h"
#include "cli/recall.h"
#include "doctor/fault.h"
#include "formats/out/overview.h"
#include "record/progress.h"
#include "record/recovery.h"
#include "run/ledger/ledger.h"
#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

/* A timeline that went into a file for a viewer is still summed up on the terminal. */
static int sum_up(const struct gt_presentation *presentation, struct gt_runfile *file)
{
	const char *format = presentation->format->name, *path = presentation->output.path;
	struct gt_style style = gt_style_for(stderr);

	if (!path || gt_same(path, "-") ||
	    !(gt_same(format, "perfetto") || gt_same(format, "chrome")))
		return 0;
	style.top = presentation->top;
	gt_say("wrote %s, which ui.perfetto.dev opens", path);
	return gt_put_overview(stderr, &style, file);
}

/* The caller closes the session. `delivery` may be NULL. */
static int run_session(struct gt_session *session, const struct gt_request *request, bool announce,
		       struct gt_delivery *delivery, struct gt_runfile **file)
{
	int status = -1;

	*file = NULL;
	gt_recover_runs(!request->keeping.no_ledger, gt_deliver_recovered);
	if (gt_session_open(session, request) == 0 && gt_session_start(session) == 0) {
		gt_note_job(&session->recorder.run);
		if (delivery)
			gt_delivery_start(delivery, session);

		bool has_warned =
			gt_recall_before(session->recorder.ledger, &session->recorder.run);

		/* The session itself announces several. */
		if (announce && gt_session_attempts(session) == 1)
			gt_say("the counters need 1 pass, so the program will run once");

		int64_t start_ns = gt_real_now_ns();

		gt_session_run(session);
		gt_session_diagnose(session);
		*file = gt_session_finish(session, &status);
		if (*file) {
			gt_recall_after(session->recorder.ledger, &(*file)->run, has_warned);
			(*file)->program_start_ns = start_ns;
		}
	}
	if (!session->has_run) {
		gt_runfile_close(*file);
		*file = NULL;
	}
	return status;
}

/* As opposed to a home that is read-only or missing, where every run would leave a file. */
static bool ledger_has_failed(const struct gt_request *request)
{
	GT_AUTO_FREE char *folder = request->keeping.no_ledger ? NULL : gt_ledger_folder();

	if (!folder)
		return false;
	return gt_folder_make(folder, 0700) ? errno == ENOSPC || errno == EDQUOT
					    : access(folder, W_OK) == 0;
}

int gt_run_program(const struct gt_request *request, bool announce, struct gt_runfile **file)
{
	struct gt_session session;
	int status = run_session(&session, request, announce, NULL, file);

	gt_session_close(&session);
	if (*file && (*file)->run.id == GT_UNKNOWN && ledger_has_failed(request))
		gt_keep_anywhere(*file);
	return status;
}

/* Gives what gt_present() does. A report that is lost does not take the run with it. */
static int run_and_present(const struct gt_request *request, struct gt_presentation *presentation,
			   struct gt_runfile **file, int *status)
{
	bool delivers = presentation->output.is_replaced &&
			(request->keeping.no_ledger || gt_launcher_rank() >= 0);
	struct gt_session session;
	struct gt_delivery delivery;
	int result = 0;

	if (delivers)
		gt_delivery_open(&delivery, presentation, request->keeping.no_ledger);
	*status = run_session(&session, request, false, delivers ? &delivery : NULL, file);
	if (delivers)
		result = gt_delivery_finish(&delivery, *file);
	gt_session_close(&session);
	if (!*file)
		return 0;
	if (!delivers)
		result = gt_present(presentation, *file);
	if ((*file)->run.id == GT_UNKNOWN &&
	    (result < 0 ||
	     (!gt_same(presentation->format->name, "gtally") && ledger_has_failed(request)))) {
		GT_AUTO_FREE char *cause = gt_strdup(gt_error());

		gt_keep_anywhere(*file);
		gt_error_set("%s", cause);
	}
	return result;
}

/* All but the last run of --repeat. One that fails is the last after all, and is left in `file`. */
static int run_earlier_repeats(struct gt_request *request, struct gt_runfile **file)
{
	GT_AUTO_FREE char *id = gt_format("%" PRIx64, (uint64_t)gt_real_now_ns() / 1000);
	off_t input_start = lseek(STDIN_FILENO, 0, SEEK_CUR);

	gt_pairs_set(&request->keeping.tags, GT_TAG_REPEAT, id);
	gt_say("the program runs %" PRId64 " times, with the tag " GT_TAG_REPEAT
	       "=%s. `report --pivot` takes those runs together, and `diff` takes the tag as a "
	       "side",
	       request->repeats, id);
	for (int64_t i = 1; i < request->repeats; i++) {
		int status = gt_run_program(request, false, file);

		if (status || !*file)
			return status ? status : -1;
		gt_runfile_close(*file);
		*file = NULL;
		if (input_start >= 0)
			lseek(STDIN_FILENO, input_start, SEEK_SET);
	}
	return 0;
}

int gt_profile(struct gt_request *request, struct gt_presentation *presentation)
{
	if (!request->command.count)
		return gt_fail("there is no program to run; try `gputally %s -- ./app`",
			       request->tracing.on ? "trace" : "stat");
	GT_EACH(word, request->command)
		gt_protect_input(*word);
	request->counting.by_range =
		presentation->view.by == GT_BY_RANGE || presentation->view.also & GT_BY(RANGE);
	request->counting.by_launch = presentation->view.by == GT_BY_LAUNCH;
	/* Ranks that each write a file must share no lock. */
	request->keeping.no_ledger |= gt_output_personalise(&presentation->output);
	if (request->repeats > 1 && request->keeping.no_ledger)
		return gt_fail("--repeat keeps its runs in the ledger, so it goes neither with "
			       "--no-ledger nor with a file for each rank");
	if (gt_presentation_open(presentation, stderr))
		return -1;
	if (presentation->output.stream == stderr && !gt_same(presentation->format->name, "table"))
		gt_progress_forbid_log();

	struct gt_runfile *file = NULL;
	int status = request->repeats > 1 ? run_earlier_repeats(request, &file) : 0, result = 0;

	if (!status)
		result = run_and_present(request, presentation, &file, &status);
	else if (file)
		result = gt_present(presentation, file);
	if (!file)
		return status;
	if (result >= 0 && request->tracing.on && sum_up(presentation, file))
		result = -1;
	gt_runfile_close(file);
	if (result < 0)
		return -1;
	/* The program's own failure says more than --strict does. */
	return result && !status ? GT_EXIT_OURS : status;
}
