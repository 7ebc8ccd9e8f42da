#include "cli/profile.h"

#include "base/protected.h"
#include "base/shared/clock.h"
#include "base/terminal.h"
#include "cli/recall.h"
#include "doctor/fault.h"
#include "formats/out/overview.h"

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

int gt_run_program(const struct gt_request *request, bool announce, struct gt_runfile **file)
{
	struct gt_session session;
	int status = -1;

	*file = NULL;
	if (gt_session_open(&session, request) == 0 && gt_session_start(&session) == 0) {
		bool has_warned = gt_recall_before(session.recorder.ledger, &session.recorder.run);

		/* The session itself announces several. */
		if (announce && gt_session_attempts(&session) == 1)
			gt_say("the counters need 1 pass, so the program will run once");

		int64_t start_ns = gt_real_now_ns();

		gt_session_run(&session);
		gt_session_diagnose(&session);
		*file = gt_session_finish(&session, &status);
		if (*file) {
			gt_recall_after(session.recorder.ledger, &(*file)->run, has_warned);
			gt_pairs_set_number(&(*file)->run.settings, GT_SETTING_START,
					    (gt_number)start_ns);
		}
	}
	if (!session.has_run) {
		gt_runfile_close(*file);
		*file = NULL;
	}
	gt_session_close(&session);
	return status;
}

int gt_profile(struct gt_request *request, struct gt_presentation *presentation)
{
	if (!request->command.count)
		return gt_fail("there is no program to run; try `gputally %s -- ./app`",
			       request->tracing.on ? "trace" : "stat");
	GT_EACH(word, request->command)
		gt_protect_input(*word);
	request->counting.by_range = presentation->view.by == GT_BY_RANGE;
	request->counting.by_launch = presentation->view.by == GT_BY_LAUNCH;
	/* Ranks that each write a file must share no lock. */
	request->keeping.no_ledger |= gt_output_personalise(&presentation->output);
	if (gt_presentation_open(presentation, stderr))
		return -1;

	struct gt_runfile *file;
	int status = gt_run_program(request, false, &file);

	if (!file)
		return status;

	int result = gt_present(presentation, file);

	if (result >= 0 && request->tracing.on && sum_up(presentation, file))
		result = -1;
	gt_runfile_close(file);
	if (result < 0)
		return -1;
	/* The program's own failure says more than --strict does. */
	return result && !status ? GT_EXIT_OURS : status;
}
