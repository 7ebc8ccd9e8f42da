/*
 * A sample with one kernel in it is that kernel's. One with several is split as the fitted rates
 * predict, so the fit decides the edges alone and every count goes somewhere.
 */
#include "record/sampling/share.h"

#include <math.h>

#include "base/memory.h"

#define GAP_NS 20000
/* Where no unreported work lies in the gaps, a launch owns this much of them. */
#define OWN_GAP_NS 5000
/* Idle counts come in bursts. */
#define IDLE_SPREAD 3.0
/* The share of a split sample's doubt that does not average out, at best and at worst. */
#define LEAST_BIAS 0.25
#define MOST_BIAS 4.0
#define CHANCE 2.0
/* By how much a kernel's rate may differ from what fine samples showed, and between its classes. */
#define DOUBT_OF_RATES 0.12

/*
 * Where a launch's rates change, in ns after its start and before its end. The device fills with
 * waves within its first microsecond, and drains over several.
 */
static const int64_t head_ns[] = {600, 1200, 2000, 3500, 6000}, tail_ns[] = {6000, 3000, 1500, 600};

/*
 * Each kernel has an unknown rate for each part. The gaps next to it are not its own, but have
 * rates too, since a copy or fill that no API reports often lies there. Unknown 0 is all other
 * time.
 */
enum part {
	GAP_BEFORE,
	HEAD,
	BODY = HEAD + GT_COUNT(head_ns),
	LAST_OF_TAIL = BODY + GT_COUNT(tail_ns),
	GAP_AFTER,
	PART_COUNT
};

#define NO_INTERVAL SIZE_MAX

/* The time that one part of one interval spent in one sample. */
struct slice {
	size_t sample, unknown, interval;
	double ns;
};

struct sharer {
	const struct gt_window *window;
	const struct gt_intervals *intervals;
	int64_t slack_ns;
	bool is_whole, gaps_are_idle, has_launches;
	const struct gt_background *known;
	struct gt_fit *fit;
	GT_ARRAY(struct slice) slices;
	GT_ARRAY(struct gt_fit_term) terms;
	double *predicted; /* for the whole sample, and then for one kernel of it */
	struct gt_shares shares;
};

static size_t owner(const struct slice *slice)
{
	return slice->interval == NO_INTERVAL ? NO_INTERVAL : (slice->unknown - 1) / PART_COUNT;
}

static size_t unknown_of(const struct gt_interval *interval, enum part part)
{
	return 1 + interval->kernel * PART_COUNT + part;
}

static int64_t earlier(int64_t a, int64_t b)
{
	return a < b ? a : b;
}

static int64_t later(int64_t a, int64_t b)
{
	return a > b ? a : b;
}

/* Gives the time that lies in the window. */
static double cut(struct sharer *sharer, size_t unknown, size_t interval, int64_t from, int64_t to)
{
	const struct gt_window *window = sharer->window;

	from = later(from, gt_window_start(window));
	to = earlier(to, gt_window_end(window));
	if (from >= to)
		return 0;
	for (size_t i = gt_window_find(window, from); window->edges[i] < to; i++)
		*GT_PUSH(sharer->slices) =
			(struct slice){i, unknown, interval,
				       (double)(earlier(to, window->edges[i + 1]) -
						later(from, window->edges[i]))};
	return (double)(to - from);
}

static void cut_interval(struct sharer *sharer, size_t position, int64_t from, int64_t to,
			 bool ramps)
{
	const struct gt_interval *interval = &sharer->intervals->items[position];
	int64_t half = (interval->end_ns - interval->start_ns) / 2;

	for (enum part part = HEAD; ramps && part < LAST_OF_TAIL; part++) {
		int64_t edge = part < BODY
				       ? interval->start_ns + earlier(head_ns[part - HEAD], half)
				       : interval->end_ns - earlier(tail_ns[part - BODY], half);

		cut(sharer, unknown_of(interval, part), position, from, edge);
		from = edge;
	}
	cut(sharer, unknown_of(interval, ramps ? LAST_OF_TAIL : BODY), position, from, to);
}

static int64_t padding(const struct sharer *sharer, int64_t gap)
{
	return later(0, earlier(sharer->slack_ns, gap / 2));
}

static void cut_beside(struct sharer *sharer, const struct gt_interval *interval, enum part part,
		       int64_t from, int64_t to)
{
	if (sharer->is_whole)
		cut(sharer, unknown_of(interval, part),
		    (size_t)(interval - sharer->intervals->items), from, to);
	else
		sharer->shares.outside_ns +=
			cut(sharer, unknown_of(interval, part), NO_INTERVAL, from, to);
}

/* Either neighbour may be NULL. */
static void cut_gap(struct sharer *sharer, const struct gt_interval *last,
		    const struct gt_interval *next, int64_t from, int64_t to)
{
	int64_t near = later(0, earlier(sharer->is_whole ? OWN_GAP_NS : GAP_NS, (to - from) / 2));
	int64_t middle_from = last ? from + near : from, middle_to = next ? to - near : to;

	/* A long sample goes to its launches alone, where the device idled between them. */
	if (sharer->gaps_are_idle && sharer->has_launches)
		return;
	if (last)
		cut_beside(sharer, last, GAP_AFTER, from, middle_from);
	sharer->shares.outside_ns += cut(sharer, 0, NO_INTERVAL, middle_from, middle_to);
	if (next)
		cut_beside(sharer, next, GAP_BEFORE, middle_to, to);
}

static void cut_all(struct sharer *sharer, bool ramps)
{
	const struct gt_intervals *intervals = sharer->intervals;
	const struct gt_interval *last = NULL; /* to end so far */
	int64_t covered = gt_window_start(sharer->window) - 2 * GAP_NS;

	for (size_t i = 0; i < intervals->count; i++) {
		const struct gt_interval *interval = &intervals->items[i];
		int64_t from = interval->start_ns -
			       (last ? padding(sharer, interval->start_ns - last->end_ns)
				     : sharer->slack_ns);
		int64_t to = interval->end_ns;

		cut_gap(sharer, last, interval, covered, from);
		if (!last || to >= last->end_ns) {
			to += i + 1 < intervals->count ? padding(sharer, interval[1].start_ns - to)
						       : sharer->slack_ns;
			last = interval;
			covered = to;
		}
		cut_interval(sharer, i, from, to, ramps);
	}
	cut_gap(sharer, last, NULL, covered, gt_window_end(sharer->window) + 2 * GAP_NS);
}

static int by_sample_and_unknown(const void *left, const void *right)
{
	const struct slice *a = left, *b = right;

	if (a->sample != b->sample)
		return a->sample < b->sample ? -1 : 1;
	return (a->unknown > b->unknown) - (a->unknown < b->unknown);
}

static double sample_ns(const struct gt_window *window, size_t sample)
{
	return (double)(window->edges[sample + 1] - window->edges[sample]);
}

static void learn(struct sharer *sharer, const struct slice *first, const struct slice *end)
{
	const struct gt_window *window = sharer->window;

	sharer->terms.count = 0;
	for (const struct slice *slice = first; slice < end; slice++) {
		if (slice == first || slice->unknown != slice[-1].unknown)
			GT_PUSH(sharer->terms)->unknown = slice->unknown;
		sharer->terms.items[sharer->terms.count - 1].factor += slice->ns;
	}
	gt_fit_add(sharer->fit, sharer->terms.items, sharer->terms.count,
		   &window->values[first->sample * window->width],
		   sample_ns(window, first->sample));
}

/* Sets `sums` to what the fit expects of these slices, and gives their time. */
static double predict(const struct sharer *sharer, const struct slice *first,
		      const struct slice *end, double *sums)
{
	double ns = 0;

	for (size_t counter = 0; counter < sharer->window->width; counter++)
		sums[counter] = 0;
	for (const struct slice *slice = first; slice < end; slice++) {
		const double *rates = gt_fit_solution(sharer->fit, slice->unknown);

		for (size_t counter = 0; counter < sharer->window->width; counter++)
			sums[counter] += slice->ns * rates[counter];
		ns += slice->ns;
	}
	return ns;
}

/* How the time of one sample was spent. Kernels that overlap each count in full. */
struct mixture {
	double all_ns, kernels_ns, overlap;
	double unseen_ns; /* of kernels that no fine sample shows */
	const struct slice *first, *end;
	double idle_ns;   /* that has no slice */
	double blindness; /* the share of its counts that work between the launches may have made */
};

static double doubt(double share)
{
	return share * (1 - share);
}

static bool is_unseen(const struct sharer *sharer, const struct slice *slice)
{
	return sharer->gaps_are_idle && sharer->is_whole && slice->interval != NO_INTERVAL &&
	       !sharer->known->seen_finely[owner(slice)];
}

/*
 * A kernel that only a long sample shows gets what is left by those whose rates are known. Gives
 * the doubt in that, as a share of its own count and of the whole sample's.
 */
static void doubt_the_rest(const struct sharer *sharer, const struct slice *own, double ns,
			   const struct mixture *mixture, double doubts[2])
{
	size_t site = sharer->intervals->items[own->interval].site;
	double kin_ns = 0;

	for (const struct slice *slice = mixture->first; slice < mixture->end; slice++)
		if (is_unseen(sharer, slice) &&
		    (site ? sharer->intervals->items[slice->interval].site == site
			  : owner(slice) == owner(own)))
			kin_ns += slice->ns;
	doubts[0] =
		MOST_BIAS * (1 - kin_ns / mixture->unseen_ns) + (kin_ns > ns ? DOUBT_OF_RATES : 0);
	doubts[1] = DOUBT_OF_RATES * (1 - mixture->unseen_ns / mixture->kernels_ns) /
		    mixture->unseen_ns;
}

/* Gives one owner's slices their part of the sample. */
static void hand_over(struct sharer *sharer, const struct slice *first, const struct slice *end,
		      const struct mixture *mixture)
{
	size_t width = sharer->window->width;
	const double *values = &sharer->window->values[first->sample * width];
	double *all = sharer->predicted, *own = all + width, ns = predict(sharer, first, end, own);
	double purity = first->interval == NO_INTERVAL ? 1 : ns / mixture->kernels_ns;
	double crowding = fmax(pow(1 - purity, 4), mixture->overlap);
	double bias = LEAST_BIAS + (MOST_BIAS - LEAST_BIAS) * crowding, doubts[2] = {0};
	bool is_rest = is_unseen(sharer, first) && mixture->overlap <= 0;

	if (is_rest)
		doubt_the_rest(sharer, first, ns, mixture, doubts);

	for (const struct slice *slice = first; slice < end; slice++) {
		const double *rates = gt_fit_solution(sharer->fit, slice->unknown);

		for (size_t i = 0; i < width; i++) {
			double share = all[i] > 0 ? slice->ns * rates[i] / all[i]
						  : slice->ns / mixture->all_ns;

			if (slice->interval == NO_INTERVAL) {
				sharer->shares.outside[i] += values[i] * share;
				continue;
			}

			const struct gt_piece *piece = &sharer->shares.pieces[slice->interval];
			double disputed =
				values[i] * slice->ns / ns *
				fmax(doubt(purity),
				     doubt(all[i] > 0 ? own[i] / all[i] : ns / mixture->all_ns));

			piece->values[i] += values[i] * share;
			if (is_rest)
				disputed = 0;
			piece->bias[i] += values[i] * (doubts[0] * share + doubts[1] * slice->ns);
			piece->chance[i] += CHANCE * disputed;
			piece->bias[i] += bias * disputed + mixture->blindness * values[i] * share +
					  IDLE_SPREAD * sharer->known->idle_rates[i] *
						  mixture->idle_ns * share;
		}
	}
}

static void split(struct sharer *sharer, const struct slice *first, const struct slice *end)
{
	struct mixture mixture = {.all_ns = predict(sharer, first, end, sharer->predicted)};

	mixture.first = first;
	mixture.end = end;
	for (const struct slice *slice = first; slice < end; slice++) {
		mixture.kernels_ns += slice->interval == NO_INTERVAL ? 0 : slice->ns;
		mixture.unseen_ns += is_unseen(sharer, slice) ? slice->ns : 0;
	}
	mixture.overlap = fmin(1, mixture.all_ns / sample_ns(sharer->window, first->sample) - 1);
	mixture.idle_ns = fmax(0, sample_ns(sharer->window, first->sample) - mixture.all_ns);
	if (!sharer->window->fine && !sharer->is_whole)
		mixture.blindness =
			2 * pow(1 - mixture.kernels_ns / (mixture.all_ns + mixture.idle_ns), 8);
	for (const struct slice *next; first < end; first = next) {
		for (next = first; next < end && owner(next) == owner(first);)
			next++;
		hand_over(sharer, first, next, &mixture);
	}
}

static void each_sample(struct sharer *sharer,
			void (*visit)(struct sharer *, const struct slice *, const struct slice *))
{
	const struct slice *first = sharer->slices.items;
	const struct slice *end = first ? first + sharer->slices.count : NULL;

	for (const struct slice *next; first < end; first = next) {
		for (next = first; next < end && next->sample == first->sample;)
			next++;
		visit(sharer, first, next);
	}
}

static void slice_up(struct sharer *sharer, const struct gt_segment *segment, bool ramps)
{
	sharer->window = &segment->window;
	sharer->intervals = &segment->intervals;
	sharer->slack_ns = segment->slack_ns;
	sharer->is_whole = segment->is_whole;
	sharer->gaps_are_idle = segment->gaps_are_idle;
	GT_EACH(interval, segment->intervals)
		sharer->has_launches |= gt_window_overlap(&segment->window, interval) > 0;
	cut_all(sharer, ramps);
	GT_SORT(sharer->slices, by_sample_and_unknown);
}

void gt_share_learn(const struct gt_segment *segment, struct gt_fit *fit, bool ramps)
{
	struct sharer sharer = {.fit = fit};

	slice_up(&sharer, segment, ramps);
	each_sample(&sharer, learn);
	free(sharer.slices.items);
	free(sharer.terms.items);
}

static struct gt_shares make_shares(const struct gt_window *window,
				    const struct gt_intervals *intervals)
{
	size_t width = window->width;
	struct gt_shares shares = {gt_alloc(intervals->count, sizeof(struct gt_piece)),
				   gt_alloc((1 + 3 * intervals->count) * width, sizeof(double)), 0};

	for (size_t i = 0; i < intervals->count; i++) {
		const struct gt_interval *interval = &intervals->items[i];
		struct gt_piece *piece = &shares.pieces[i];

		piece->ns = (double)gt_window_overlap(window, interval);
		piece->fraction = piece->ns / (double)(interval->end_ns - interval->start_ns);
		piece->values = shares.outside + (1 + 3 * i) * width;
		piece->chance = piece->values + width;
		piece->bias = piece->chance + width;
	}
	return shares;
}

struct gt_shares gt_share(const struct gt_segment *segment, struct gt_fit *fit, bool ramps,
			  const struct gt_background *known)
{
	struct sharer sharer = {.fit = fit,
				.known = known,
				.predicted = gt_alloc(2 * segment->window.width, sizeof(double)),
				.shares = make_shares(&segment->window, &segment->intervals)};

	slice_up(&sharer, segment, ramps);
	each_sample(&sharer, split);
	free(sharer.slices.items);
	free(sharer.predicted);
	return sharer.shares;
}

void gt_shares_free(struct gt_shares *shares)
{
	free(shares->pieces);
	free(shares->outside);
}
