/* What the user should know about a finished run: why it is empty, what is missing, what was lost.
 */
#include "machine/libraries.h"
#include "session/family.h"
#include "session/internal.h"

void gt_session_look_at_libraries(struct gt_session *session)
{
	struct gt_pids family = gt_family_list();

	GT_EACH(pid, family)
		gt_libraries_loaded(&session->libraries, *pid);
	free(family.items);
}

static void number_devices(struct gt_session *session)
{
	GT_EACH(device, session->run.devices) {
		if (device->index != GT_UNKNOWN)
			continue;
		gt_backends_probe_until(&session->machine, device->key);

		const struct gt_device *known = gt_machine_add(&session->machine, device);

		device->index = known->index;
		gt_device_merge(device, known);
	}
}

static void explain_target(struct gt_session *session, size_t source,
			   const struct gt_target *target)
{
	struct gt_run *run = &session->run;
	int64_t passes = 0;
	int most_replays = 0;

	GT_EACH(metric, target->plan.unsupported)
		gt_run_caveat(run, source, GT_UNKNOWN, metric->key, GT_UNSUPPORTED, metric->value);
	if (target->failure) {
		gt_run_caveat(run, source, GT_UNKNOWN, NULL, GT_NOT_COLLECTED, target->failure);
		gt_run_notice(run, GT_WARNING, "no-plan", "%s is timed but not counted: %s",
			      target->chip, target->failure);
	}
	if (!session->request->per_kernel)
		gt_run_caveat(run, source, GT_UNKNOWN, NULL, GT_NOT_COLLECTED,
			      "--per-kernel 0 counts no launch");
	GT_EACH(pass, target->plan.passes) {
		passes += pass->replays;
		most_replays = pass->replays > most_replays ? pass->replays : most_replays;
	}
	if (passes > run->pass_count)
		run->pass_count = passes;
	if (most_replays > 1 && run->counters.count)
		gt_run_notice(run, GT_INFO, "replayed",
			      "%s took %d passes over one launch, with its memory restored between "
			      "them. Later passes find the caches warm",
			      target->plan.passes.count > 1 ? "some of the counters"
							    : "the counters",
			      most_replays);
}

static void explain_sources(struct gt_session *session)
{
	struct gt_run *run = &session->run;

	for (size_t position = 0; position < run->sources.count; position++) {
		const struct gt_source *source = &run->sources.items[position];
		const struct gt_backend *backend = gt_backend_find(source->backend);
		const struct gt_target *target = gt_session_target(session, backend, source->chip);

		if (target)
			explain_target(session, position, target);
		else if (backend && !(session->recovering && source->chip))
			gt_run_caveat(run, position, GT_UNKNOWN, NULL,
				      source->chip ? GT_NOT_COLLECTED : GT_UNSUPPORTED,
				      backend->why_no_counters);
	}
}

/* A back end's findings matter most when they kept its collector out of the program. */
static bool program_uses(const struct gt_session *session, const char *name)
{
	const struct gt_backend *backend;

	GT_EACH(library, session->libraries)
		if (gt_api_of_library(*library, &backend) && backend &&
		    gt_same(backend->name, name))
			return true;
	return gt_strings_find(&session->attached, name) >= 0;
}

static bool bears_on_run(const struct gt_session *session, const struct gt_finding *finding)
{
	if (finding->level == GT_INFO)
		return false;

	bool device_matters = !finding->device || !session->launch_count;

	GT_EACH(device, session->run.devices)
		device_matters |= gt_same(device->key, finding->device);
	return device_matters && (!finding->backend || program_uses(session, finding->backend));
}

static void add_findings(struct gt_session *session)
{
	GT_EACH(finding, session->machine.findings)
		if (bears_on_run(session, finding))
			gt_run_notice(&session->run, finding->level, finding->code, "%s; %s",
				      finding->text, finding->remedy);
}

static void explain_losses(struct gt_session *session)
{
	struct gt_run *run = &session->run;

	if (session->lost_launches)
		gt_run_notice(run, GT_WARNING, "launches-lost",
			      "%s launch%s still in flight or not yet reported when the program "
			      "ended, and %s left out",
			      gt_grouped(session->lost_launches).text,
			      session->lost_launches == 1 ? " was" : "es were",
			      session->lost_launches == 1 ? "is" : "are");
	if (session->dropped_records || session->out_of_room)
		gt_run_notice(run, GT_ERROR, "spool-full",
			      "launches are missing, because there was no room for them in %s; set "
			      "TMPDIR to a folder with more space, and check `ulimit -f`",
			      session->folder);
	if (session->damaged_records)
		gt_run_notice(
			run, GT_WARNING, "spool-damaged",
			"%s torn or overwritten record%s dropped; unless the program was killed, "
			"it wrote to memory that is not its own",
			gt_grouped(session->damaged_records).text,
			session->damaged_records == 1 ? " was" : "s were");
}

static bool is_in_use(const struct gt_session *session, const struct gt_backend *wanted)
{
	GT_EACH(backend, session->backends)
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
				&session->run, GT_WARNING, "api-unsupported",
				"the program uses %s, which this build of gputally does not see",
				api);
		else if (!is_in_use(session, backend))
			gt_run_notice(&session->run, GT_WARNING, "api-unsupported",
				      "the program uses %s, which --backend %s does not see", api,
				      session->request->backend);
		else
			gt_run_notice(
				&session->run, GT_WARNING, "collector-not-loaded",
				"the program has %s's library, but never loaded our collector: "
				"%s%s",
				api,
				gt_run_exit_status(&session->run)
					? "it failed, perhaps before its first call. Otherwise, "
					: "",
				backend->when_absent);
	}
	return explained;
}

static void explain_empty_run(struct gt_session *session)
{
	struct gt_run *run = &session->run;
	const struct gt_request *request = session->request;
	bool filtered = request->kernel || request->skip || request->count != GT_EVERY_LAUNCH ||
			request->devices.count || request->range;

	GT_EACH(notice, run->notices)
		if (notice->level == GT_ERROR)
			return;
	if (session->lost_launches)
		return;
	if (run->kernels.count && filtered)
		gt_run_notice(run, GT_WARNING, "filter-matched-nothing",
			      "kernels ran, but none passed --kernel, --range, --skip, --count and "
			      "--device; "
			      "run without them to see what there is");
	else if (session->attached.count)
		gt_run_notice(run, GT_WARNING, "no-kernels",
			      "the program started %s, but no kernel ran",
			      gt_backend_find(session->attached.items[0])->api);
	else if (!explain_unseen_apis(session))
		gt_run_notice(
			run, GT_WARNING, "no-gpu-api",
			"the program used no GPU: no process of it was seen to load a GPU API");
}

void gt_session_explain_devices(struct gt_session *session)
{
	number_devices(session);
	explain_sources(session);
}

void gt_session_explain(struct gt_session *session)
{
	gt_session_explain_devices(session);
	if (session->machine.program)
		gt_libraries_linked(&session->libraries, session->machine.program);
	add_findings(session);
	explain_losses(session);
	if (!session->launch_count)
		explain_empty_run(session);
}
