#include "cli/profile.h"

#include "report/overview.h"
#include "report/terminal.h"

/* A timeline that went into a file for a viewer is still summed up on the terminal. */
static int sum_up(const struct gt_presentation *presentation, struct gt_runfile *file)
{
	const char *format = presentation->format->name, *path = presentation->output.path;
	struct gt_style style = gt_style_for(stderr);

	if (!path || gt_same(path, "-") ||
	    !(gt_same(format, "perfetto") || gt_same(format, "chrome")))
		return 0;
	style.top = presentation->top ? presentation->top : style.top;
	gt_say("wrote %s, which ui.perfetto.dev opens", path);
	return gt_put_overview(stderr, &style, file);
}

int gt_profile(struct gt_request *request, struct gt_presentation *presentation)
{
	if (!request->command.count)
		return gt_fail("there is no program to run; try `gputally %s -- ./app`",
			       request->trace ? "trace" : "stat");
	request->by_range = presentation->view.by == GT_BY_RANGE;
	request->by_launch = presentation->view.by == GT_BY_LAUNCH;
	/* Ranks that each write a file must share no lock. */
	request->no_ledger |= gt_output_personalise(&presentation->output);
	if (gt_presentation_open(presentation, stderr))
		return -1;

	struct gt_session *session = gt_session_open(request);
	int status = session ? gt_session_run(session) : -1;
	bool has_run = status >= 0 && gt_session_file(session);
	struct gt_runfile *file = has_run ? gt_runfile_open(gt_session_file(session)) : NULL;

	gt_session_close(session);
	if (!has_run)
		return status;

	int result = file ? gt_present(presentation, file) : -1;

	if (result >= 0 && request->trace && sum_up(presentation, file))
		result = -1;
	gt_runfile_close(file);
	if (result < 0)
		return -1;
	/* The program's own failure says more than --strict does. */
	return result && !status ? GT_EXIT_OURS : status;
}
