#include "record/sampling/attribution.h"

#include <math.h>
#include <string.h>

#include "record/sampling/backlog.h"
#include "record/sampling/fit.h"
#include "record/sampling/share.h"
#include "record/sampling/strata.h"

/* Slower than any device at work, and above what sampling itself stirs up in an idle one. */
#define LEAST_CYCLES_PER_NS 0.15
/* What else keeps a device active: the start and end of a launch, and its own chores. */
#define FASTEST_CYCLES_PER_NS 2.0
#define ACTIVE_BESIDE_A_LAUNCH_NS 15000
#define CHORE_CYCLES 40000
#define CHORE_SHARE 3e-4

/* Fine windows alone are best for short kernels, and all windows together for long ones. */
enum grade {
	FINE,
	ANY,
	GRADE_COUNT
};

struct bodies {
	struct gt_evidence *of[GRADE_COUNT];
	struct gt_evidence *of_stratum[GT_MOST_STRATA]; /* from fine windows */
};

struct pass {
	size_t width;
	size_t activity; /* the position of that counter plus 1, or 0 */
	struct gt_fit *fit;
	GT_ARRAY(struct bodies) kernels;
	GT_ARRAY(bool) seen_finely; /* for each, also in windows that are not shared out yet */
	struct gt_outside *outside;
	double *idle, idle_ns; /* what long samples of an idle device counted */
	double *beside;        /* what went to no launch, in windows that had some */
};

struct gt_attribution {
	GT_ARRAY(struct pass) passes;
	GT_ARRAY(struct gt_population) kernels;
	GT_ARRAY(struct gt_sites) strata; /* for each kernel */

	size_t last_site;
	struct gt_backlog backlog;
	bool has_fine_windows, knows_all_work;
	struct gt_coverage coverage;
};

struct gt_attribution *gt_attribution_open(void)
{
	return gt_alloc(1, sizeof(struct gt_attribution));
}

static struct pass *pass_at(struct gt_attribution *attribution, size_t position)
{
	while (attribution->passes.count <= position)
		(void)GT_PUSH(attribution->passes);
	return &attribution->passes.items[position];
}

void gt_attribution_set_activity(struct gt_attribution *attribution, size_t pass, size_t counter)
{
	pass_at(attribution, pass)->activity = counter + 1;
}

void gt_attribution_doubt_clock(struct gt_attribution *attribution)
{
	attribution->backlog.foreign_clock = true;
}

void gt_attribution_expect_all_work(struct gt_attribution *attribution)
{
	attribution->knows_all_work = true;
}

static bool knows_all_work(const struct gt_attribution *attribution)
{
	return attribution->knows_all_work && !attribution->backlog.foreign_clock;
}

static struct pass *pass_of(struct gt_attribution *attribution, const struct gt_window *window)
{
	struct pass *pass = pass_at(attribution, window->pass);

	if (!pass->fit) {
		pass->width = window->width;
		pass->fit = gt_fit_open(window->width);
		pass->outside = gt_alloc(window->width, sizeof(*pass->outside));
		pass->idle = gt_alloc(window->width, sizeof(*pass->idle));
		pass->beside = gt_alloc(window->width, sizeof(*pass->beside));
	}
	while (pass->kernels.count < attribution->kernels.count) {
		(void)GT_PUSH(pass->kernels);
		(void)GT_PUSH(pass->seen_finely);
	}
	return pass;
}

static bool lies_in_idle_time(const struct gt_interval *interval, const struct gt_window *window,
			      size_t activity)
{
	double ns = (double)gt_window_overlap(window, interval), cycles = 0;

	for (size_t i = gt_window_find(window, interval->start_ns);
	     i < window->count && window->edges[i] < interval->end_ns; i++)
		cycles += window->values[i * window->width + activity];
	return cycles < LEAST_CYCLES_PER_NS * ns;
}

/* Such a launch ran at another time than its clock says. Its zeros would be false. */
static void drop_misplaced(const struct pass *pass, struct gt_segment *segment)
{
	size_t kept = 0;

	GT_EACH(interval, segment->intervals)
		if (!pass->activity || interval->is_other ||
		    !lies_in_idle_time(interval, &segment->window, pass->activity - 1))
			segment->intervals.items[kept++] = *interval;
	segment->intervals.count = kept;
}

/* Whether the device was no more active in long samples than their launches explain. */
static bool is_explained(struct pass *pass, const struct gt_segment *segment)
{
	const struct gt_window *window = &segment->window;
	double length = (double)gt_window_length(window), active_ns = 0, cycles = 0;

	if (!pass->activity)
		return false;
	GT_EACH(interval, segment->intervals)
		if (gt_window_overlap(window, interval))
			active_ns += (double)gt_window_overlap(window, interval) +
				     ACTIVE_BESIDE_A_LAUNCH_NS;
	for (size_t i = 0; i < window->count; i++)
		cycles +=
			window->values[i * window->width + pass->activity - 1] - GT_STIRRED_CYCLES;

	double rate = fmax(pass->outside[pass->activity - 1].peak, FASTEST_CYCLES_PER_NS);

	if (cycles > CHORE_CYCLES + rate * (active_ns + CHORE_SHARE * length))
		return false;
	for (size_t i = 0; !active_ns && i < window->count * window->width; i++)
		pass->idle[i % window->width] += window->values[i];
	pass->idle_ns += active_ns ? 0 : length;
	return true;
}

static void note_outside(struct pass *pass, const struct gt_window *window,
			 const struct gt_shares *shares, bool has_launches)
{
	double stirred = GT_STIRRED_CYCLES * (double)window->count * shares->outside_ns /
			 (double)gt_window_length(window);

	for (size_t counter = 0; counter < window->width; counter++) {
		struct gt_outside *outside = &pass->outside[counter];

		for (size_t i = 0; i < window->count; i++)
			outside->peak =
				fmax(outside->peak,
				     window->values[i * window->width + counter] /
					     (double)(window->edges[i + 1] - window->edges[i]));
		if (has_launches && !window->fine)
			pass->beside[counter] += shares->outside[counter];
		/* In a single sample, only the fit says what lay outside the launches. */
		if (has_launches && window->count == 1)
			continue;
		outside->sum += fmax(
			0, shares->outside[counter] -
				   (counter + 1 == pass->activity && window->fine ? stirred : 0));
		outside->ns += shares->outside_ns;
	}
}

static void share_out(struct gt_attribution *attribution, const struct gt_segment *segment)
{
	const struct gt_window *window = &segment->window;
	struct gt_coverage *coverage = &attribution->coverage;
	struct pass *pass = pass_of(attribution, window);
	GT_AUTO_FREE double *idle_rates = gt_alloc(window->width, sizeof(double));
	double kernels_ns = 0;
	bool has_work = false;

	for (size_t i = 0; pass->idle_ns && i < window->width; i++)
		idle_rates[i] = pass->idle[i] / pass->idle_ns;

	GT_AUTO(gt_shares_free)
	struct gt_shares shares =
		gt_share(segment, pass->fit, attribution->has_fine_windows,
			 &(struct gt_background){idle_rates, pass->seen_finely.items});

	for (size_t i = 0; i < segment->intervals.count; i++) {
		const struct gt_interval *interval = &segment->intervals.items[i];
		struct bodies *bodies = &pass->kernels.items[interval->kernel];

		has_work |= shares.pieces[i].ns > 0;
		if (!shares.pieces[i].ns || interval->is_other)
			continue;
		kernels_ns += shares.pieces[i].ns;
		for (int grade = window->fine ? FINE : ANY; grade < GRADE_COUNT; grade++)
			gt_evidence_add(&bodies->of[grade], window->width, &shares.pieces[i]);
		if (window->fine)
			gt_evidence_add(&bodies->of_stratum[interval->stratum], window->width,
					&shares.pieces[i]);
	}
	note_outside(pass, window, &shares, has_work);
	coverage->sampled_ns += kernels_ns;
	coverage->windows_ns += (double)gt_window_length(window);
	if (window->fine) {
		coverage->fine_windows++;
		coverage->fine_ns += kernels_ns;
		coverage->fine_windows_ns += (double)gt_window_length(window);
	}
}

static void share_waiting(struct gt_attribution *attribution, enum gt_haste haste)
{
	GT_AUTO(gt_segments_free)
	struct gt_segments segments = gt_backlog_take(&attribution->backlog, haste);

	GT_EACH(segment, segments) {
		const struct gt_window *window = &segment->window;
		struct pass *pass = pass_of(attribution, window);

		drop_misplaced(pass, segment);
		GT_EACH(interval, segment->intervals)
			pass->seen_finely.items[interval->kernel] |=
				window->fine && gt_window_overlap(window, interval);
		segment->gaps_are_idle = !window->fine && !attribution->backlog.foreign_clock &&
					 is_explained(pass, segment);
		segment->is_whole =
			knows_all_work(attribution) && (window->fine || segment->gaps_are_idle);
		for (size_t i = 0; segment->intervals.count && i < window->count; i++)
			gt_fit_expect(pass->fit, &window->values[i * window->width],
				      (double)(window->edges[i + 1] - window->edges[i]));
	}
	GT_EACH(segment, segments)
		gt_share_learn(segment, pass_of(attribution, &segment->window)->fit,
			       attribution->has_fine_windows);
	GT_EACH(pass, attribution->passes)
		if (pass->fit && segments.count)
			gt_fit_solve(pass->fit);
	GT_EACH(segment, segments)
		share_out(attribution, segment);
}

void gt_attribution_add_interval(struct gt_attribution *attribution,
				 const struct gt_interval *interval)
{
	if (interval->end_ns <= interval->start_ns)
		return;
	while (attribution->kernels.count <= interval->kernel) {
		(void)GT_PUSH(attribution->kernels);
		(void)GT_PUSH(attribution->strata);
	}

	struct gt_interval sorted = *interval;
	double ns = (double)(interval->end_ns - interval->start_ns);

	sorted.stratum = gt_sites_add(&attribution->strata.items[interval->kernel],
				      attribution->last_site, ns);
	attribution->last_site = interval->site ? interval->site : interval->kernel;

	int64_t late_ns = gt_backlog_add_interval(&attribution->backlog, &sorted);

	if (!interval->is_other) {
		gt_population_add(&attribution->kernels.items[interval->kernel], ns);
		attribution->coverage.kernels_ns += ns;
		attribution->coverage.late_ns += (double)late_ns;
	}
	if (gt_backlog_is_full(&attribution->backlog))
		share_waiting(attribution, GT_TAKE_ALL);
}

void gt_attribution_add_window(struct gt_attribution *attribution, const struct gt_window *window)
{
	attribution->has_fine_windows |= window->fine;
	gt_backlog_add_window(&attribution->backlog, window);
	share_waiting(attribution, GT_TAKE_BATCH);
}

void gt_attribution_catch_up(struct gt_attribution *attribution)
{
	share_waiting(attribution, GT_TAKE_READY);
}

void gt_attribution_finish(struct gt_attribution *attribution)
{
	share_waiting(attribution, GT_TAKE_ALL);
}

static const struct bodies *bodies_of(const struct gt_attribution *attribution, size_t kernel,
				      size_t pass)
{
	if (pass >= attribution->passes.count ||
	    kernel >= attribution->passes.items[pass].kernels.count)
		return NULL;

	const struct bodies *bodies = &attribution->passes.items[pass].kernels.items[kernel];

	return bodies->of[ANY] ? bodies : NULL;
}

double gt_attribution_guess(const struct gt_attribution *attribution, size_t kernel, size_t pass,
			    struct gt_guess *guesses)
{
	const struct bodies *bodies = bodies_of(attribution, kernel, pass);

	if (!bodies)
		return 0;

	const struct pass *of = &attribution->passes.items[pass];
	const struct gt_population *all = &attribution->kernels.items[kernel];
	const struct gt_evidence *best = gt_evidence_guess(bodies->of, GRADE_COUNT, all, guesses);
	double seen = gt_evidence_launches(best);

	if (best == bodies->of[FINE])
		gt_sites_refine(&attribution->strata.items[kernel], bodies->of_stratum, of->width,
				guesses);
	for (size_t i = 0; i < of->width; i++) {
		double most = of->outside[i].peak * all->ns / all->launches;

		/* A part of a launch says nothing of the rate in the rest. */
		guesses[i].margin += fmax(0, 1 - seen) * most;
		/* If the clock is off, what went to no launch may be this kernel's. */
		if (!gt_backlog_knows_clock(&attribution->backlog))
			guesses[i].margin += fmin(most, of->outside[i].sum / seen);
	}
	if (knows_all_work(attribution)) {
		gt_evidence_settle(bodies->of[ANY], all, guesses);
		for (size_t i = 0; i < of->width; i++)
			seen = guesses[i].exact ? all->launches : seen;
	}
	return seen;
}

bool gt_attribution_saw_finely(const struct gt_attribution *attribution, size_t kernel, size_t pass)
{
	const struct bodies *bodies = bodies_of(attribution, kernel, pass);

	return bodies && bodies->of[FINE];
}

/* To kernels of which nothing is known. They may have counted nothing, or twice as much. */
static void extend(struct gt_guess *total, double factor)
{
	total->margin += total->mean * (factor - 1);
	total->mean *= factor;
}

/*
 * What was sampled needs no sharing to be summed, and launches that were not are taken as typical.
 * But where the device did much else, the sum of the kernels' own estimates is the better one.
 */
bool gt_attribution_total(const struct gt_attribution *attribution, size_t pass,
			  struct gt_guess *totals)
{
	size_t width = pass < attribution->passes.count ? attribution->passes.items[pass].width : 0;
	struct gt_guess *guesses = gt_alloc(2 * width, sizeof(*guesses)),
			*of_kernels = guesses + width;
	double known_ns = 0;

	memset(totals, 0, width * sizeof(*totals));
	for (size_t kernel = 0; kernel < attribution->kernels.count; kernel++) {
		if (!gt_attribution_guess(attribution, kernel, pass, guesses))
			continue;

		const struct gt_evidence *seen = bodies_of(attribution, kernel, pass)->of[ANY];
		const struct gt_population *all = &attribution->kernels.items[kernel];
		double unseen = fmax(0, all->launches - gt_evidence_launches(seen));

		known_ns += all->ns;
		for (size_t i = 0; i < width; i++) {
			totals[i].mean += gt_evidence_sum(seen, i) + unseen * guesses[i].mean;
			totals[i].margin += unseen * guesses[i].margin;
			of_kernels[i].mean += all->launches * guesses[i].mean;
			of_kernels[i].margin += all->launches * guesses[i].margin;
		}
	}
	for (size_t i = 0; known_ns && i < width; i++) {
		extend(&totals[i], attribution->coverage.kernels_ns / known_ns);
		extend(&of_kernels[i], attribution->coverage.kernels_ns / known_ns);
		of_kernels[i].margin =
			fmax(of_kernels[i].margin, GT_LEAST_MARGIN * of_kernels[i].mean);
		totals[i].margin += attribution->passes.items[pass].beside[i] +
				    GT_LEAST_MARGIN * totals[i].mean;
	}
	if (gt_guess_doubt(of_kernels, width) < gt_guess_doubt(totals, width))
		memcpy(totals, of_kernels, width * sizeof(*totals));
	/* A ratio's two sides should come the same way, so one counter parts only for much gain. */
	for (size_t i = 0; i < width; i++)
		if (totals[i].margin > totals[i].mean && of_kernels[i].margin < of_kernels[i].mean)
			totals[i] = of_kernels[i];
	free(guesses);
	return known_ns > 0;
}

struct gt_population gt_attribution_population(const struct gt_attribution *attribution,
					       size_t kernel)
{
	return kernel < attribution->kernels.count ? attribution->kernels.items[kernel]
						   : (struct gt_population){0};
}

struct gt_coverage gt_attribution_coverage(const struct gt_attribution *attribution)
{
	struct gt_coverage coverage = attribution->coverage;

	coverage.aligned_windows = attribution->backlog.aligned_windows;
	coverage.shift_ns = attribution->backlog.shift_ns;
	return coverage;
}

struct gt_outside gt_attribution_outside(const struct gt_attribution *attribution, size_t pass,
					 size_t counter)
{
	return pass < attribution->passes.count && attribution->passes.items[pass].outside
		       ? attribution->passes.items[pass].outside[counter]
		       : (struct gt_outside){0};
}

void gt_attribution_close(struct gt_attribution *attribution)
{
	if (!attribution)
		return;
	GT_EACH(pass, attribution->passes) {
		GT_EACH(bodies, pass->kernels) {
			for (int grade = 0; grade < GRADE_COUNT; grade++)
				free(bodies->of[grade]);
			for (int stratum = 0; stratum < GT_MOST_STRATA; stratum++)
				free(bodies->of_stratum[stratum]);
		}
		gt_fit_close(pass->fit);
		free(pass->kernels.items);
		free(pass->outside);
		free(pass->beside);
		free(pass->idle);
		free(pass->seen_finely.items);
	}
	gt_backlog_free(&attribution->backlog);
	free(attribution->passes.items);
	free(attribution->kernels.items);
	free(attribution->strata.items);

	free(attribution);
}
