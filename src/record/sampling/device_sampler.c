#include "record/sampling/device_sampler.h"

#include "analysis/bound_metric.h"

void gt_device_sampler_start(struct gt_device_sampler *meter, const struct gt_machine *machine,
			     const struct gt_strings *metrics, int64_t interval_ns,
			     const char *wakeup)
{
	const struct gt_sampling_job job = {meter->sampler, machine,     &meter->source,
					    &meter->plan,   interval_ns, wakeup};

	meter->interval_ns = interval_ns;
	if (meter->sampler->plan(&meter->plan, meter->catalog, metrics, machine))
		meter->feed.failure = gt_strdup(gt_error());
	else if (meter->plan.plan.passes.count)
		gt_sampler_process_start(&meter->feed, &job);
}

size_t gt_device_sampler_counter(const struct gt_device_sampler *meter, struct gt_run *run,
				 size_t source, size_t pass, size_t position)
{
	char *name = meter->plan.plan.passes.items[pass].counters.items[position];

	return gt_add_counter(run, meter->catalog,
			      (struct gt_counter){.name = name, .source = source});
}

void gt_device_sampler_weigh_ratios(const struct gt_device_sampler *meter,
				    const struct gt_window *window)
{
	const struct gt_strings *names = &meter->plan.plan.passes.items[window->pass].counters;

	for (size_t counter = 0; counter < window->width; counter++) {
		const struct gt_metric *metric =
			gt_catalog_find(meter->catalog, names->items[counter]);

		for (size_t i = 0; metric && metric->ratio && i < window->count; i++)
			window->values[i * window->width + counter] *=
				(double)(window->edges[i + 1] - window->edges[i]);
	}
}

void gt_device_sampler_close(struct gt_device_sampler *meter)
{
	gt_sampler_process_close(&meter->feed);
	gt_sampling_plan_free(&meter->plan);
}
