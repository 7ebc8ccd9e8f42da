#include "analysis/diff/noise.h"

#include <math.h>

#include "metrics/qualifiers.h"

#include "base/text.h"

/* What no single run can show: the standard deviation between runs that are each steady. */
#define TIME_BETWEEN_RUNS 0.01
#define TIMER_GRAIN_NS 32
#define COUNT_BETWEEN_RUNS 0.003
#define COUNT_OF_ONE_LAUNCH 0.02
/* Other work on a device moves this much, whatever a kernel does. */
#define STRAY_BYTES 32768
#define STRAY_POINTS 0.3
/* Against runs that were seen to differ, what one run suggests counts as this many. */
#define RUNS_ASSUMED 2
#define TIME_OF_ONE_LAUNCH 0.25
#define SURE 1000

static double square(double x)
{
	return x * x;
}

/* Adds an independent part to a variance, with Satterthwaite's degrees of freedom. */
static void add_part(struct gt_uncertain *estimate, double variance, double freedom)
{
	if (variance <= 0)
		return;

	double before = estimate->variance > 0 ? square(estimate->variance) / estimate->freedom : 0;

	estimate->variance += variance;
	estimate->freedom = square(estimate->variance) / (before + square(variance) / freedom);
}

void gt_batches_add(struct gt_batches *batches, int64_t position, int64_t total, double value)
{
	if (position >= total)
		return;

	struct gt_batch *batch = &batches->items[position * GT_BATCHES / total];
	double step = value - batch->mean;

	batch->mean += step / ++batch->count;
	batch->squares += step * (value - batch->mean);
}

/*
 * Batch means. What they differ by, beyond the scatter inside them, is drift. That does not average
 * out, since the next run may be on the other side of it throughout.
 */
struct gt_uncertain gt_estimate_time(const struct gt_batches *batches)
{
	double used = 0, launches = 0, sum = 0, inside = 0, between = 0;

	for (const struct gt_batch *batch = batches->items; batch < batches->items + GT_BATCHES;
	     batch++) {
		used += batch->count > 0;
		launches += batch->count;
		sum += batch->count * batch->mean;
		inside += batch->squares;
	}
	if (used < 2)
		return (struct gt_uncertain){used ? sum / launches : NAN, NAN, SURE};

	double mean = sum / launches;
	struct gt_uncertain estimate = {mean, 0, SURE};

	for (const struct gt_batch *batch = batches->items; batch < batches->items + GT_BATCHES;
	     batch++)
		between += batch->count ? square(batch->mean - mean) / (used - 1) : 0;

	/* With one launch in each batch, scatter and drift cannot be told apart. */
	double scatter =
		launches > used ? inside / (launches - used) / (launches / used) : between / 3;

	add_part(&estimate, between / used + fmax(0, between - 2 * scatter), used - 1);
	add_part(&estimate, square(TIME_BETWEEN_RUNS * mean) + square(TIMER_GRAIN_NS), SURE);
	return estimate;
}

/* From the extremes: the smaller of what a normal spread suggests, and the most that they allow. */
static double variance_of(const struct gt_value *value)
{
	double launches = (double)value->counted, range = (double)(value->max - value->min);
	double expected_range = launches < 3 ? 1.13 : 1.7 * sqrt(log(launches));
	double most = (double)((value->max - value->value) * (value->value - value->min));

	return fmin(square(range / expected_range), fabs(most) * launches / (launches - 1));
}

struct gt_uncertain gt_estimate_summary(const struct gt_times *times)
{
	struct gt_value spread = {.value = times->mean,
				  .min = times->min,
				  .max = times->max,
				  .counted = times->timed};
	struct gt_uncertain estimate = {times->mean, NAN, SURE};
	double batches = fmin((double)times->timed, GT_BATCHES);

	if (times->timed < 2 || isnan(times->min))
		return estimate;
	estimate.variance = 0;
	add_part(&estimate, variance_of(&spread) / batches, batches - 1);
	add_part(&estimate, square(TIME_BETWEEN_RUNS * (double)times->mean), SURE);
	return estimate;
}

struct gt_uncertain gt_estimate_count(const struct gt_value *value, bool repeatable)
{
	struct gt_uncertain estimate = {value->value, 0, SURE};
	bool has_spread = value->counted > 1 && !isnan(value->min);
	/* No qualified count is taken for exact, and all but an emulated one are known to move. */
	bool wanders = value->qualifiers & ~(1U << GT_EMULATED);
	double size = fabs((double)value->value),
	       batches = fmin((double)value->counted, GT_BATCHES);

	/* The bound of a sampled value is about two standard deviations. */
	if (!isnan(value->error))
		add_part(&estimate, square(size * (double)value->error / 2), SURE);
	/* A model gives the same again, and so does a count that was the same for every launch. */
	if (value->state == GT_SIMULATED ||
	    (!value->qualifiers && (has_spread ? value->min == value->max : repeatable)))
		return estimate;
	if (wanders && !has_spread && isnan(value->error))
		return (struct gt_uncertain){value->value, NAN, SURE};
	if (has_spread)
		add_part(&estimate, variance_of(value) / batches, batches - 1);
	add_part(&estimate,
		 square(size * (has_spread && !wanders ? COUNT_BETWEEN_RUNS : COUNT_OF_ONE_LAUNCH)),
		 SURE);
	if (gt_same(value->unit, "bytes"))
		add_part(&estimate, square(STRAY_BYTES), SURE);
	if (gt_same(value->unit, "percent"))
		add_part(&estimate, square(STRAY_POINTS), SURE);
	return estimate;
}

struct gt_uncertain gt_estimate_with_strays(struct gt_uncertain steady,
					    const struct gt_strays *strays, double launches)
{
	double usual = (double)steady.value;
	/* A sum of rare events varies by the sum of their squares. */
	double excess_squares =
		strays->squares - 2 * usual * strays->sum + strays->count * square(usual);

	if (!isnan(steady.variance))
		add_part(&steady, excess_squares / square(launches), SURE);
	return steady;
}

struct gt_uncertain gt_estimate_launches(struct gt_uncertain one, int64_t launches)
{
	if (isnan(one.variance))
		one.variance = square(TIME_OF_ONE_LAUNCH * (double)one.value);
	return (struct gt_uncertain){one.value * (gt_number)launches,
				     one.variance * square((double)launches), one.freedom};
}

void gt_estimate_add(struct gt_uncertain *sum, const struct gt_uncertain *part)
{
	sum->value += part->value;
	add_part(sum, part->variance, part->freedom);
}

void gt_add_shared_drift(struct gt_uncertain *sum, size_t runs)
{
	add_part(sum, square(TIME_BETWEEN_RUNS * (double)sum->value) / (double)runs, SURE);
}

double gt_noise_floor(const char *unit)
{
	if (gt_same(unit, "bytes"))
		return STRAY_BYTES;
	if (gt_same(unit, "percent"))
		return STRAY_POINTS;
	return gt_same(unit, "ns") ? TIMER_GRAIN_NS : 0;
}

void gt_repeats_add(struct gt_repeats *repeats, struct gt_uncertain run)
{
	if (!repeats->count++)
		repeats->first = run.value;
	repeats->steps += (double)(run.value - repeats->first);
	repeats->squares += square((double)(run.value - repeats->first));
	if (isnan(run.variance))
		return;
	repeats->variances += run.variance;
	repeats->freedom += run.freedom;
	repeats->with_variance++;
}

struct gt_uncertain gt_estimate_repeats(const struct gt_repeats *repeats)
{
	double number = repeats->count, suggesting = repeats->with_variance;
	double squares = repeats->squares - square(repeats->steps) / number;
	struct gt_uncertain all = {repeats->first + repeats->steps / number, 0, SURE};

	if (repeats->count == 1)
		return (struct gt_uncertain){all.value, suggesting ? repeats->variances : NAN,
					     suggesting ? repeats->freedom : SURE};

	double assumed = suggesting ? RUNS_ASSUMED : 0,
	       share = 1 / ((assumed + number - 1) * number);

	add_part(&all, squares * share, number - 1);
	if (suggesting)
		add_part(&all, assumed * repeats->variances / suggesting * share, repeats->freedom);
	else
		add_part(&all, square(TIME_BETWEEN_RUNS * (double)all.value) / number, SURE);
	return all;
}

/* The chance that |T| < t. For whole degrees of freedom it is a finite series in cos(atan). */
static double within(double t, int freedom)
{
	double angle = atan(t / sqrt(freedom)), cosine = cos(angle);
	double term = freedom % 2 ? cosine : 1, sum = 0;

	for (int power = freedom % 2; power <= freedom - 2; power += 2) {
		sum += term;
		term *= square(cosine) * (power + 1) / (power + 2);
	}
	return freedom % 2 ? (angle + sin(angle) * sum) * M_2_PI : sin(angle) * sum;
}

static double quantile(struct gt_quantiles *quantiles, double freedom)
{
	const size_t kept = GT_COUNT(quantiles->known);
	int whole = (int)fmin(fmax(round(freedom), 1), (double)kept);
	double *known = &quantiles->known[whole - 1], low = 0, high = 1e9;

	if (*known > 0)
		return *known;
	for (int step = 0; step < 64; step++) {
		double middle = (low + high) / 2;

		if (within(middle, whole) < 1 - quantiles->alpha)
			low = middle;
		else
			high = middle;
	}
	*known = high;
	return high;
}

double gt_noise_margin(struct gt_quantiles *quantiles, const struct gt_uncertain *a,
		       const struct gt_uncertain *b)
{
	struct gt_uncertain difference = {0, 0, SURE};

	if (isnan(a->variance) || isnan(b->variance))
		return NAN;
	add_part(&difference, a->variance, a->freedom);
	add_part(&difference, b->variance, b->freedom);
	return quantile(quantiles, difference.freedom) * sqrt(difference.variance);
}
