#include "analysis/diff/diff.h"

#include <math.h>
#include <string.h>

#include "analysis/bound_metric.h"
#include "analysis/diff/match.h"
#include "analysis/imported.h"
#include "base/brief_names.h"
#include "metrics/catalog.h"
#include "metrics/definitions.h"
#include "metrics/unknown.h"

/* The chance that noise alone gets a verdict of higher or lower for any kernel, for one metric. */
#define ALPHA 0.05
#define NAME_COLUMNS 64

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

static void compare_totals(struct gt_change *change, struct gt_quantiles *quantiles)
{
	if (!change->before->total || !change->after->total)
		return;
	change->total = gt_alloc(1, sizeof(*change->total));
	change->total->before = change->before->total;
	change->total->after = change->after->total;
	gt_judge_change(change->total, quantiles, NULL);
}

static void compare_kernel(struct gt_diff *diff, struct gt_comparison *kernel,
			   struct gt_quantiles *quantiles)
{
	kernel->changes = gt_alloc(diff->metrics.count, sizeof(*kernel->changes));
	for (size_t i = 0; i < diff->metrics.count; i++) {
		const struct gt_figure *before = &kernel->before->figures[i],
				       *after = &kernel->after->figures[i];
		struct gt_change *change = &kernel->changes[i];
		GT_AUTO_FREE char *why = gt_why_not_comparable(kernel->before, kernel->after, i,
							       diff->metrics.items[i]);

		*change = (struct gt_change){.before = before,
					     .after = after,
					     .percent = NAN,
					     .noise_percent = NAN,
					     .verdict = GT_NOT_COMPARABLE,
					     .why = gt_interned(&diff->after.texts, why),
					     .listed = !i || diff->metrics_chosen ||
						       before->state < GT_NOT_COLLECTED ||
						       after->state < GT_NOT_COLLECTED};
		if (why)
			continue;
		gt_judge_change(change, quantiles, kernel->changes);
		compare_totals(change, quantiles);
	}
	gt_doubt_strays(kernel);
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

static void shorten_names(struct gt_diff *diff)
{
	struct gt_side *const sides[] = {&diff->before, &diff->after};
	GT_AUTO(gt_brief_names_free) struct gt_brief_names set = {0};

	for (size_t i = 0; i < GT_COUNT(sides); i++) {
		GT_EACH(subject, sides[i]->subjects)
			gt_intern(&set.names, subject->name);
	}
	gt_brief_names_settle(&set, NAME_COLUMNS);
	for (size_t i = 0; i < GT_COUNT(sides); i++) {
		GT_EACH(subject, sides[i]->subjects)
			subject->brief =
				gt_interned(&sides[i]->texts, gt_brief_name(&set, subject->name));
	}
}

int gt_diff_compare(struct gt_diff *diff, const struct gt_view *view)
{
	if (choose_metrics(diff, &view->metrics) ||
	    gt_side_measure(&diff->before, view, &diff->metrics) ||
	    gt_side_measure(&diff->after, view, &diff->metrics))
		return -1;
	shorten_names(diff);
	GT_EACH(pair, diff->renamed)
		if (gt_pair_renamed(&diff->before, pair->key, &diff->after, pair->value))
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
	gt_add_totals(diff, 0, &quantiles);
	GT_EACH(gate, diff->gates)
		gt_add_totals(diff, (size_t)gt_strings_find(&diff->metrics, gate->metric),
			      &quantiles);
	gt_gates_apply(diff);
	return 0;
}

void gt_diff_free(struct gt_diff *diff)
{
	GT_EACH(kernel, diff->kernels) {
		for (size_t i = 0; kernel->changes && i < diff->metrics.count; i++)
			free(kernel->changes[i].total);
		free(kernel->changes);
	}
	GT_EACH(gate, diff->gates) {
		free(gate->text);
		free(gate->metric);
	}
	GT_EACH(total, diff->totals)
		free(*total);
	free((void *)diff->totals.items);
	free(diff->kernels.items);
	free(diff->gates.items);
	gt_pairs_free(&diff->renamed);
	gt_side_free(&diff->before);
	gt_side_free(&diff->after);
	gt_run_free(&diff->remarks);
	gt_strings_free(&diff->metrics);
	gt_strings_free(&diff->failures);
	gt_strings_free(&diff->unjudged);
}
