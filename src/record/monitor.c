#include "record/monitor.h"

#include <math.h>
#include <unistd.h>

#include "backends/backend.h"
#include "backends/levels.h"
#include "metrics/definitions.h"
#include "metrics/unknown.h"
#include "run/samples.h"

#define COUNTER_INTERVAL_NS (10 * GT_NS_PER_MS)
#define LONGEST_LEVEL_INTERVAL_NS (5 * GT_NS_PER_S)

static const char *const usual_metrics[] = {"dram_bandwidth", "dram_read_bytes", "dram_write_bytes",
					    "l1_hit_rate",    "l2_hit_rate",     "instructions"};

static void take_window(void *context, const struct gt_window *window)
{
	const struct gt_monitor_sampler *own = context;
	struct gt_monitor *monitor = own->monitor;

	gt_device_sampler_weigh_ratios(&own->sampler, window);
	for (size_t counter = 0; monitor->accruals && counter < window->width; counter++) {
		struct gt_accrual *accrual = &monitor->accruals[gt_device_sampler_counter(
			&own->sampler, &monitor->recorder.run, own->source, window->pass, counter)];

		for (size_t i = 0; i < window->count; i++) {
			double value = window->values[i * window->width + counter];

			accrual->sum += isnan(value) ? 0 : value;
			accrual->ns += isnan(value)
					       ? 0
					       : (double)(window->edges[i + 1] - window->edges[i]);
		}
	}
}

static void add_sampler(struct gt_monitor *monitor, const struct gt_sampler *sampler,
			const struct gt_source *of, bool counts)
{
	struct gt_run *run = &monitor->recorder.run;
	size_t device = gt_run_device(run, &monitor->machine.devices.items[of->device]);

	*GT_PUSH(monitor->samplers) = (struct gt_monitor_sampler){
		.sampler = {.method = sampler, .source = *of},
		.monitor = monitor,
		.source = gt_run_source(run, device, "watch", of->chip),
		.counts = counts,
	};
}

/* With levels alone, the counters are left to other profilers. */
static void add_device(struct gt_monitor *monitor, size_t device, bool wants_counters)
{
	const struct gt_sampler *levels = &gt_drm_level_sampler;
	struct gt_source own = {.device = device};

	GT_EACH_BACKEND(backend)
		if ((*backend)->level_sampler &&
		    gt_same((*backend)->vendor, monitor->machine.devices.items[device].vendor))
			levels = (*backend)->level_sampler;
	GT_EACH(source, monitor->machine.sources) {
		const struct gt_sampler *sampler = gt_backend_find(source->backend)->sampler;

		if (source->device != device || !source->chip || !sampler || own.chip ||
		    !wants_counters)
			continue;
		own = *source;
		add_sampler(monitor, sampler, &own, true);
	}
	add_sampler(monitor, levels, &own, false);
	if (!own.chip && wants_counters)
		gt_run_notice(&monitor->recorder.run, GT_INFO, "no-sampler",
			      "device %zu has no counters that can be sampled, so it shows what "
			      "its driver gives; `gputally doctor` says why",
			      device);
}

static int choose_devices(struct gt_monitor *monitor, const struct gt_monitor_request *request)
{
	struct gt_machine *machine = &monitor->machine;
	bool wants_counters = !request->metrics.count;

	GT_EACH(name, request->metrics)
		wants_counters |= !gt_level_description(*name);
	if (gt_machine_scan(machine, request->sysfs, NULL))
		return -1;
	GT_EACH_BACKEND(backend)
		if ((*backend)->sampler)
			gt_backend_probe(*backend, machine);
	if (!machine->devices.count)
		return gt_fail(
			"there is no GPU to watch; `gputally doctor` says what was looked for");
	GT_EACH(number, request->devices)
		if (strtoull(*number, NULL, 10) >= machine->devices.count)
			return gt_fail("there is no device %s to watch; the last is %zu", *number,
				       machine->devices.count - 1);
	for (size_t device = 0; device < machine->devices.count; device++) {
		bool wanted = !request->devices.count;

		GT_EACH(number, request->devices)
			wanted = wanted || strtoull(*number, NULL, 10) == device;
		if (wanted)
			add_device(monitor, device, wants_counters);
	}
	return 0;
}

static int open_catalogs(struct gt_monitor *monitor)
{
	GT_EACH(own, monitor->samplers) {
		struct gt_device_sampler *sampler = &own->sampler;

		if (own->counts)
			sampler->catalog =
				gt_backend_catalog(gt_backend_find(sampler->source.backend),
						   sampler->source.chip, &monitor->machine);
		if (own->counts && !sampler->catalog)
			sampler->process.failure = gt_strdup(gt_error());
		if (!sampler->catalog && !(sampler->catalog = gt_catalog_open(NULL)))
			return -1;
	}
	return 0;
}

static int choose_metrics(struct gt_monitor *monitor, const struct gt_monitor_request *request)
{
	struct gt_run *run = &monitor->recorder.run;
	struct gt_catalogs catalogs = {0};

	/* Levels are always shown, and are in no chip's catalog. */
	GT_EACH(name, request->metrics)
		if (!gt_level_description(*name))
			gt_strings_add(&run->request, *name);
	for (size_t i = 0; !request->metrics.count && i < GT_COUNT(usual_metrics); i++)
		gt_strings_add(&run->request, usual_metrics[i]);
	if (open_catalogs(monitor) ||
	    (run->request.count && gt_groups_expand(&run->request, &run->metrics)))
		return -1;
	GT_EACH(own, monitor->samplers)
		*GT_PUSH(catalogs) = own->sampler.catalog;

	int failed = gt_check_metrics(&run->metrics, &catalogs, &(struct gt_strings){0});

	free(catalogs.items);
	return failed;
}

/* Holding the clocks would slow whoever is using the device, so only the user can ask for it. */
static void settle_clocks(struct gt_monitor_sampler *own, enum gt_clock_policy policy)
{
	const struct gt_backend *backend = gt_backend_find(own->sampler.source.backend);
	struct gt_machine *machine = &own->monitor->machine;
	struct gt_clocks *clocks = &own->clocks;

	if (!backend->settle_clocks || policy == GT_CLOCKS_LEAVE)
		return;
	*clocks = (struct gt_clocks){.policy = policy, .will_count = true};
	backend->settle_clocks(clocks, machine,
			       &machine->devices.items[own->sampler.source.device]);
	if (clocks->text)
		gt_run_notice(&own->monitor->recorder.run, clocks->level, clocks->code, "%s",
			      clocks->text);
}

static void start_sampler(struct gt_monitor_sampler *own, const struct gt_strings *metrics,
			  int64_t tick_ns)
{
	struct gt_device_sampler *sampler = &own->sampler;
	int64_t interval = own->counts ? COUNTER_INTERVAL_NS : tick_ns / 2;

	interval = interval < LONGEST_LEVEL_INTERVAL_NS ? interval : LONGEST_LEVEL_INTERVAL_NS;
	if (!sampler->process.failure)
		gt_device_sampler_plan(sampler, &own->monitor->machine, metrics);
	gt_device_sampler_run(sampler, &own->monitor->machine,
			      interval > sampler->method->coarse_ns ? interval
								    : sampler->method->coarse_ns,
			      NULL);
}

static void enter_counters(struct gt_monitor *monitor, const struct gt_monitor_sampler *own)
{
	const struct gt_sampling_plan *plan = &own->sampler.plan;
	struct gt_run *run = &monitor->recorder.run;

	for (size_t pass = 0; pass < plan->plan.passes.count; pass++)
		for (size_t i = 0; i < plan->plan.passes.items[pass].counters.count; i++)
			gt_device_sampler_counter(&own->sampler, run, own->source, pass, i);
	for (size_t i = 0; !own->counts && i < GT_LEVEL_KIND_COUNT; i++)
		gt_strings_intern(&run->metrics, plan->plan.passes.items[0].counters.items[i]);
	GT_EACH(metric, plan->plan.unsupported) {
		gt_run_caveat(run, own->source, GT_UNKNOWN, metric->key, GT_UNSUPPORTED,
			      metric->value);
		gt_run_notice(run, GT_WARNING, "not-sampled", "%s is left out: %s", metric->key,
			      metric->value);
	}
	if (plan->plan.passes.count > 1) {
		monitor->rotated[own->source] = true;
		gt_run_caveat(run, own->source, GT_UNKNOWN, NULL, GT_ESTIMATED,
			      "its counters took turns with others, and are scaled up");
	}
}

int gt_monitor_open(struct gt_monitor *monitor, const struct gt_monitor_request *request)
{
	struct gt_run *run = &monitor->recorder.run;

	*monitor = (struct gt_monitor){0};
	gt_recorder_init(&monitor->recorder);
	if (choose_devices(monitor, request) || choose_metrics(monitor, request))
		return -1;
	monitor->rotated = gt_alloc(run->sources.count, sizeof(*monitor->rotated));
	GT_EACH(own, monitor->samplers) {
		if (own->counts)
			settle_clocks(own, request->clocks);
		start_sampler(own, &run->metrics, request->interval_ns);
	}
	GT_EACH(own, monitor->samplers) {
		gt_sampler_process_await(&own->sampler.process,
					 &(struct gt_window_reader){take_window, own});
		enter_counters(monitor, own);
	}
	gt_monitor_read(monitor);
	run->source = gt_strdup("gputally");
	run->mode = GT_MODE_WATCH;
	run->started = gt_strdup(gt_timestamp(time(NULL)).text);
	*GT_PUSH(run->processes) = (struct gt_process){.pid = getpid(), .rank = GT_UNKNOWN};
	monitor->accruals = gt_alloc(run->counters.count, sizeof(*monitor->accruals));
	monitor->counts = gt_alloc(run->counters.count, sizeof(*monitor->counts));
	monitor->end_ns = gt_real_now_ns();
	if (gt_tracks_open(&monitor->tracks, run))
		return -1;
	monitor->values = gt_alloc(monitor->tracks.all.count, sizeof(*monitor->values));
	return 0;
}

bool gt_monitor_read(struct gt_monitor *monitor)
{
	bool running = false;

	GT_EACH(own, monitor->samplers) {
		struct gt_sampler_process *process = &own->sampler.process;

		gt_sampler_process_read(process, &(struct gt_window_reader){take_window, own});
		running = running || process->child;
		if (process->failure && !own->failure_told)
			gt_run_notice(&monitor->recorder.run, GT_WARNING, "sampler-failed",
				      "the %s of device %zu cannot be read: %s",
				      own->counts ? "counters" : "levels",
				      own->sampler.source.device, process->failure);
		own->failure_told = process->failure != NULL;
	}
	return running;
}

void gt_monitor_tick(struct gt_monitor *monitor)
{
	int64_t now = gt_real_now_ns();

	monitor->ticks++;
	monitor->start_ns = monitor->end_ns < now ? monitor->end_ns : now - 1;
	monitor->end_ns = now;

	int64_t ns = now - monitor->start_ns;

	for (size_t i = 0; i < monitor->recorder.run.counters.count; i++) {
		struct gt_accrual *accrual = &monitor->accruals[i];
		double rate = accrual->ns ? accrual->sum / accrual->ns : NAN;

		monitor->counts[i] = monitor->recorder.run.counters.items[i].ratio
					     ? rate
					     : round(rate * (double)ns);
		*accrual = (struct gt_accrual){0};
	}
	for (size_t i = 0; i < monitor->tracks.all.count; i++)
		monitor->values[i] =
			gt_track_value(&monitor->tracks.all.items[i], monitor->counts, ns);
}

static void record_source(struct gt_monitor *monitor, size_t source)
{
	struct gt_run *run = &monitor->recorder.run;
	struct gt_writer *writer = &monitor->recorder.writer;
	const struct gt_kernel whole = {
		.symbol = "whole device", .key.source = source, GT_NO_RESOURCES};
	struct gt_reading *readings = gt_alloc(run->counters.count, sizeof(*readings));
	struct gt_launch tick = {.kernel = gt_run_kernel(run, &whole),
				 .sequence = monitor->ticks,
				 .queue = GT_UNKNOWN,
				 .start_ns = monitor->start_ns,
				 .duration_ns = monitor->end_ns - monitor->start_ns,
				 .range = GT_UNKNOWN,
				 .readings = readings};

	for (size_t i = 0; i < run->counters.count; i++) {
		if (run->counters.items[i].source != source || !isfinite(monitor->counts[i]))
			continue;
		readings[tick.reading_count++] = (struct gt_reading){
			.counter = i, .value = monitor->counts[i], .instance_count = 1};
		gt_write_sample(writer, &(struct gt_sample){i, monitor->start_ns, monitor->end_ns,
							    monitor->counts[i]});
	}
	gt_write_launch(writer, &tick);
	free(readings);
}

void gt_monitor_record(struct gt_monitor *monitor)
{
	for (size_t source = 0; source < monitor->recorder.run.sources.count; source++)
		record_source(monitor, source);
	gt_writer_checkpoint(&monitor->recorder.writer);
}

void gt_monitor_close(struct gt_monitor *monitor)
{
	GT_EACH(own, monitor->samplers) {
		gt_device_sampler_close(&own->sampler);
		gt_catalog_close(own->sampler.catalog);
		gt_clocks_release(&own->clocks);
	}
	gt_tracks_close(&monitor->tracks);
	gt_recorder_close(&monitor->recorder);
	gt_machine_free(&monitor->machine);
	free(monitor->samplers.items);
	free(monitor->accruals);
	free(monitor->counts);
	free(monitor->values);
	free(monitor->rotated);
}
