#include "analysis/strata.h"

#include <math.h>

#include "analysis/tally.h"
#include "base/map.h"

/* A row with no more strata than this needs no map. */
#define FEW 12
/* Spreads small counts over the classes, as if each took this long. */
#define NS_FOR_A_COUNT 1000

static struct gt_slowdown slowdown_of(const struct gt_bound_metrics *metrics, size_t kernel)
{
	return metrics->slowdowns ? metrics->slowdowns[kernel] : (struct gt_slowdown){0};
}

static double ns_if_free(const struct gt_bound_metrics *metrics, const struct gt_launch *launch)
{
	double ns = (double)gt_launch_stored_ns(launch);

	return launch->flags & GT_LAUNCH_SERIALISED
		       ? gt_ns_if_free(slowdown_of(metrics, launch->kernel), ns)
		       : ns;
}

int gt_class_of(const struct gt_bound_metrics *metrics, const struct gt_launch *launch)
{
	if (gt_launch_stored_ns(launch) >= 0)
		return gt_time_class((int64_t)fmin(ns_if_free(metrics, launch), 1e18));
	for (size_t i = 0; i < launch->reading_count; i++)
		if (launch->readings[i].counter == metrics->work_counter)
			return gt_time_class((int64_t)fminl(
				fmaxl(launch->readings[i].value, 0) * NS_FOR_A_COUNT, 1e18));
	return GT_NO_CLASS;
}

static struct gt_stratum *find(struct gt_strata *strata, size_t kernel, int class, bool cold)
{
	size_t at = 0;

	while (at < strata->count && at < FEW &&
	       (strata->items[at].kernel != kernel || strata->items[at].class != class ||
		strata->items[at].cold != cold))
		at++;
	if (at == FEW)
		at = gt_map_number(&strata->positions,
				   (size_t[]){kernel, 2 * (size_t) class + cold},
				   2 * sizeof(size_t), strata->count);
	if (at < strata->count)
		return &strata->items[at];
	/* Most rows have one or two, and there may be very many rows. */
	if (strata->count == strata->capacity) {
		strata->capacity += strata->capacity / 2 + 1;
		strata->items = gt_realloc(strata->items, strata->capacity, sizeof(*strata->items));
	}
	strata->items[at] = (struct gt_stratum){.kernel = kernel, .class = class, .cold = cold};
	return &strata->items[strata->count++];
}

static void join(struct gt_durations *into, struct gt_durations more)
{
	if (!more.count)
		return;
	if (!into->count || more.min < into->min)
		into->min = more.min;
	if (more.max > into->max)
		into->max = more.max;
	into->count += more.count;
	into->sum += more.sum;
}

static void add_duration(struct gt_durations *durations, int64_t ns, int64_t times)
{
	join(durations, (struct gt_durations){times, ns, ns, (double)ns * (double)times});
}

void gt_strata_add(struct gt_strata *strata, const struct gt_run *run,
		   const struct gt_bound_metrics *metrics, const struct gt_launch *launch,
		   bool cold)
{
	struct gt_stratum *stratum =
		find(strata, launch->kernel, gt_class_of(metrics, launch), cold);
	int64_t times = 1 + launch->copies;

	if (metrics->count && (launch->reading_count || metrics->any_without_counters)) {
		if (!stratum->tallies)
			stratum->tallies = gt_alloc(metrics->count, sizeof(struct gt_tally *));
		for (size_t i = 0; i < metrics->count; i++)
			gt_tally_add(&stratum->tallies[i], &metrics->items[i],
				     &run->kernels.items[launch->kernel], launch);
	}
	stratum->slowdown = slowdown_of(metrics, launch->kernel);
	stratum->has_readings |= launch->reading_count > 0;
	if (launch->flags & GT_LAUNCH_REPEAT)
		return;
	stratum->launches += times;
	stratum->counted += launch->reading_count > 0;
	stratum->in_graphs += launch->flags & GT_LAUNCH_IN_GRAPH ? times : 0;
	if (launch->duration_ns != GT_UNKNOWN)
		add_duration(launch->flags & GT_LAUNCH_SERIALISED ? &stratum->serialised
								  : &stratum->free_running,
			     launch->duration_ns, times);
	if (launch->flags & GT_LAUNCH_UNTIMED)
		add_duration(&stratum->untimed_by_choice, launch->likely_ns, times);
}

static int by_kernel_and_class(const void *left, const void *right)
{
	const struct gt_stratum *a = left, *b = right;

	if (a->kernel != b->kernel)
		return a->kernel < b->kernel ? -1 : 1;
	return a->class != b->class ? a->class - b->class : b->cold - a->cold;
}

void gt_strata_sort(struct gt_strata *strata)
{
	gt_map_free(&strata->positions, NULL);
	GT_SORT(*strata, by_kernel_and_class);
}

struct gt_strata gt_strata_of_kernel(const struct gt_strata *strata, size_t kernel)
{
	size_t low = 0, high = strata->count, end;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (strata->items[middle].kernel < kernel)
			low = middle + 1;
		else
			high = middle;
	}
	for (end = low; end < strata->count && strata->items[end].kernel == kernel;)
		end++;
	return (struct gt_strata){.items = end > low ? strata->items + low : NULL,
				  .count = end - low};
}

struct gt_stratum gt_strata_sum(const struct gt_strata *strata)
{
	struct gt_stratum all = {0};

	GT_EACH(stratum, *strata) {
		all.launches += stratum->launches;
		all.in_graphs += stratum->in_graphs;
		all.counted += stratum->counted;
		join(&all.free_running, stratum->free_running);
		join(&all.serialised, stratum->serialised);
		join(&all.untimed_by_choice, stratum->untimed_by_choice);
	}
	return all;
}

double gt_stratum_ns(const struct gt_stratum *stratum)
{
	const struct gt_durations *ran_free =
		stratum->free_running.count ? &stratum->free_running : &stratum->untimed_by_choice;

	if (ran_free->count)
		return ran_free->sum / (double)ran_free->count;
	if (!stratum->serialised.count)
		return NAN;
	return gt_ns_if_free(stratum->slowdown,
			     stratum->serialised.sum / (double)stratum->serialised.count);
}

struct gt_times gt_strata_times(const struct gt_strata *strata)
{
	const struct gt_stratum all = gt_strata_sum(strata);
	bool serialised = !all.free_running.count;
	const struct gt_durations *used = serialised ? &all.serialised : &all.free_running;
	int64_t untimed = all.launches - all.free_running.count - all.serialised.count -
			  all.untimed_by_choice.count;

	if (!used->count)
		return (struct gt_times){GT_NOT_COLLECTED,
					 all.untimed_by_choice.count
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

	struct gt_times times = {.mean = (gt_number)used->sum / (gt_number)used->count,
				 .min = (gt_number)used->min,
				 .max = (gt_number)used->max,
				 .timed = used->count,
				 .serialised = serialised};

	times.median = times.mean;
	times.sum = roundl((gt_number)all.free_running.sum + all.serialised.sum +
			   all.untimed_by_choice.sum + times.mean * (gt_number)untimed);
	if (untimed) {
		times.state = GT_ESTIMATED;
		times.why = "the sum takes the mean for launches that could not be timed, such as "
			    "those of a graph while it is counted";
	} else if (all.untimed_by_choice.count) {
		times.state = GT_ESTIMATED;
		times.why = "some launches were left untimed, and are taken to be like those "
			    "before them";
	}
	return times;
}

void gt_strata_free(struct gt_strata *strata, size_t metric_count)
{
	GT_EACH(stratum, *strata) {
		for (size_t i = 0; stratum->tallies && i < metric_count; i++)
			gt_tally_free(stratum->tallies[i]);
		free((void *)stratum->tallies);
	}
	gt_map_free(&strata->positions, NULL);
	free(strata->items);
	*strata = (struct gt_strata){0};
}
