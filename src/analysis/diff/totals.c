/* Totals over several rows, in which the kernels and shapes that came or went count too. */
#include <math.h>

#include "analysis/diff/diff.h"
#include "analysis/diff/match.h"
#include "base/map.h"

struct adding {
	struct gt_diff *diff;
	size_t metric;
	struct gt_interner names;
	struct gt_map *positions;
};

static struct gt_diff_total *new_total(struct adding *adding, const struct gt_subject *kernel)
{
	struct gt_diff_total *total = gt_alloc(1, sizeof(*total));

	*total = (struct gt_diff_total){
		.kernel = kernel,
		.metric = adding->metric,
		.change = {.before = &total->before, .after = &total->after}};
	*GT_PUSH(adding->diff->totals) = total;
	return total;
}

/* A matched row goes by its later name. */
static struct gt_diff_total *total_of_kernel(struct adding *adding,
					     const struct gt_subject *subject)
{
	const struct gt_key key = gt_kernel_key(&adding->names, subject);
	void **slot = gt_map_slot(&adding->positions, &key, sizeof(key));

	if (!*slot)
		*slot = new_total(adding, subject);
	return *slot;
}

static void add_to(struct gt_diff_total *total, bool is_after, const struct gt_subject *subject)
{
	const struct gt_figure *part = subject->figures[total->metric].total;
	struct gt_figure *sum = is_after ? &total->after : &total->before;

	gt_estimate_add(&sum->estimate, &part->estimate);
	total->before.unit = total->after.unit = part->unit;
	sum->qualifiers |= part->qualifiers;
	if (part->state > sum->state) {
		sum->state = part->state;
		sum->why = part->why;
	}
	total->rows += is_after || !subject->partner;
	total->lone_rows += !subject->partner;
	total->launches += is_after ? gt_launches_of(subject) : 0;
}

static void add_side(struct adding *adding, struct gt_diff_total *whole, const struct gt_side *side)
{
	bool is_after = side == &adding->diff->after;

	GT_EACH(subject, side->subjects) {
		const struct gt_subject *partner = subject->partner;
		const struct gt_subject *later = partner && !is_after ? partner : subject;

		if (!gt_has_total(subject, adding->metric) ||
		    (partner && !gt_has_total(partner, adding->metric)))
			continue;

		struct gt_diff_total *kernel = total_of_kernel(adding, later);

		add_to(kernel, is_after, subject);
		/* A graph's time is that of its kernels, and its counts are its own. */
		if (adding->metric || subject->key.kind != GT_GRAPH)
			add_to(whole, is_after, subject);
	}
}

static bool is_comparable(const struct gt_diff *diff, size_t metric)
{
	bool any = false;

	GT_EACH(kernel, diff->kernels) {
		if (!gt_has_total(kernel->before, metric) || !gt_has_total(kernel->after, metric))
			continue;
		if (kernel->changes[metric].verdict == GT_NOT_COMPARABLE)
			return false;
		any = true;
	}
	return any;
}

/* A kernel of one shape has its row, and one that came or went whole has nothing to compare. */
static bool says_more(const struct gt_diff_total *total)
{
	return !total->kernel || (total->rows > 1 && total->before.estimate.value != 0 &&
				  total->after.estimate.value != 0);
}

void gt_add_totals(struct gt_diff *diff, size_t metric, struct gt_quantiles *quantiles)
{
	struct adding adding = {.diff = diff, .metric = metric};
	size_t first = diff->totals.count, kept = first;

	GT_EACH(total, diff->totals)
		if ((*total)->metric == metric)
			return;
	if (!is_comparable(diff, metric))
		return;

	struct gt_diff_total *whole = new_total(&adding, NULL);

	add_side(&adding, whole, &diff->before);
	add_side(&adding, whole, &diff->after);
	for (size_t i = first; i < diff->totals.count; i++) {
		struct gt_diff_total *total = diff->totals.items[i];

		if (!total->rows || !says_more(total)) {
			free(total);
			continue;
		}
		if (!metric) {
			gt_add_shared_drift(&total->before.estimate, diff->before.files.count);
			gt_add_shared_drift(&total->after.estimate, diff->after.files.count);
		}
		gt_judge_change(&total->change, quantiles, NULL);
		diff->totals.items[kept++] = total;
	}
	diff->totals.count = kept;
	gt_map_free(&adding.positions, NULL);
	gt_interner_free(&adding.names);
}
