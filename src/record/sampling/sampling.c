#include "record/sampling/sampling.h"

#include <sys/stat.h>

#include "backends/libraries.h"
#include "base/shared/config.h"
#include "base/shared/ranks.h"
#include "metrics/custom.h"
#include "record/sampling/attribution.h"
#include "run/samples.h"

/* Estimates are saved after this long, and then each time the run has grown by a part. */
#define FIRST_SAVE_NS (3 * GT_NS_PER_S)
#define SAVE_GROWTH 8

static const char *key_of(const struct gt_sampling *sampling,
			  const struct gt_sampled_device *sampled)
{
	return sampling->targets->machine.devices.items[sampled->sampler.source.device].key;
}

static struct gt_window_reader reader_for(struct gt_sampled_device *sampled)
{
	return (struct gt_window_reader){gt_sampled_device_take_window, sampled};
}

/* With --backend opencl, no back end that can sample is in use, but its sampler is still wanted. */
static void add_devices(struct gt_sampling *sampling, bool asked)
{
	GT_EACH_BACKEND(each) {
		const struct gt_sampler *sampler = (*each)->sampler;
		bool in_use = !sampling->request->where.backend ||
			      gt_same(sampling->request->where.backend, (*each)->name);

		if (!sampler || !(sampler->serves_other_apis || (asked && in_use)))
			continue;
		gt_backend_probe(*each, &sampling->targets->machine);
		GT_EACH(source, sampling->targets->machine.sources) {
			const char *key =
				sampling->targets->machine.devices.items[source->device].key;

			if (source->chip && gt_same(source->backend, (*each)->name) &&
			    (!sampling->targets->device_keys.count ||
			     gt_strings_find(&sampling->targets->device_keys, key) >= 0))
				GT_PUSH(sampling->devices)->sampler = (struct gt_device_sampler){
					.method = sampler, .source = *source};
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

static bool program_needs_samplers(const struct gt_sampling *sampling)
{
	GT_AUTO_STRINGS struct gt_strings libraries = {0}, names = {0};
	const struct gt_backend *backend;

	if (sampling->request->where.backend)
		gt_strings_add(&names, sampling->request->where.backend);
	else if (sampling->targets->machine.program)
		gt_libraries_linked(&libraries, sampling->targets->machine.program);
	GT_EACH(library, libraries)
		if (gt_api_of_library(*library, &backend) && backend)
			gt_strings_add(&names, backend->name);
	return need_samplers(&names);
}

static int check_request(const struct gt_request *request, const struct gt_sampling *sampling,
			 bool asked)
{
	if (request->counting.interval_ns && !asked)
		return gt_fail("--interval is for --mode sample");
	if (asked && request->counting.passes != GT_ROTATE)
		return gt_fail(
			"--passes %s is for --mode exact; in sampling, sets of counters take turns",
			gt_passes_names[request->counting.passes]);
	if (request->counting.interval_ns > GT_LONGEST_INTERVAL_NS)
		return gt_fail("--interval must be %s or less",
			       gt_scaled(GT_LONGEST_INTERVAL_NS, "ns").text);
	GT_EACH(sampled, sampling->devices)
		if (request->counting.interval_ns &&
		    request->counting.interval_ns < sampled->sampler.method->shortest_ns)
			return gt_fail("--interval must be %s or more on %s",
				       gt_scaled(sampled->sampler.method->shortest_ns, "ns").text,
				       sampled->sampler.source.chip);
	return 0;
}

static void take_targets(const struct gt_sampling *sampling)
{
	GT_EACH(sampled, sampling->devices)
		GT_EACH(source, sampling->targets->machine.sources) {
			struct gt_target *target = gt_target_of(sampling->targets, source);

			if (target && source->device == sampled->sampler.source.device)
				target->sampled = true;
		}
}

/* Only when full speed is asked for by name, and nothing else needs the time of each launch. */
static bool may_skip_timing(const struct gt_request *request)
{
	return request->counting.mode == GT_MODE_SAMPLE &&
	       request->counting.per_kernel != GT_EVERY_LAUNCH && !request->tracing.on &&
	       !request->counting.by_launch && !request->limits.stall_ns;
}

/*
 * Samples give no launch a value of its own, and show no stall. A device's samples would also hold
 * the ranks that are left out, unless we are the one rank that uses it.
 */
static bool needs_counted_launches(const struct gt_request *request)
{
	const char *ranks = request->counting.ranks;
	int64_t rank = gt_launcher_rank();

	return request->counting.per_kernel != GT_SPREAD_LAUNCHES || request->counting.by_launch ||
	       request->limits.stall_ns || (ranks && (rank < 0 || gt_ranks_hold(ranks, rank) <= 0));
}

int gt_sampling_choose(struct gt_sampling *sampling)
{
	const struct gt_request *request = sampling->request;
	bool asked = request->counting.mode == GT_MODE_SAMPLE ||
		     (!request->counting.mode && request->counting.interval_ns);
	bool may = !request->counting.mode && request->counting.per_kernel &&
		   request->counting.passes == GT_ROTATE &&
		   (!request->where.backend ||
		    !gt_backend_find(request->where.backend)->only_when_named);

	if (asked || may)
		add_devices(sampling, asked);
	sampling->replaces_counting = may && !needs_counted_launches(request);
	sampling->at_once = asked || (sampling->devices.count && program_needs_samplers(sampling));
	if (sampling->at_once)
		take_targets(sampling);
	if (asked && !sampling->devices.count)
		gt_run_notice(&sampling->recorder->run, GT_WARNING, "no-sampler",
			      "no device here can be sampled, so this run is in exact mode; "
			      "`gputally doctor` says why");
	else if (asked)
		sampling->recorder->run.mode = GT_MODE_SAMPLE;
	return check_request(request, sampling, asked);
}

/* Whether samples give, with no turns, all that counting would. */
static bool can_replace_counting(const struct gt_sampling *sampling,
				 const struct gt_device_sampler *sampler)
{
	const struct gt_target *target = gt_target_of(sampling->targets, &sampler->source);

	GT_EACH(metric, sampler->plan.plan.unsupported)
		if (target && !target->failure &&
		    !gt_pairs_get(&target->plan.unsupported, metric->key))
			return false;
	return !sampler->process.failure && sampler->plan.plan.passes.count == 1;
}

/* `api` is the back end that wants it. */
static void start_sampled(struct gt_sampling *sampling, struct gt_sampled_device *sampled,
			  const char *api)
{
	const struct gt_request *request = sampling->request;
	const struct gt_machine *machine = &sampling->targets->machine;
	struct gt_device_sampler *sampler = &sampled->sampler;
	const struct gt_backend *backend = gt_backend_find(sampler->source.backend);
	int64_t usual =
		sampler->method->fine_ns ? sampler->method->fine_ns : sampler->method->coarse_ns;
	GT_AUTO_FREE char *wakeup = gt_format(
		"%s/" GT_WAKEUP_PREFIX "%s", sampling->recorder->folder, key_of(sampling, sampled));

	sampled->may_decline = gt_same(api, backend->name);
	sampled->state = GT_SAMPLER_DECLINED;
	if (sampled->may_decline && !sampling->replaces_counting)
		return;
	sampler->catalog = gt_backend_catalog(backend, sampler->source.chip, machine);
	if (sampler->catalog) {
		gt_definitions_apply(&request->counting.definitions, sampler->catalog);
		gt_device_sampler_plan(sampler, machine, &sampling->recorder->run.metrics);
	} else {
		sampler->process.failure = gt_strdup(gt_error());
	}
	if (sampled->may_decline && !can_replace_counting(sampling, sampler))
		return;
	sampled->state = GT_SAMPLER_STARTING;
	sampled->attribution = gt_attribution_open();
	if (sampler->method->sees_copies)
		gt_attribution_expect_all_work(sampled->attribution);
	sampler->short_windows = api ? sampled->may_decline : !program_needs_samplers(sampling);
	if (sampler->short_windows && sampler->method->own_fine_ns)
		usual = sampler->method->own_fine_ns;
	sampled->filtered = gt_filter_is_set(&request->filter) &&
			    !(sampler->method->sees_copies && sampler->short_windows);
	gt_device_sampler_run(sampler, machine,
			      request->counting.interval_ns ? request->counting.interval_ns : usual,
			      mkfifo(wakeup, 0600) ? NULL : wakeup);
}

/* Where the sampler cannot start, or would see another process's work, the collectors count. */
static void settle(struct gt_sampling *sampling, struct gt_sampled_device *sampled)
{
	bool is_shared = gt_sampled_device_was_busy(sampled);

	sampled->program_started = true;
	sampled->state = GT_SAMPLER_AT_WORK;
	if (!sampling->began_ns)
		sampling->began_ns = gt_now_ns();
	if (!sampled->may_decline || (!is_shared && !sampled->sampler.process.failure))
		return;
	if (is_shared)
		gt_run_notice(&sampling->recorder->run, GT_INFO, "not-sampled",
			      "device %d was busy before the program used it, and samples would "
			      "mix in that "
			      "work, so chosen launches were counted alone instead",
			      (int)sampled->sampler.source.device);
	gt_sampler_process_close(&sampled->sampler.process);
	sampled->state = GT_SAMPLER_DECLINED;
}

void gt_sampling_start(struct gt_sampling *sampling, struct gt_pairs *config)
{
	if (!sampling->devices.count)
		return;
	gt_pairs_set(config, GT_CONFIG_WAKEUPS, sampling->recorder->folder);
	if (!sampling->at_once)
		return;
	if (may_skip_timing(sampling->request))
		gt_pairs_set(config, GT_CONFIG_SKIP_TIMING, "yes");
	GT_EACH(sampled, sampling->devices)
		start_sampled(sampling, sampled, NULL);
	GT_EACH(sampled, sampling->devices) {
		const struct gt_window_reader reader = reader_for(sampled);

		gt_sampler_process_await(&sampled->sampler.process, &reader);
		settle(sampling, sampled);
	}
}

void gt_sampling_tell(const struct gt_sampling *sampling, struct gt_control *control)
{
	GT_EACH(sampled, sampling->devices) {
		const char *key = key_of(sampling, sampled);

		gt_control_add(control, GT_CONFIG_MAY_SAMPLE, key);
		gt_control_add(control, GT_CONFIG_SETTLED,
			       sampled->state > GT_SAMPLER_STARTING ? key : NULL);
		gt_control_add(control, GT_CONFIG_SAMPLED,
			       sampled->state == GT_SAMPLER_AT_WORK ? key : NULL);
	}
}

static struct gt_sampled_device *sampled_of(const struct gt_sampling *sampling, size_t device)
{
	GT_EACH(sampled, sampling->devices)
		if (gt_same(key_of(sampling, sampled),
			    sampling->recorder->run.devices.items[device].key))
			return sampled;
	return NULL;
}

/* A collector that has announced its device waits for this. True if one is settled already. */
static bool start_for_new_sources(struct gt_sampling *sampling)
{
	const struct gt_run *run = &sampling->recorder->run;
	bool settled = false;

	while (sampling->sources_seen < run->sources.count) {
		const struct gt_source *source = &run->sources.items[sampling->sources_seen++];
		struct gt_sampled_device *sampled = sampled_of(sampling, source->device);

		if (!sampled || sampled->state)
			continue;
		start_sampled(sampling, sampled, source->backend);
		settled |= sampled->state == GT_SAMPLER_DECLINED;
	}
	return settled;
}

bool gt_sampling_read(struct gt_sampling *sampling)
{
	bool settled = start_for_new_sources(sampling);

	GT_EACH(sampled, sampling->devices) {
		const struct gt_window_reader reader = reader_for(sampled);
		struct gt_sampler_process *process = &sampled->sampler.process;

		gt_sampler_process_read(process, &reader);
		if (sampled->state == GT_SAMPLER_STARTING &&
		    gt_sampler_process_has_started(process)) {
			settle(sampling, sampled);
			settled = true;
		}
	}
	return settled;
}

static struct gt_sampled_device *at_work_on(const struct gt_sampling *sampling, size_t device)
{
	struct gt_sampled_device *sampled =
		sampling->began_ns ? sampled_of(sampling, device) : NULL;

	return sampled && sampled->state == GT_SAMPLER_AT_WORK ? sampled : NULL;
}

void gt_sampling_take_launch(struct gt_sampling *sampling, const struct gt_launch *launch)
{
	const struct gt_run *run = &sampling->recorder->run;
	struct gt_sampled_device *sampled = at_work_on(
		sampling, run->sources.items[run->kernels.items[launch->kernel].key.source].device);

	sampling->untimed += (launch->flags & GT_LAUNCH_UNTIMED) != 0;
	sampling->any_counted |= launch->reading_count > 0;
	if (sampled)
		gt_sampled_device_take_launch(sampled, run, launch);
}

void gt_sampling_take_other_work(struct gt_sampling *sampling, size_t source,
				 const struct gt_record_other_work *work)
{
	struct gt_sampled_device *sampled =
		at_work_on(sampling, sampling->recorder->run.sources.items[source].device);

	if (sampled)
		gt_sampled_device_take_other_work(sampled, work->kind, work->start_ns,
						  work->end_ns);
}

static bool store(struct gt_sampling *sampling, __typeof__(gt_sampled_device_save) *how)
{
	struct gt_recorder *recorder = sampling->recorder;
	bool any = false;

	gt_drop_estimates(&recorder->writer);
	for (size_t device = 0; device < recorder->run.devices.count; device++) {
		struct gt_sampled_device *sampled = at_work_on(sampling, device);

		if (!sampled)
			continue;
		recorder->run.mode = sampling->any_counted ? GT_MODE_MIXED : GT_MODE_SAMPLE;
		how(sampled, &recorder->run, device, &recorder->writer);
		any = true;
	}
	return any;
}

bool gt_sampling_save(struct gt_sampling *sampling)
{
	int64_t now = gt_now_ns();

	if (!sampling->began_ns || now < sampling->began_ns + FIRST_SAVE_NS ||
	    now < sampling->save_at_ns)
		return false;
	sampling->save_at_ns = now + FIRST_SAVE_NS + (now - sampling->began_ns) / SAVE_GROWTH;
	return store(sampling, gt_sampled_device_save);
}

void gt_sampling_finish(struct gt_sampling *sampling)
{
	if (!sampling->began_ns)
		return;
	if (sampling->untimed)
		gt_run_notice(&sampling->recorder->run, GT_INFO, "launches-untimed",
			      "%s launches of short, steady kernels were not timed, to keep the "
			      "program's speed. Timelines leave them out, and a slow one would be "
			      "missed; --per-kernel all times every launch",
			      gt_grouped(sampling->untimed).text);
	GT_EACH(sampled, sampling->devices)
		gt_sampler_process_wind_up(&sampled->sampler.process);
	GT_EACH(sampled, sampling->devices) {
		const struct gt_window_reader reader = reader_for(sampled);

		gt_sampler_process_finish(&sampled->sampler.process, &reader);
	}
	store(sampling, gt_sampled_device_conclude);
}

void gt_sampling_close(struct gt_sampling *sampling)
{
	GT_EACH(sampled, sampling->devices) {
		gt_sampled_device_close(sampled);
		gt_catalog_close(sampled->sampler.catalog);
	}
	free(sampling->devices.items);
}
