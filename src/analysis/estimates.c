#include "analysis/estimates.h"

#include <math.h>

#include "store/samples.h"

/* Standard deviations in the bound for some launches of a kernel, as against all of them. */
#define SPREADS 2.5
/* In points. The two sides of a rate near 0 may both be noise. */
#define LEAST_MARGIN_OF_PERCENT 0.5

struct gt_estimates {
	const struct gt_run *run;
	GT_ARRAY(struct gt_estimate) all;
	struct gt_map *positions; /* by kernel and counter */
};

struct member {
	int64_t kernel;
	double launches;
};

struct gt_members {
	GT_ARRAY(struct member) all;
	struct gt_map *positions;
};

/* Weighted sums over the members, for each input of a gauge. */
struct blend {
	struct gt_vector *inputs;
	gt_number *margins, *weights;
	double seen;
};

/* A merged run has one from each part. Totals of counts add up, and all else is averaged. */
static void pool(struct gt_estimate *into, const struct gt_estimate *other, bool ratio)
{
	double theirs = ratio && other->ns ? other->ns / (into->ns + other->ns)
					   : other->launches / (into->launches + other->launches);
	double ours = 1 - theirs, apart = fabs(into->value - other->value);

	if (into->kernel == GT_UNKNOWN && !ratio)
		ours = theirs = 1;
	into->value = ours * into->value + theirs * other->value;
	into->margin = ours * into->margin + theirs * other->margin;
	into->ns += other->ns;
	if (into->kernel == GT_UNKNOWN)
		return;
	into->spread = fmax(into->spread, other->spread) + apart;
	into->seen += other->seen;
	into->launches += other->launches;
}

static void take(void *context, const struct gt_estimate *estimate)
{
	struct gt_estimates *estimates = context;
	const int64_t key[] = {estimate->kernel, (int64_t)estimate->counter};
	ptrdiff_t known =
		gt_map_claim(&estimates->positions, key, sizeof(key), estimates->all.count);

	if (known < 0)
		*GT_PUSH(estimates->all) = *estimate;
	else
		pool(&estimates->all.items[known], estimate,
		     estimates->run->counters.items[estimate->counter].ratio);
}

int gt_estimates_open(struct gt_estimates **estimates, struct gt_runfile *file)
{
	*estimates = gt_alloc(1, sizeof(**estimates));
	(*estimates)->run = &file->run;

	int failed = gt_estimates_read(file, take, *estimates);

	if (failed || !(*estimates)->all.count) {
		gt_estimates_close(*estimates);
		*estimates = NULL;
	}
	return failed;
}

void gt_estimates_close(struct gt_estimates *estimates)
{
	if (!estimates)
		return;
	gt_map_free(&estimates->positions, NULL);
	free(estimates->all.items);
	free(estimates);
}

void gt_members_add(struct gt_members **members, const struct gt_launch *launch)
{
	if (!*members)
		*members = gt_alloc(1, sizeof(**members));

	struct gt_members *known = *members;
	int64_t kernel = (int64_t)launch->kernel;
	/* Most rows have one kernel, and need no map. */
	ptrdiff_t position = !known->all.count ? -1
			     : known->all.items[0].kernel == kernel
				     ? 0
				     : gt_map_claim(&known->positions, &kernel, sizeof(kernel),
						    known->all.count);

	if (position < 0)
		*GT_PUSH(known->all) = (struct member){kernel, (double)(1 + launch->copies)};
	else
		known->all.items[position].launches += (double)(1 + launch->copies);
}

void gt_members_free(struct gt_members *members)
{
	if (!members)
		return;
	gt_map_free(&members->positions, NULL);
	free(members->all.items);
	free(members);
}

static const struct gt_estimate *find(const struct gt_estimates *estimates, int64_t kernel,
				      size_t counter)
{
	const int64_t key[] = {kernel, (int64_t)counter};
	ptrdiff_t position = gt_map_position(estimates->positions, key, sizeof(key));

	return position < 0 ? NULL : &estimates->all.items[position];
}

/* Of the kernel's estimates that the gauge needs, the one that rests on least. NULL if one lacks.
 */
static const struct gt_estimate *weakest(const struct gt_estimates *estimates, int64_t kernel,
					 const struct gt_gauge *gauge)
{
	const struct gt_estimate *found = NULL;

	for (size_t i = 0; i < gauge->formula.inputs.count; i++) {
		if (gauge->feeds[i].kind != GT_FEED_COUNTER)
			continue;

		const struct gt_estimate *estimate =
			find(estimates, kernel, gauge->feeds[i].counter);

		if (!estimate)
			return NULL;
		if (!found || estimate->seen < found->seen)
			found = estimate;
	}
	return found;
}

static gt_number known_input(const struct gt_feed *feed, const struct gt_kernel *kernel, double ns)
{
	if (feed->kind == GT_FEED_TIME || feed->kind == GT_FEED_CONSTANT)
		return feed->kind == GT_FEED_TIME ? ns : feed->constant;

	const uint64_t *size = !kernel                            ? NULL
			       : feed->kind == GT_FEED_WORK_ITEMS ? kernel->work_items
								  : kernel->group_size;

	return size && size[0] ? (gt_number)size[0] * (gt_number)size[1] * (gt_number)size[2] : NAN;
}

static void blend_in(struct blend *blend, const struct gt_estimates *estimates,
		     const struct member *member, const struct gt_gauge *gauge)
{
	const struct gt_run *run = estimates->run;
	const struct gt_estimate *basis = weakest(estimates, member->kernel, gauge);
	const struct gt_kernel *kernel =
		member->kernel < 0 ? NULL : &run->kernels.items[member->kernel];

	if (!basis)
		return;

	double part = fmin(1, member->launches / basis->launches), ns = basis->ns / basis->launches;

	blend->seen += basis->seen * part;
	for (size_t i = 0; i < gauge->formula.inputs.count; i++) {
		const struct gt_feed *feed = &gauge->feeds[i];
		const struct gt_estimate *own =
			feed->kind == GT_FEED_COUNTER
				? find(estimates, member->kernel, feed->counter)
				: NULL;
		double weight = member->launches *
				(own && run->counters.items[own->counter].ratio ? ns : 1);

		blend->weights[i] += weight;
		blend->inputs[i].single +=
			weight * (own ? own->value : known_input(feed, kernel, ns));
		/* Launches that are picked by process or range may differ all in one way. */
		if (own)
			blend->margins[i] +=
				weight * (own->margin + SPREADS * own->spread * (1 - part));
	}
}

/* How far the value moves when each input moves by its margin. A ratio's sides tend to cancel. */
static gt_number propagate(const struct blend *blend, const struct gt_gauge *gauge, gt_number value)
{
	gt_number margin = 0;

	for (size_t i = 0; i < gauge->formula.inputs.count; i++) {
		gt_number *input = &blend->inputs[i].single, middle = *input, moved = 0;

		for (int side = -1; side <= 1; side += 2) {
			*input = fmaxl(middle + side * blend->margins[i], middle / 100);
			moved = fmaxl(
				moved,
				fabsl(gt_formula_evaluate(&gauge->formula, blend->inputs) - value));
		}
		*input = middle;
		margin = gauge->formula.ratio ? hypotl(margin, moved) : margin + moved;
	}
	return margin;
}

static void conclude(struct blend *blend, const struct gt_gauge *gauge, struct gt_value *value)
{
	for (size_t i = 0; i < gauge->formula.inputs.count; i++) {
		blend->inputs[i] = (struct gt_vector){
			.count = 1, .single = blend->inputs[i].single / blend->weights[i]};
		blend->margins[i] /= blend->weights[i];
	}
	value->counted = (int64_t)fmin(ceil(blend->seen), 1e18);
	value->value = gt_formula_evaluate(&gauge->formula, blend->inputs);
	value->state = isnan(value->value) ? GT_UNDEFINED : GT_ESTIMATED;
	value->why = isnan(value->value) ? "its denominator is zero" : "shared out from samples";
	if (isnan(value->value))
		return;
	value->margin = propagate(blend, gauge, value->value);
	if (gt_same(gauge->unit, "percent")) {
		if (value->value > 100 && value->value - value->margin <= 100)
			value->value = 100;
		value->margin = fminl(fmaxl(value->margin, LEAST_MARGIN_OF_PERCENT),
				      fmaxl(value->value, 100 - value->value));
	}
	if (!gauge->formula.ratio) {
		value->value = roundl(value->value);
		value->margin = ceill(value->margin);
		value->counted_sum = value->value * (gt_number)value->counted;
	}
	value->error = value->value ? value->margin / fabsl(value->value) : NAN;
}

static bool estimate(const struct gt_estimates *estimates, const struct member *members,
		     size_t count, const struct gt_gauge *gauge, struct gt_value *value)
{
	size_t inputs = gauge->formula.inputs.count;

	if (gauge->why_absent || gauge->formula.unsupported)
		return false;

	struct blend blend = {gt_alloc(inputs, sizeof(struct gt_vector)),
			      gt_alloc(inputs, sizeof(gt_number)),
			      gt_alloc(inputs, sizeof(gt_number)), 0};

	for (size_t i = 0; i < count; i++)
		blend_in(&blend, estimates, &members[i], gauge);
	if (blend.seen)
		conclude(&blend, gauge, value);
	free(blend.inputs);
	free(blend.margins);
	free(blend.weights);
	return blend.seen != 0;
}

bool gt_estimate_value(const struct gt_estimates *estimates, const struct gt_members *members,
		       const struct gt_gauge *gauge, struct gt_value *value)
{
	return members && estimate(estimates, members->all.items, members->all.count, gauge, value);
}

bool gt_estimate_total(const struct gt_estimates *estimates, const struct gt_gauge *gauge,
		       struct gt_value *value)
{
	*value = (struct gt_value){.unit = gauge->unit};
	return estimates && estimate(estimates, &(struct member){GT_UNKNOWN, 1}, 1, gauge, value) &&
	       value->state == GT_ESTIMATED;
}
