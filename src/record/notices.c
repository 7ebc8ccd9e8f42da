/* What only a live session can tell of a run: what stood in the way, and why it is empty. */
#include <inttypes.h>

#include "backends/libraries.h"
#include "record/session.h"

/* A back end's findings matter most when they kept its collector out of the program. */
static bool program_uses(const struct gt_session *session, const char *name)
{
	const struct gt_backend *backend;

	GT_EACH(library, session->libraries)
		if (gt_api_of_library(*library, &backend) && backend &&
		    gt_same(backend->name, name))
			return true;
	return gt_strings_find(&session->intake.attached, name) >= 0;
}
#include "run/kernel_names.h"

static bool bears_on_run(const struct gt_session *session, const struct gt_finding *finding)
{
	if (finding->level == GT_INFO)
		return false;

	bool device_matters = !finding->device || !session->intake.launch_count;

	GT_EACH(device, session->recorder.run.devices)
		device_matters |= gt_same(device->key, finding->device);
	return device_matters && (!finding->backend || program_uses(session, finding->backend));
}

static void add_findings(struct gt_session *session)
{
	GT_EACH(finding, session->targets.machine.findings)
		if (bears_on_run(session, finding))
			gt_run_notice(&session->recorder.run, finding->level, finding->code,
				      "%s; %s", finding->text, finding->remedy);
}

static bool is_in_use(const struct gt_session *session, const struct gt_backend *wanted)
{
	GT_EACH(backend, session->targets.backends)
		if (*backend == wanted)
			return true;
	return false;
}

/* False when no library of a GPU API was seen. */
static bool explain_unseen_apis(struct gt_session *session)
{
	bool explained = false;

	GT_EACH(library, session->libraries) {
		const struct gt_backend *backend;
		const char *api = gt_api_of_library(*library, &backend);

		if (!api)
			continue;
		explained = true;
		if (!backend)
			gt_run_notice(
				&session->recorder.run, GT_WARNING, "api-unsupported",
				"the program uses %s, which this build of gputally does not see",
				api);
		else if (!is_in_use(session, backend))
			gt_run_notice(&session->recorder.run, GT_WARNING, "api-unsupported",
				      "the program uses %s, which --backend %s does not see", api,
				      session->request->where.backend);
		else
			gt_run_notice(
				&session->recorder.run, GT_WARNING, "collector-not-loaded",
				"the program has %s's library, but never loaded our collector: "
				"%s%s",
				api,
				gt_run_exit_status(&session->recorder.run)
					? "it failed, perhaps before its first call. Otherwise, "
					: "",
				backend->when_absent);
	}
	return explained;
}

static void explain_filters(struct gt_run *run, uint64_t matching)
{
	GT_AUTO_FREE char *names = gt_run_kernel_names(run);

	if (matching)
		gt_run_notice(run, GT_WARNING, "filter-matched-nothing",
			      "kernels ran, but none is in the range of launches that was asked "
			      "for; the launches are 0 to %" PRIu64,
			      matching - 1);
	else
		gt_run_notice(run, GT_WARNING, "filter-matched-nothing",
			      "kernels ran, but none passed --kernel, --range and --device; the "
			      "kernels are %s",
			      names);
}

static void explain_empty_run(struct gt_session *session)
{
	struct gt_run *run = &session->recorder.run;
	const struct gt_request *request = session->request;
	bool filtered = gt_filter_is_set(&request->filter) || request->where.devices.count;

	GT_EACH(notice, run->notices)
		if (notice->level == GT_ERROR)
			return;
	if (session->intake.losses[GT_LOST_LAUNCHES])
		return;
	if (run->kernels.count && filtered)
		explain_filters(run, session->intake.most_matching);
	else if (session->intake.attached.count)
		gt_run_notice(run, GT_WARNING, "no-kernels",
			      "the program started %s, but no kernel ran",
			      gt_backend_find(session->intake.attached.items[0])->api);
	else if (!explain_unseen_apis(session))
		gt_run_notice(
			run, GT_WARNING, "no-gpu-api",
			"the program used no GPU: no process of it was seen to load a GPU API");
}

void gt_session_explain(struct gt_session *session)
{
	if (session->targets.machine.program)
		gt_libraries_linked(&session->libraries, session->targets.machine.program);
	add_findings(session);
	if (!session->intake.launch_count)
		explain_empty_run(session);
}
