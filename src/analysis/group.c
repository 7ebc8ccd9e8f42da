#include "analysis/group.h"

#include <math.h>

#include "analysis/estimates.h"
#include "analysis/tally.h"

static void add_duration(struct gt_durations *durations, int64_t ns, int64_t times)
{
	if (!durations->count || ns < durations->min)
		durations->min = ns;
	if (ns > durations->max)
		durations->max = ns;
	durations->count += times;
	durations->sum += (gt_number)ns * (gt_number)times;
}

void gt_group_add(struct gt_group *group, const struct gt_run *run,
		  const struct gt_bound_metrics *metrics, const struct gt_launch *launch)
{
	const struct gt_kernel *kernel = &run->kernels.items[launch->kernel];
	int64_t times = 1 + launch->copies;

	if (!group->started) {
		group->started = true;
		group->kernel = launch->kernel;
		group->process = launch->process;
		group->range = launch->range;
	} else if (group->kernel != launch->kernel) {
		group->several_names |=
			kernel->key.name != run->kernels.items[group->kernel].key.name;
	}
	if (metrics->count && (launch->reading_count || metrics->any_without_counters)) {
		if (!group->tallies)
			group->tallies = gt_alloc(metrics->count, sizeof(*group->tallies));
		for (size_t i = 0; i < metrics->count; i++)
			gt_tally_add(&group->tallies[i], &metrics->items[i], kernel, launch);
	}
	if (metrics->count)
		gt_members_add(&group->members, launch);
	if (launch->flags & GT_LAUNCH_REPEAT)
		return;
	group->launches += times;
	group->counted += launch->reading_count > 0;
	group->in_graphs += launch->flags & GT_LAUNCH_IN_GRAPH ? times : 0;
	if (launch->duration_ns != GT_UNKNOWN)
		add_duration(launch->flags & GT_LAUNCH_SERIALISED ? &group->serialised
								  : &group->free_running,
			     launch->duration_ns, times);
	if (launch->flags & GT_LAUNCH_UNTIMED)
		add_duration(&group->untimed_by_choice, launch->likely_ns, times);
}

struct gt_times gt_group_times(const struct gt_group *group)
{
	bool serialised = !group->free_running.count;
	const struct gt_durations *used = serialised ? &group->serialised : &group->free_running;
	int64_t untimed = group->launches - group->free_running.count - group->serialised.count -
			  group->untimed_by_choice.count;

	if (!used->count)
		return (struct gt_times){GT_NOT_COLLECTED,
					 group->untimed_by_choice.count
						 ? "it was left untimed to keep the program's "
						   "speed; --per-kernel all times every launch"
						 : "no launch of it could be timed",
					 NAN,
					 NAN,
					 NAN,
					 NAN,
					 NAN,
					 0,
					 false};

	struct gt_times times = {.mean = used->sum / (gt_number)used->count,
				 .min = (gt_number)used->min,
				 .max = (gt_number)used->max,
				 .timed = used->count,
				 .serialised = serialised};

	times.median = times.mean;
	times.sum = roundl(group->free_running.sum + group->serialised.sum +
			   group->untimed_by_choice.sum + times.mean * (gt_number)untimed);
	if (untimed) {
		times.state = GT_ESTIMATED;
		times.why = "the sum takes the mean for launches that could not be timed, such as "
			    "those of a graph while it is counted";
	} else if (group->untimed_by_choice.count) {
		times.state = GT_ESTIMATED;
		times.why = "some launches were left untimed, and are taken to be like those "
			    "before them";
	}
	return times;
}

/* A row is as doubtful as the most doubtful of the kernels that gave it a value. */
static const struct gt_caveat *find_caveat(const struct gt_group *group, const struct gt_run *run,
					   const struct gt_bound_metric *metric, bool on_missing)
{
	const struct gt_caveat *found = NULL;

	if (!run->caveats.count || (on_missing && group->several_names))
		return gt_gravest_caveat(run, metric, GT_UNKNOWN, on_missing);
	GT_EACH(member, group->members)
		if (on_missing || member->counted || !group->counted)
			found = gt_graver(
				found, gt_gravest_caveat(run, metric, member->kernel, on_missing));
	return found;
}

static const char *why_not_collected(const struct gt_group *group, const struct gt_run *run,
				     const struct gt_bound_metric *metric)
{
	bool asked = gt_strings_find(&run->metrics, metric->name) >= 0;

	if (!metric->counter_count)
		return metric->why_absent ? metric->why_absent
					  : "it is not known for these launches";
	if (metric->why_absent && (!asked || !gt_same(run->source, "gputally")))
		return metric->why_absent;
	if (run->mode == GT_MODE_SAMPLE)
		return "no sample shows it apart from other work; launch it more often, or use "
		       "--mode exact where its API has counters";
	if (group->in_graphs == group->launches)
		return "it ran inside a graph, which is counted as a whole";
	if (!group->counted && run->kernels.items[group->kernel].key.kind == GT_GRAPH &&
	    group->launches == 1)
		return "a graph's first launch is timed, and only later ones are counted";
	if (!group->counted && gt_pairs_get(&run->settings, "ranks"))
		return "no launch in this row was counted; see --ranks and --per-kernel";
	if (!group->counted)
		return "no launch in this row was counted; --per-kernel sets how many are";
	if (run->pass_count > 1 && gt_same(gt_pairs_get(&run->settings, "passes"), "rotate"))
		return "its pass never came up; use --passes rerun";
	return "no counted launch of it has all that this needs";
}

static void explain_missing(struct gt_value *value, const struct gt_group *group,
			    const struct gt_run *run, const struct gt_bound_metric *metric)
{
	const struct gt_caveat *caveat = find_caveat(group, run, metric, true);

	if (caveat && (caveat->state == GT_UNSUPPORTED || !metric->formula.why_unsupported)) {
		value->state = caveat->state;
		value->why = caveat->why;
	} else if (metric->formula.unsupported) {
		value->state = GT_UNSUPPORTED;
		value->why = gt_or(metric->formula.why_unsupported,
				   "gputally has no formula for it on this device");
	} else {
		value->state = GT_NOT_COLLECTED;
		value->why = why_not_collected(group, run, metric);
	}
}

struct gt_value gt_group_value(const struct gt_group *group, const struct gt_run *run,
			       const struct gt_bound_metrics *metrics, size_t position)
{
	const struct gt_bound_metric *metric = &metrics->items[position];
	struct gt_value value = {.unit = metric->unit,
				 .value = NAN,
				 .min = NAN,
				 .max = NAN,
				 .counted_sum = NAN,
				 .raw = NAN,
				 .error = NAN,
				 .margin = NAN};

	if (!gt_tally_value(group->tallies ? group->tallies[position] : NULL, metric, &value) &&
	    !gt_estimate_value(metrics->estimates, &group->members, metric, &value)) {
		explain_missing(&value, group, run, metric);
		return value;
	}

	const struct gt_caveat *caveat = find_caveat(group, run, metric, false);

	value.qualifiers = metric->formula.qualifiers;
	if (caveat && caveat->state >= value.state) {
		value.state = caveat->state;
		value.why = caveat->why;
	}
	if (value.state == GT_SUSPECT) {
		value.raw = value.value;
		value.value = value.min = value.max = value.counted_sum = NAN;
	}
	return value;
}

void gt_group_clear(struct gt_group *group, const struct gt_bound_metrics *metrics)
{
	for (size_t i = 0; group->tallies && i < metrics->count; i++)
		gt_tally_free(group->tallies[i]);
	free(group->tallies);
	gt_members_free(&group->members);
	*group = (struct gt_group){0};
}
