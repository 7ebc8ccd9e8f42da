#include "record/sampling/sampling.h"

#include <sys/stat.h>

#include "backends/libraries.h"
#include "base/shared/config.h"
#include "record/sampling/attribution.h"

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

static void start_sampled(struct gt_sampling *sampling, struct gt_sampled_device *sampled)
{
	const struct gt_request *request = sampling->request;
	struct gt_device_sampler *sampler = &sampled->sampler;
	const struct gt_backend *backend = gt_backend_find(sampler->source.backend);
	int64_t usual =
		sampler->method->fine_ns ? sampler->method->fine_ns : sampler->method->coarse_ns;
	GT_AUTO_FREE char *wakeup = gt_format(
		"%s/" GT_WAKEUP_PREFIX "%s", sampling->recorder->folder, key_of(sampling, sampled));

	sampled->attribution = gt_attribution_open();
	sampled->filtered = gt_filter_is_set(&request->filter);
	sampled->joined_late = sampled->program_started;
	sampler->catalog =
		gt_backend_catalog(backend, sampler->source.chip, &sampling->targets->machine);
	if (!sampler->catalog)
		sampler->process.failure = gt_strdup(gt_error());
	else
		gt_device_sampler_start(
			sampler, &sampling->targets->machine, &sampling->recorder->run.metrics,
			request->counting.interval_ns ? request->counting.interval_ns : usual,
			sampled->joined_late || mkfifo(wakeup, 0600) ? NULL : wakeup);
}

static void start(struct gt_sampling *sampling)
{
	sampling->started = true;
	GT_EACH(sampled, sampling->devices)
		start_sampled(sampling, sampled);
}

void gt_sampling_start(struct gt_sampling *sampling, struct gt_pairs *config)
{
	if (sampling->at_once && sampling->devices.count) {
		gt_pairs_set(config, GT_CONFIG_WAKEUPS, sampling->recorder->folder);
		if (may_skip_timing(sampling->request))
			gt_pairs_set(config, GT_CONFIG_SKIP_TIMING, "yes");
		start(sampling);
	}
	GT_EACH(sampled, sampling->devices) {
		const struct gt_window_reader reader = reader_for(sampled);

		gt_sampler_process_await(&sampled->sampler.process, &reader);
		sampled->program_started = true;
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

/* A program that opens its GPU API itself, as Python does, shows its need only by using it. */
static void start_if_needed(struct gt_sampling *sampling)
{
	struct gt_strings names = {0};

	if (sampling->started || sampling->sources_seen == sampling->recorder->run.sources.count)
		return;
	sampling->sources_seen = sampling->recorder->run.sources.count;
	GT_EACH(source, sampling->recorder->run.sources)
		if (sampled_of(sampling, source->device))
			gt_strings_add(&names, source->backend);
	if (need_samplers(&names))
		start(sampling);
	gt_strings_free(&names);
}

void gt_sampling_read(struct gt_sampling *sampling)
{
	start_if_needed(sampling);
	GT_EACH(sampled, sampling->devices) {
		const struct gt_window_reader reader = reader_for(sampled);

		gt_sampler_process_read(&sampled->sampler.process, &reader);
	}
}

void gt_sampling_take_launch(struct gt_sampling *sampling, const struct gt_launch *launch)
{
	const struct gt_run *run = &sampling->recorder->run;

	start_if_needed(sampling);
	if (!sampling->started)
		return;
	sampling->untimed += (launch->flags & GT_LAUNCH_UNTIMED) != 0;

	struct gt_sampled_device *sampled = sampled_of(
		sampling, run->sources.items[run->kernels.items[launch->kernel].key.source].device);

	if (sampled)
		gt_sampled_device_take_launch(sampled, run, launch);
}

void gt_sampling_finish(struct gt_sampling *sampling)
{
	if (!sampling->started)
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

	for (size_t device = 0; device < sampling->recorder->run.devices.count; device++) {
		struct gt_sampled_device *sampled = sampled_of(sampling, device);

		if (!sampled)
			continue;
		sampling->recorder->run.mode = GT_MODE_SAMPLE;
		gt_sampled_device_conclude(sampled, &sampling->recorder->run, device,
					   &sampling->recorder->writer);
	}
}

void gt_sampling_close(struct gt_sampling *sampling)
{
	GT_EACH(sampled, sampling->devices) {
		gt_sampled_device_close(sampled);
		gt_catalog_close(sampled->sampler.catalog);
	}
	free(sampling->devices.items);
}
