/* --mode sample: a sampler on each device reads its counters, and the collectors only time. */
#include <sys/stat.h>

#include "machine/libraries.h"
#include "sampling/survey.h"
#include "session/stage.h"
#include "spool/orders.h"

struct sampling {
	GT_ARRAY(struct gt_survey) surveys; /* complete before the first one starts */
	size_t sources_seen;
	uint64_t spared;       /* launches */
	bool at_once, started; /* `at_once`: before the program, not when it needs it */
};

static const char *key_of(const struct gt_session *session, const struct gt_survey *survey)
{
	return session->machine.devices.items[survey->meter.source.device].key;
}

static struct gt_feed_reader reader_for(struct gt_survey *survey)
{
	return (struct gt_feed_reader){gt_survey_take_window, survey};
}

/* With --backend opencl, no back end that can sample is in use, but its sampler is still wanted. */
static void add_surveys(struct gt_session *session, struct sampling *sampling, bool asked)
{
	for (const struct gt_backend *const *each = gt_backends; *each; each++) {
		const struct gt_sampler *sampler = (*each)->sampler;
		bool in_use = !session->request->backend ||
			      gt_same(session->request->backend, (*each)->name);

		if (!sampler || !(sampler->serves_other_apis || (asked && in_use)))
			continue;
		gt_backend_probe(*each, &session->machine);
		GT_EACH(source, session->machine.sources) {
			const char *key = session->machine.devices.items[source->device].key;

			if (source->chip && gt_same(source->backend, (*each)->name) &&
			    (!session->device_keys.count ||
			     gt_strings_find(&session->device_keys, key) >= 0))
				GT_PUSH(sampling->surveys)->meter =
					(struct gt_meter){.sampler = sampler, .source = *source};
		}
	}
}

/* Whether these back ends, by name, have no counters but those of the samplers. */
static bool need_samplers(const struct gt_strings *names)
{
	bool need = false;

	GT_EACH(name, *names) {
		const struct gt_backend *backend = gt_backend_find(*name);

		if (backend->sampler || backend->only_when_named)
			return false;
		need = true;
	}
	return need;
}

static bool program_needs_samplers(const struct gt_session *session)
{
	struct gt_strings libraries = {0}, names = {0};
	const struct gt_backend *backend;

	if (session->request->backend)
		gt_strings_add(&names, session->request->backend);
	else if (session->machine.program)
		gt_libraries_linked(&libraries, session->machine.program);
	GT_EACH(library, libraries)
		if (gt_api_of_library(*library, &backend) && backend)
			gt_strings_add(&names, backend->name);

	bool needs = need_samplers(&names);

	gt_strings_free(&libraries);
	gt_strings_free(&names);
	return needs;
}

static int check_request(const struct gt_request *request, const struct sampling *sampling,
			 bool asked)
{
	if (request->interval_ns && !asked)
		return gt_fail("--interval is for --mode sample");
	if (asked && request->passes != GT_ROTATE)
		return gt_fail(
			"--passes %s is for --mode exact; in sampling, sets of counters take turns",
			gt_passes_names[request->passes]);
	if (request->interval_ns > GT_LONGEST_INTERVAL_NS)
		return gt_fail("--interval must be %s or less",
			       gt_scaled(GT_LONGEST_INTERVAL_NS, "ns").text);
	GT_EACH(survey, sampling->surveys)
		if (request->interval_ns &&
		    request->interval_ns < survey->meter.sampler->shortest_ns)
			return gt_fail("--interval must be %s or more on %s",
				       gt_scaled(survey->meter.sampler->shortest_ns, "ns").text,
				       survey->meter.source.chip);
	return 0;
}

static void take_targets(struct gt_session *session, const struct sampling *sampling)
{
	GT_EACH(survey, sampling->surveys)
		GT_EACH(source, session->machine.sources) {
			struct gt_target *target = gt_session_target(
				session, gt_backend_find(source->backend), source->chip);

			if (target && source->device == survey->meter.source.device)
				target->taken = true;
		}
}

/* Only when full speed is asked for by name, and nothing else needs the time of each launch. */
static bool may_spare(const struct gt_request *request)
{
	return gt_same(request->mode, "sample") && request->per_kernel != GT_EVERY_LAUNCH &&
	       !request->trace && !request->by_launch && !request->stall_ns;
}

static int choose(struct gt_session *session, void **state)
{
	const struct gt_request *request = session->request;
	bool asked = gt_same(request->mode, "sample") || (!request->mode && request->interval_ns);
	bool may = !request->mode && request->per_kernel && request->passes == GT_ROTATE &&
		   (!request->backend || !gt_backend_find(request->backend)->only_when_named);
	struct sampling *sampling = *state = gt_alloc(1, sizeof(*sampling));

	if (asked || may)
		add_surveys(session, sampling, asked);
	sampling->at_once = asked || (sampling->surveys.count && program_needs_samplers(session));
	if (sampling->at_once)
		take_targets(session, sampling);
	if (asked && !sampling->surveys.count)
		gt_run_notice(&session->run, GT_WARNING, "no-sampler",
			      "no device here can be sampled, so this run is in exact mode; "
			      "`gputally doctor` says why");
	if (asked)
		gt_metric_set(&session->run.mode, sampling->surveys.count ? "sample" : "exact");
	return check_request(request, sampling, asked);
}

static void start_survey(struct gt_session *session, struct gt_survey *survey)
{
	const struct gt_request *request = session->request;
	struct gt_meter *meter = &survey->meter;
	const struct gt_backend *backend = gt_backend_find(meter->source.backend);
	int64_t usual =
		meter->sampler->fine_ns ? meter->sampler->fine_ns : meter->sampler->coarse_ns;
	char *bell = gt_format("%s/" GT_BELL_PREFIX "%s", session->folder, key_of(session, survey));

	survey->attribution = gt_attribution_open();
	survey->filtered = request->kernel || request->range || request->skip ||
			   request->count != GT_EVERY_LAUNCH;
	survey->joined_late = survey->program_started;
	meter->catalog = gt_backend_catalog(backend, meter->source.chip, &session->machine);
	if (!meter->catalog)
		meter->feed.failure = gt_strdup(gt_error());
	else
		gt_meter_start(meter, &session->machine, &session->run.metrics,
			       request->interval_ns ? request->interval_ns : usual,
			       survey->joined_late || mkfifo(bell, 0600) ? NULL : bell);
	free(bell);
}

static void start(struct gt_session *session, struct sampling *sampling)
{
	sampling->started = true;
	GT_EACH(survey, sampling->surveys)
		start_survey(session, survey);
}

static int before_program(struct gt_session *session, void **state)
{
	struct sampling *sampling = *state;

	if (sampling->at_once && sampling->surveys.count) {
		gt_pairs_set(&session->setup.orders, GT_ORDER_BELLS, session->folder);
		if (may_spare(session->request))
			gt_pairs_set(&session->setup.orders, GT_ORDER_SPARE, "yes");
		start(session, sampling);
	}
	GT_EACH(survey, sampling->surveys) {
		const struct gt_feed_reader reader = reader_for(survey);

		gt_feed_await(&survey->meter.feed, &reader);
		survey->program_started = true;
	}
	return 0;
}

static struct gt_survey *survey_of(const struct gt_session *session,
				   const struct sampling *sampling, size_t device)
{
	GT_EACH(survey, sampling->surveys)
		if (gt_same(key_of(session, survey), session->run.devices.items[device].key))
			return survey;
	return NULL;
}

/* A program that opens its GPU API itself, as Python does, shows its need only by using it. */
static void start_if_needed(struct gt_session *session, struct sampling *sampling)
{
	struct gt_strings names = {0};

	if (sampling->started || sampling->sources_seen == session->run.sources.count)
		return;
	sampling->sources_seen = session->run.sources.count;
	GT_EACH(source, session->run.sources)
		if (survey_of(session, sampling, source->device))
			gt_strings_add(&names, source->backend);
	if (need_samplers(&names))
		start(session, sampling);
	gt_strings_free(&names);
}

static int while_running(struct gt_session *session, void **state)
{
	struct sampling *sampling = *state;

	start_if_needed(session, sampling);
	GT_EACH(survey, sampling->surveys) {
		const struct gt_feed_reader reader = reader_for(survey);

		gt_feed_read(&survey->meter.feed, &reader);
	}
	return 0;
}

static bool take_launch(struct gt_session *session, void **state, struct gt_launch *launch)
{
	const struct gt_run *run = &session->run;
	struct sampling *sampling = *state;

	if (sampling)
		start_if_needed(session, sampling);
	if (!sampling || !sampling->started)
		return true;
	sampling->spared += (launch->flags & GT_LAUNCH_SPARED) != 0;

	struct gt_survey *survey =
		survey_of(session, sampling,
			  run->sources.items[run->kernels.items[launch->kernel].source].device);

	if (survey)
		gt_survey_take_launch(survey, run, launch);
	return true;
}

static int after_program(struct gt_session *session, void **state)
{
	struct sampling *sampling = *state;

	if (!sampling || !sampling->started)
		return 0;
	if (sampling->spared)
		gt_run_notice(&session->run, GT_INFO, "launches-untimed",
			      "%s launches of short, steady kernels were not timed, to keep the "
			      "program's speed. Timelines leave them out, and a slow one would be "
			      "missed; --per-kernel all times every launch",
			      gt_grouped(sampling->spared).text);
	GT_EACH(survey, sampling->surveys)
		gt_feed_wind_up(&survey->meter.feed);
	GT_EACH(survey, sampling->surveys) {
		const struct gt_feed_reader reader = reader_for(survey);

		gt_feed_finish(&survey->meter.feed, &reader);
	}

	struct gt_sample_writer *writer =
		session->write_failure ? NULL : gt_sample_writer_open(session->writer);

	for (size_t device = 0; device < session->run.devices.count; device++) {
		struct gt_survey *survey = survey_of(session, sampling, device);

		if (!survey)
			continue;
		gt_metric_set(&session->run.mode, "sample");
		gt_survey_conclude(survey, &session->run, device, writer);
	}
	if (gt_sample_writer_close(writer) && !session->write_failure)
		session->write_failure = gt_strdup(gt_error());
	return 0;
}

static int release(struct gt_session *session, void **state)
{
	struct sampling *sampling = *state;

	(void)session;
	if (!sampling)
		return 0;
	GT_EACH(survey, sampling->surveys) {
		gt_survey_close(survey);
		gt_catalog_close(survey->meter.catalog);
	}
	free(sampling->surveys.items);
	free(sampling);
	return 0;
}

const struct gt_stage gt_stage_sample = {
	.order = 60,
	.at = {[GT_BEFORE_PLANNING] = choose,
	       [GT_BEFORE_PROGRAM] = before_program,
	       [GT_WHILE_RUNNING] = while_running,
	       [GT_AFTER_PROGRAM] = after_program,
	       [GT_AT_CLOSE] = release},
	.launch = take_launch,
};
