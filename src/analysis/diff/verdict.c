#include "analysis/diff/verdict.h"

#include <math.h>

/* With no change in sight, noise up to this is "the same", and more is "unsure". */
#define WIDEST_SAME_PERCENT 5
#define WIDEST_SAME_POINTS 2
#define ROUNDING_POINTS 1e-6L

const char *const gt_change_verdict_names[GT_CHANGE_VERDICTS] = {"higher", "lower", "same",
								 "unsure", "not_comparable"};

static gt_number percent_of(gt_number part, gt_number whole)
{
	return part ? 100 * part / fabsl(whole) : 0;
}

/* One run cannot show how runs differ, but the repeats of the other side can. */
static struct gt_uncertain informed(const struct gt_figure *figure, const struct gt_figure *other)
{
	struct gt_uncertain estimate = figure->estimate;
	double of_one_run = other->estimate.variance * (double)other->runs.count;

	if (figure->runs.count == 1 && other->runs.count > 1 &&
	    !(estimate.variance >= of_one_run)) {
		estimate.variance = of_one_run;
		estimate.freedom = other->estimate.freedom;
	}
	return estimate;
}

void gt_judge_change(struct gt_change *change, struct gt_quantiles *quantiles,
		     const struct gt_change *time)
{
	struct gt_uncertain before = informed(change->before, change->after);
	struct gt_uncertain after = informed(change->after, change->before);
	gt_number step = after.value - before.value;
	/* Equal means of different numbers of launches may differ in their last bits. */
	bool is_equal = fabsl(step) <= 1e-15L * fabsl(before.value);
	gt_number margin = gt_noise_margin(quantiles, &before, &after);

	/* A rate is no surer than the time that it is over. */
	if (time && gt_ends_with(change->before->unit, "/s") &&
	    time->verdict != GT_NOT_COMPARABLE &&
	    !(time->noise_percent <= percent_of(margin, before.value)))
		margin = fabsl(before.value) * time->noise_percent / 100;
	change->percent = is_equal ? 0 : percent_of(step, before.value);
	change->margin = margin;
	change->noise_percent = percent_of(margin, before.value);
	if (!is_equal && fabsl(step) > margin)
		change->verdict = step > 0 ? GT_HIGHER : GT_LOWER;
	else if (is_equal || change->noise_percent <= WIDEST_SAME_PERCENT ||
		 (gt_same(change->before->unit, "percent") && margin <= WIDEST_SAME_POINTS))
		change->verdict = GT_SAME;
	else
		change->verdict = GT_UNSURE;
	if (change->verdict == GT_UNSURE)
		change->why =
			isnan(margin)
				? "a single launch or a bare mean shows no spread; repeat the runs"
				: "the noise is larger than the change; repeats of the runs would "
				  "tell";
}

bool gt_total_differs(const struct gt_change *change)
{
	const struct gt_change *total = change->total;

	if (!total)
		return false;
	/* Many slow launches in a row look like drift to the one, and not to the other. */
	if (change->verdict == GT_UNSURE && !isnan(change->noise_percent) &&
	    total->verdict <= GT_LOWER)
		return true;
	return total->percent != change->percent &&
	       !(fabsl(total->percent - change->percent) < ROUNDING_POINTS);
}

static gt_number plain_mean(const struct gt_subject *subject)
{
	return subject->plain_mean_ns / (gt_number)subject->figures->runs.count;
}

void gt_doubt_strays(struct gt_comparison *kernel)
{
	struct gt_change *time = kernel->changes;
	gt_number before = plain_mean(kernel->before), after = plain_mean(kernel->after);

	if (time->verdict != GT_SAME ||
	    fabsl(percent_of(after - before, before)) <= WIDEST_SAME_PERCENT)
		return;
	time->verdict = GT_UNSURE;
	time->why = "its usual launch takes as long, but a few slow ones move the mean";
}
