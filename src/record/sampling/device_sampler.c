#include "record/sampling/device_sampler.h"

#include "analysis/bound_metric.h"

void gt_device_sampler_plan(struct gt_device_sampler *sampler, const struct gt_machine *machine,
			    const struct gt_strings *metrics)
{
	if (sampler->method->plan(&sampler->plan, sampler->catalog, metrics, machine,
				  &machine->devices.items[sampler->source.device]))
		sampler->process.failure = gt_strdup(gt_error());
}

void gt_device_sampler_run(struct gt_device_sampler *sampler, const struct gt_machine *machine,
			   int64_t interval_ns, const char *wakeup)
{
	const struct gt_sampling_job job = {sampler->method,       machine,     &sampler->source,
					    &sampler->plan,        interval_ns, wakeup,
					    sampler->short_windows};

	sampler->interval_ns = interval_ns;
	if (!sampler->process.failure && sampler->plan.plan.passes.count)
		gt_sampler_process_start(&sampler->process, &job);
}

size_t gt_device_sampler_counter(const struct gt_device_sampler *sampler, struct gt_run *run,
				 size_t source, size_t pass, size_t position)
{
	char *name = sampler->plan.plan.passes.items[pass].counters.items[position];

	return gt_add_counter(run, sampler->catalog,
			      (struct gt_counter){.name = name, .source = source});
}

void gt_device_sampler_weigh_ratios(const struct gt_device_sampler *sampler,
				    const struct gt_window *window)
{
	const struct gt_strings *names = &sampler->plan.plan.passes.items[window->pass].counters;

	for (size_t counter = 0; counter < window->width; counter++) {
		const struct gt_metric *metric =
			gt_catalog_find(sampler->catalog, names->items[counter]);

		for (size_t i = 0; metric && metric->ratio && i < window->count; i++)
			window->values[i * window->width + counter] *=
				(double)(window->edges[i + 1] - window->edges[i]);
	}
}

void gt_device_sampler_close(struct gt_device_sampler *sampler)
{
	gt_sampler_process_close(&sampler->process);
	gt_sampling_plan_free(&sampler->plan);
}
