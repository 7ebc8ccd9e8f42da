#include "analysis/diff/diff.h"

#include <math.h>
#include <string.h>

#include "analysis/bound_metric.h"
#include "analysis/diff/match.h"
#include "analysis/imported.h"
#include "metrics/catalog.h"
#include "metrics/definitions.h"
#include "metrics/unknown.h"

/* The chance that noise alone gets a verdict of higher or lower for any kernel, for one metric. */
#define ALPHA 0.05
/* With no change in sight, noise up to this is "the same", and more is "unsure". */
#define WIDEST_SAME_PERCENT 5
#define WIDEST_SAME_POINTS 2

const char *const gt_change_verdict_names[GT_CHANGE_VERDICTS] = {"higher", "lower", "same",
								 "unsure", "not_comparable"};

/* The portable metrics that either side asked for, and the others that both did. */
static void add_usual_metrics(struct gt_diff *diff, struct gt_catalog *portable)
{
	const struct gt_strings *before = &diff->before.files.items[0]->run.metrics;
	const struct gt_strings *after = &diff->after.files.items[0]->run.metrics;

	GT_EACH(name, *before)
		if (gt_catalog_find(portable, *name))
			gt_strings_intern(&diff->metrics, *name);
	GT_EACH(name, *after)
		if (gt_catalog_find(portable, *name) || gt_strings_find(before, *name) >= 0)
			gt_strings_intern(&diff->metrics, *name);
}

static int check_names(const struct gt_diff *diff)
{
	const struct gt_side *sides[] = {&diff->before, &diff->after};
	struct gt_catalogs catalogs = {0};
	GT_AUTO_STRINGS struct gt_strings known = {0};

	gt_strings_add(&known, GT_DIFF_TIME);
	*GT_PUSH(catalogs) = gt_catalog_open(NULL);
	for (size_t side = 0; side < GT_COUNT(sides); side++) {
		GT_EACH(file, sides[side]->files) {
			gt_strings_extend(&known, &(*file)->run.metrics);
			for (size_t source = 0; source < (*file)->run.sources.count; source++)
				*GT_PUSH(catalogs) = gt_source_catalog(&(*file)->run, source);
		}
	}

	int failed = gt_check_metrics(&diff->metrics, &catalogs, &known);

	gt_catalogs_close(&catalogs);
	return failed;
}

static int choose_metrics(struct gt_diff *diff, const struct gt_strings *asked)
{
	GT_AUTO_CATALOG struct gt_catalog *portable = gt_catalog_open(NULL);
	int failed = !portable;

	gt_strings_add(&diff->metrics, GT_DIFF_TIME);
	diff->metrics_chosen = asked->count > 0;
	if (!failed && asked->count)
		failed = gt_expand_for_run(&diff->after.files.items[0]->run, asked, &diff->metrics);
	GT_EACH(gate, diff->gates)
		gt_strings_intern(&diff->metrics, gate->metric);
	failed = failed || check_names(diff);
	if (!failed && !asked->count)
		add_usual_metrics(diff, portable);
	return failed ? -1 : 0;
}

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

static void judge(struct gt_change *change, struct gt_quantiles *quantiles,
		  const struct gt_change *time)
{
	struct gt_uncertain before = informed(change->before, change->after);
	struct gt_uncertain after = informed(change->after, change->before);
	gt_number step = after.value - before.value;
	/* Equal means of different numbers of launches may differ in their last bits. */
	bool is_equal = fabsl(step) <= 1e-15L * fabsl(before.value);
	gt_number margin = gt_noise_margin(quantiles, &before, &after);

	/* A rate is no surer than the time that it is over. */
	if (gt_ends_with(change->before->unit, "/s") && time->verdict != GT_NOT_COMPARABLE &&
	    !(time->noise_percent <= percent_of(margin, before.value)))
		margin = fabsl(before.value) * time->noise_percent / 100;
	change->percent = is_equal ? 0 : percent_of(step, before.value);
	change->noise_percent = percent_of(margin, before.value);
	if (!is_equal && fabsl(step) > margin)
		change->verdict = step > 0 ? GT_HIGHER : GT_LOWER;
	else if (is_equal || change->noise_percent <= WIDEST_SAME_PERCENT ||
		 (gt_same(change->before->unit, "percent") && margin <= WIDEST_SAME_POINTS))
		change->verdict = GT_SAME;
	else
		change->verdict = GT_UNSURE;
	if (change->verdict == GT_UNSURE)
		change->why = gt_strdup(
			isnan(margin)
				? "a single launch or a bare mean shows no spread; repeat the runs"
				: "the noise is larger than the change; repeats of the runs would "
				  "tell");
}

static gt_number plain_mean(const struct gt_subject *subject)
{
	return subject->plain_mean_ns / (gt_number)subject->figures->runs.count;
}

/* Rare slow launches are left out of a time, but they may be what changed. */
static void doubt_strays(struct gt_comparison *kernel)
{
	struct gt_change *time = kernel->changes;
	gt_number before = plain_mean(kernel->before), after = plain_mean(kernel->after);

	if (time->verdict != GT_SAME ||
	    fabsl(percent_of(after - before, before)) <= WIDEST_SAME_PERCENT)
		return;
	time->verdict = GT_UNSURE;
	time->why = gt_strdup("its usual launch takes as long, but a few slow ones move the mean");
}

static void compare_kernel(struct gt_diff *diff, struct gt_comparison *kernel,
			   struct gt_quantiles *quantiles)
{
	kernel->changes = gt_alloc(diff->metrics.count, sizeof(*kernel->changes));
	for (size_t i = 0; i < diff->metrics.count; i++) {
		const struct gt_figure *before = &kernel->before->figures[i],
				       *after = &kernel->after->figures[i];
		struct gt_change *change = &kernel->changes[i];

		*change = (struct gt_change){
			.before = before,
			.after = after,
			.percent = NAN,
			.noise_percent = NAN,
			.verdict = GT_NOT_COMPARABLE,
			.why = gt_why_not_comparable(kernel->before, kernel->after, i,
						     diff->metrics.items[i]),
			.listed = !i || diff->metrics_chosen || before->state < GT_NOT_COLLECTED ||
				  after->state < GT_NOT_COLLECTED};
		if (!change->why)
			judge(change, quantiles, kernel->changes);
	}
	doubt_strays(kernel);
}

static gt_number weight_of(const struct gt_comparison *kernel)
{
	return fmaxl(kernel->before->total_ns / (gt_number)kernel->before->runs,
		     kernel->after->total_ns / (gt_number)kernel->after->runs);
}

static int longest_first(const void *left, const void *right)
{
	const struct gt_comparison *a = left, *b = right;

	if (weight_of(a) != weight_of(b))
		return weight_of(a) < weight_of(b) ? 1 : -1;
	return (a->before > b->before) - (a->before < b->before);
}

/* A run that died or lost launches is no fair sample, so its warnings are repeated here. */
static void pass_on_warnings(struct gt_diff *diff, const struct gt_side *side, const char *when)
{
	GT_EACH(file, side->files) {
		const struct gt_run *run = &(*file)->run;
		GT_AUTO_FREE char *ending = gt_run_ending_text(run);

		if (run->ending != GT_ENDED_EXIT || run->ending_code > 0)
			gt_run_notice(&diff->remarks, GT_WARNING, "run-failed",
				      "%s: the program %s", when, ending);
		GT_EACH(notice, run->notices)
			if (notice->level != GT_INFO)
				gt_run_notice(&diff->remarks, notice->level, notice->code, "%s: %s",
					      when, notice->text);
	}
}

int gt_diff_compare(struct gt_diff *diff, const struct gt_view *view)
{
	if (choose_metrics(diff, &view->metrics) ||
	    gt_side_measure(&diff->before, view, &diff->metrics) ||
	    gt_side_measure(&diff->after, view, &diff->metrics))
		return -1;
	gt_match_sides(&diff->before, &diff->after);
	GT_EACH(subject, diff->before.subjects)
		if (subject->partner)
			*GT_PUSH(diff->kernels) = (struct gt_comparison){.before = subject,
									 .after = subject->partner};

	/* With many kernels, one of them would often seem to have changed. */
	struct gt_quantiles quantiles = {.alpha = ALPHA / fmax((double)diff->kernels.count, 1)};

	GT_EACH(kernel, diff->kernels)
		compare_kernel(diff, kernel, &quantiles);
	GT_SORT(diff->kernels, longest_first);
	if (!diff->kernels.count)
		gt_run_notice(&diff->remarks, GT_WARNING, "nothing-matched",
			      "no kernel%s is on both sides",
			      view->kernel || view->devices.count ? " that passes the filters"
								  : "");
	pass_on_warnings(diff, &diff->before, "before");
	pass_on_warnings(diff, &diff->after, "after");
	gt_gates_apply(diff);
	return 0;
}

void gt_diff_free(struct gt_diff *diff)
{
	GT_EACH(kernel, diff->kernels) {
		for (size_t i = 0; kernel->changes && i < diff->metrics.count; i++)
			free(kernel->changes[i].why);
		free(kernel->changes);
	}
	GT_EACH(gate, diff->gates) {
		free(gate->text);
		free(gate->metric);
	}
	free(diff->kernels.items);
	free(diff->gates.items);
	gt_side_free(&diff->before);
	gt_side_free(&diff->after);
	gt_run_free(&diff->remarks);
	gt_strings_free(&diff->metrics);
	gt_strings_free(&diff->failures);
	gt_strings_free(&diff->unjudged);
}
