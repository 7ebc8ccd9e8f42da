#include "analysis/group.h"

#include <math.h>

#include "analysis/estimates.h"
#include "analysis/weighing.h"

void gt_group_add(struct gt_group *group, const struct gt_run *run,
		  const struct gt_bound_metrics *metrics, const struct gt_launch *launch, bool cold)
{
	if (!group->strata.count) {
		group->kernel = launch->kernel;
		group->process = launch->process;
		group->range = launch->range;
	} else if (group->kernel != launch->kernel) {
		group->several_names |= run->kernels.items[launch->kernel].key.name !=
					run->kernels.items[group->kernel].key.name;
	}
	gt_strata_add(&group->strata, run, metrics, launch, cold);
	if (!(launch->flags & GT_LAUNCH_REPEAT))
		group->launches += 1 + launch->copies;
}

void gt_group_close(struct gt_group *group)
{
	gt_strata_sort(&group->strata);
	group->ns = (double)fmaxl(gt_strata_times(&group->strata).sum, -1);
}

/* A row is as doubtful as the most doubtful of the kernels that gave it a value. */
static const struct gt_caveat *find_caveat(const struct gt_group *group, const struct gt_run *run,
					   const struct gt_bound_metric *metric, bool on_missing)
{
	const struct gt_caveat *found = NULL;

	if (!run->caveats.count || (on_missing && group->several_names))
		return gt_gravest_caveat(run, metric, GT_UNKNOWN, on_missing);
	bool any_counted = !on_missing && gt_strata_sum(&group->strata).counted;

	GT_EACH(stratum, group->strata)
		if (stratum->has_readings || !any_counted)
			found = gt_graver(found,
					  gt_gravest_caveat(run, metric, (int64_t)stratum->kernel,
							    on_missing));
	return found;
}

static const char *why_not_collected(const struct gt_group *group, const struct gt_run *run,
				     const struct gt_bound_metric *metric)
{
	const struct gt_stratum all = gt_strata_sum(&group->strata);
	bool asked = gt_strings_find(&run->metrics, metric->name) >= 0;

	if (!metric->counter_count)
		return metric->why_absent ? metric->why_absent
					  : "it is not known for these launches";
	if (metric->why_absent && (!asked || !gt_same(run->source, "gputally")))
		return metric->why_absent;
	if (run->mode == GT_MODE_SAMPLE)
		return "no sample shows it apart from other work; launch it more often, or use "
		       "--mode exact where its API has counters";
	if (all.in_graphs == group->launches)
		return "it ran inside a graph, which is counted as a whole";
	if (!all.counted && run->kernels.items[group->kernel].key.kind == GT_GRAPH &&
	    group->launches == 1)
		return "a graph's first launch is timed, and only later ones are counted";
	if (!all.counted && gt_pairs_get(&run->settings, "ranks"))
		return "no launch in this row was counted; see --ranks and --per-kernel";
	if (!all.counted)
		return gt_pairs_get(&run->settings, "per_kernel")
			       ? "no launch in this row was counted; --per-kernel sets how many are"
			       : "no launch in this row was counted; see --overhead and "
				 "--per-kernel";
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

struct gt_value gt_group_value(const struct gt_group *group, const struct gt_strata *basis,
			       const struct gt_run *run, const struct gt_bound_metrics *metrics,
			       size_t position)
{
	const struct gt_bound_metric *metric = &metrics->items[position];
	struct gt_value value;
	enum gt_weighed weighed = gt_weigh(&group->strata, basis, run, metric, position, &value);

	const struct gt_caveat *caveat = find_caveat(group, run, metric, false);
	bool is_suspect = caveat && caveat->state == GT_SUSPECT && value.counted;

	if (weighed != GT_WEIGHED && !is_suspect &&
	    !gt_estimate_value(metrics->estimates, &group->strata, group->several_names, metric,
			       &value)) {
		value.value = value.min = value.max = NAN;
		value.varies = false;
		explain_missing(&value, group, run, metric);
		if (weighed == GT_UNLIKE_COUNTED &&
		    gt_same(value.why, why_not_collected(group, run, metric)))
			value.why = "most of its time is in launches unlike those that were "
				    "counted for "
				    "this; without --per-kernel, or with a larger --overhead, more "
				    "kinds are";
		return value;
	}

	value.qualifiers = metric->formula.qualifiers;
	value.needs_counters = metric->counter_count > 0;
	if (caveat && caveat->state >= value.state) {
		value.state = caveat->state;
		value.why = caveat->why;
	}
	if (value.state == GT_SUSPECT) {
		value.raw = value.value;
		value.value = value.min = value.max = value.counted_sum = NAN;
	}
	if (!metric->formula.ratio)
		value.total = value.counted == group->launches && isnan(value.margin)
				      ? value.counted_sum
				      : roundl(value.value * (gt_number)group->launches);
	return value;
}

void gt_group_clear(struct gt_group *group, const struct gt_bound_metrics *metrics)
{
	gt_strata_free(&group->strata, metrics->count);
	*group = (struct gt_group){0};
}
