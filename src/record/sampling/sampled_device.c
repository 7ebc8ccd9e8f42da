#include "record/sampling/sampled_device.h"

#include <math.h>

#include "base/map.h"
#include "base/shared/time_class.h"

/* A graph is reported when it is submitted, and its kernels at most this many calls later. */
#define RECENT_GRAPHS 65536

static const struct gt_strings *counters_of(const struct gt_sampled_device *sampled, size_t pass)
{
	return &sampled->sampler.plan.plan.passes.items[pass].counters;
}

void gt_sampled_device_take_window(void *context, const struct gt_window *window)
{
	struct gt_sampled_device *sampled = context;
	const char *activity = sampled->sampler.plan.activity;
	ptrdiff_t position =
		activity ? gt_strings_find(counters_of(sampled, window->pass), activity) : -1;

	gt_device_sampler_weigh_ratios(&sampled->sampler, window);
	while (sampled->histories.count <= window->pass)
		(void)GT_PUSH(sampled->histories);
	gt_history_add(&sampled->histories.items[window->pass], window);
	if (position >= 0)
		gt_attribution_set_activity(sampled->attribution, window->pass, (size_t)position);
	gt_attribution_add_window(sampled->attribution, window);
	if (sampled->program_started || position < 0)
		return;
	for (size_t i = 0; i < window->count; i++)
		sampled->activity_before += window->values[i * window->width + (size_t)position];
	sampled->ns_before += (double)gt_window_length(window);
}

static void count_graph_part(struct gt_sampled_device *sampled, size_t graph, size_t work)
{
	const size_t key[] = {graph, work};
	ptrdiff_t position = gt_map_claim(&sampled->graph_part_positions, key, sizeof(key),
					  sampled->graph_parts.count);

	if (position < 0)
		*GT_PUSH(sampled->graph_parts) = (struct gt_graph_part){graph, work, 1};
	else
		sampled->graph_parts.items[position].launches++;
}

static void follow_graphs(struct gt_sampled_device *sampled, const struct gt_launch *launch,
			  size_t work)
{
	if (!sampled->recent_graphs)
		sampled->recent_graphs = gt_alloc(RECENT_GRAPHS, sizeof(*sampled->recent_graphs));

	struct gt_graph_launch *recent =
		&sampled->recent_graphs[((size_t)launch->sequence + launch->process * 4099) %
					RECENT_GRAPHS];

	if (work == SIZE_MAX)
		*recent = (struct gt_graph_launch){launch->kernel, launch->process + 1,
						   launch->sequence};
	if (recent->process == launch->process + 1 && recent->sequence == launch->sequence)
		count_graph_part(sampled, recent->graph, work);
}

static size_t number_of(struct gt_sampled_device *sampled, struct gt_work work)
{
	size_t number =
		gt_map_number(&sampled->work_positions, &work, sizeof(work), sampled->works.count);

	if (number == sampled->works.count)
		*GT_PUSH(sampled->works) = work;
	return number;
}

void gt_sampled_device_take_launch(struct gt_sampled_device *sampled, const struct gt_run *run,
				   const struct gt_launch *launch)
{
	const struct gt_key *key = &run->kernels.items[launch->kernel].key;
	int64_t duration_ns = gt_launch_stored_ns(launch);
	struct gt_interval interval = {.site = 2 * launch->kernel + 1,
				       .start_ns = launch->start_ns,
				       .guessed = launch->flags & GT_LAUNCH_UNTIMED};

	if (!gt_same(run->sources.items[key->source].backend, sampled->sampler.source.backend))
		gt_attribution_doubt_clock(sampled->attribution);
	if (key->kind == GT_GRAPH)
		follow_graphs(sampled, launch, SIZE_MAX);
	if (key->kind == GT_GRAPH || launch->start_ns < 0 || duration_ns < 0 ||
	    __builtin_add_overflow(launch->start_ns, duration_ns, &interval.end_ns) ||
	    interval.end_ns >= INT64_MAX / 2)
		return;
	interval.kernel = number_of(
		sampled, (struct gt_work){launch->kernel, gt_time_class(duration_ns),
					  .unpatched = !!(launch->flags & GT_LAUNCH_UNPATCHED)});
	if (launch->flags & GT_LAUNCH_IN_GRAPH)
		follow_graphs(sampled, launch, interval.kernel);
	gt_attribution_add_interval(sampled->attribution, &interval);
}

void gt_sampled_device_take_other_work(struct gt_sampled_device *sampled, uint32_t kind,
				       int64_t start_ns, int64_t end_ns)
{
	const struct gt_work work = {kind, gt_time_class(end_ns - start_ns), .is_other = true};

	gt_attribution_add_interval(sampled->attribution,
				    &(struct gt_interval){number_of(sampled, work),
							  2 * (size_t)kind + 2, start_ns, end_ns,
							  .is_other = true});
}

void gt_sampled_device_close(struct gt_sampled_device *sampled)
{
	gt_device_sampler_close(&sampled->sampler);
	gt_attribution_close(sampled->attribution);
	GT_EACH(history, sampled->histories)
		gt_history_free(history);
	gt_map_free(&sampled->graph_part_positions, NULL);
	gt_map_free(&sampled->work_positions, NULL);
	free(sampled->works.items);
	free(sampled->histories.items);
	free(sampled->graph_parts.items);
	free(sampled->recent_graphs);
}
