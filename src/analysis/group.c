#include "analysis/group.h"

#include <math.h>

static void add_duration(struct gt_durations *durations, int64_t ns, int64_t times)
{
	if (!durations->count || ns < durations->min)
		durations->min = ns;
	if (ns > durations->max)
		durations->max = ns;
	durations->count += times;
	durations->sum += (gt_number)ns * (gt_number)times;
}

/* Of the caveats on `name` for this kernel and for its whole source, the first of the kind wanted.
 */
static const struct gt_caveat *caveat_on(const struct gt_run *run, size_t source, int64_t kernel,
					 const char *name, bool on_missing)
{
	for (;; kernel = GT_UNKNOWN) {
		const struct gt_caveat *caveat = gt_run_find_caveat(run, source, kernel, name);

		if (caveat && (caveat->state >= GT_NOT_COLLECTED) == on_missing)
			return caveat;
		if (kernel == GT_UNKNOWN)
			return NULL;
	}
}

static const struct gt_caveat *graver(const struct gt_caveat *first, const struct gt_caveat *second)
{
	return !first || (second && second->state > first->state) ? second : first;
}

static const struct gt_caveat *find_caveat(const struct gt_run *run, const struct gt_gauge *gauge,
					   int64_t kernel, bool on_missing)
{
	const struct gt_caveat *found =
		caveat_on(run, gauge->source, kernel, gauge->name, on_missing);

	GT_EACH(input, gauge->formula.inputs)
		found = graver(found,
			       caveat_on(run, gauge->source, kernel, input->name, on_missing));
	if (gauge->counter_count)
		found = graver(found, caveat_on(run, gauge->source, kernel, NULL, on_missing));
	return found;
}

/* A row that merges kernels is as doubtful as the most doubtful of them. */
static void note_doubts(struct gt_group *group, const struct gt_run *run,
			const struct gt_gauges *gauges, size_t kernel)
{
	if (!group->doubts)
		group->doubts = gt_alloc(gauges->count, sizeof(*group->doubts));
	for (size_t i = 0; i < gauges->count; i++)
		group->doubts[i] = graver(group->doubts[i], find_caveat(run, &gauges->items[i],
									(int64_t)kernel, false));
}

void gt_group_add(struct gt_group *group, const struct gt_run *run, const struct gt_gauges *gauges,
		  const struct gt_launch *launch)
{
	const struct gt_kernel *kernel = &run->kernels.items[launch->kernel];
	int64_t times = 1 + launch->copies;

	if (!group->started) {
		group->started = true;
		group->kernel = launch->kernel;
		group->process = launch->process;
		group->range = launch->range;
	} else if (group->kernel != launch->kernel) {
		group->several_kernels = true;
		group->several_names =
			group->several_names ||
			!gt_same(kernel->symbol, run->kernels.items[group->kernel].symbol);
	}
	if (gauges->count && (launch->reading_count || gauges->any_without_counters)) {
		if (!group->tallies)
			group->tallies = gt_alloc(gauges->count, sizeof(*group->tallies));
		for (size_t i = 0; i < gauges->count; i++)
			gt_tally_add(&group->tallies[i], &gauges->items[i], kernel, launch);
	}
	if (launch->reading_count && launch->kernel != group->kernel && run->caveats.count &&
	    gauges->count)
		note_doubts(group, run, gauges, launch->kernel);
	if (launch->flags & GT_LAUNCH_REPEAT)
		return;
	if (gauges->estimates)
		gt_members_add(&group->members, launch);
	group->launches += times;
	group->counted += launch->reading_count > 0;
	group->in_graphs += launch->flags & GT_LAUNCH_IN_GRAPH ? times : 0;
	if (launch->duration_ns != GT_UNKNOWN)
		add_duration(launch->flags & GT_LAUNCH_SERIALISED ? &group->serialised
								  : &group->free_running,
			     launch->duration_ns, times);
	if (launch->flags & GT_LAUNCH_SPARED)
		add_duration(&group->spared, launch->likely_ns, times);
}

struct gt_times gt_group_times(const struct gt_group *group)
{
	bool serialised = !group->free_running.count;
	const struct gt_durations *used = serialised ? &group->serialised : &group->free_running;
	int64_t untimed = group->launches - group->free_running.count - group->serialised.count -
			  group->spared.count;

	if (!used->count)
		return (struct gt_times){GT_NOT_COLLECTED,
					 group->spared.count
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
	times.sum = roundl(group->free_running.sum + group->serialised.sum + group->spared.sum +
			   times.mean * (gt_number)untimed);
	if (untimed) {
		times.state = GT_ESTIMATED;
		times.why = "the sum takes the mean for launches that could not be timed, such as "
			    "those of a graph while it is counted";
	} else if (group->spared.count) {
		times.state = GT_ESTIMATED;
		times.why = "some launches were left untimed, and are taken to be like those "
			    "before them";
	}
	return times;
}

static const char *why_not_collected(const struct gt_group *group, const struct gt_run *run,
				     const struct gt_gauge *gauge)
{
	bool asked = gt_strings_find(&run->metrics, gauge->name) >= 0;

	if (!gauge->counter_count)
		return gauge->why_absent ? gauge->why_absent : "it is not known for these launches";
	if (gauge->why_absent && (!asked || !gt_same(run->source, "gputally")))
		return gauge->why_absent;
	if (gt_same(run->mode, "sample"))
		return "no sample shows it apart from other work; launch it more often, or for "
		       "CUDA and HIP use --mode exact";
	if (group->in_graphs == group->launches)
		return "it ran inside a graph, which is counted as a whole";
	if (!group->counted && run->kernels.items[group->kernel].kind == GT_GRAPH &&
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
			    const struct gt_run *run, const struct gt_gauge *gauge)
{
	const struct gt_caveat *caveat = find_caveat(
		run, gauge, group->several_names ? GT_UNKNOWN : (int64_t)group->kernel, true);

	if (caveat && (caveat->state == GT_UNSUPPORTED || !gauge->formula.why_unsupported)) {
		value->state = caveat->state;
		value->why = caveat->why;
	} else if (gauge->formula.unsupported) {
		value->state = GT_UNSUPPORTED;
		value->why = gauge->formula.why_unsupported
				     ? gauge->formula.why_unsupported
				     : "gputally has no formula for it on this device";
	} else {
		value->state = GT_NOT_COLLECTED;
		value->why = why_not_collected(group, run, gauge);
	}
}

struct gt_value gt_group_value(const struct gt_group *group, const struct gt_run *run,
			       const struct gt_gauges *gauges, size_t position)
{
	const struct gt_gauge *gauge = &gauges->items[position];
	struct gt_value value = {.unit = gauge->unit,
				 .value = NAN,
				 .min = NAN,
				 .max = NAN,
				 .counted_sum = NAN,
				 .raw = NAN,
				 .error = NAN,
				 .margin = NAN};

	if (!gt_tally_value(group->tallies ? group->tallies[position] : NULL, gauge, &value) &&
	    !gt_estimate_value(gauges->estimates, group->members, gauge, &value)) {
		explain_missing(&value, group, run, gauge);
		return value;
	}

	const struct gt_caveat *caveat =
		graver(find_caveat(run, gauge, (int64_t)group->kernel, false),
		       group->doubts ? group->doubts[position] : NULL);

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

void gt_group_clear(struct gt_group *group, const struct gt_gauges *gauges)
{
	for (size_t i = 0; group->tallies && i < gauges->count; i++)
		gt_tally_free(group->tallies[i]);
	free(group->tallies);
	gt_members_free(group->members);
	free(group->doubts);
	*group = (struct gt_group){0};
}
