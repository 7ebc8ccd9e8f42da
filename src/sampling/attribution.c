#include "sampling/attribution.h"

#include <math.h>
#include <string.h>

#include "core/memory.h"
#include "core/units.h"
#include "sampling/align.h"
#include "sampling/share.h"

/* A window waits this long for the launches in it to be reported, unless memory runs short. */
#define PATIENCE_NS (2 * GT_NS_PER_S)
#define MOST_WAITING_VALUES ((size_t)1 << 20)
#define MOST_WAITING_STAYS ((size_t)1 << 20)
/* How far the clocks may differ, and how far they may drift from one window to the next. */
#define FAR_NS (2 * GT_NS_PER_MS)
#define NEAR_NS INT64_C(30000)
/* After this many have agreed, a far search is made only when a near one fails. */
#define WINDOWS_TO_SETTLE 8
/* The start and end of a launch, whose rates differ from its middle's. */
#define RIM_NS 5000

/* Fine windows alone are best for short kernels, and all windows together for long ones. */
enum grade {
	FINE,
	ANY,
	GRADE_COUNT
};

struct bodies {
	struct gt_evidence *of[GRADE_COUNT];
};

struct pass {
	size_t width;
	struct gt_fit *fit;
	GT_ARRAY(struct bodies) kernels;
	struct gt_outside *outside;
	double *beside; /* what went to no launch, in windows that had some */
};

struct gt_attribution {
	GT_ARRAY(struct pass) passes;
	GT_ARRAY(struct gt_population) kernels;
	GT_ARRAY(struct gt_window) waiting;
	size_t waiting_values;
	struct gt_stays stays, near;
	int64_t newest_start_ns, shared_until_ns, rim_ns;
	struct gt_coverage coverage;
};

struct gt_attribution *gt_attribution_open(void)
{
	return gt_alloc(1, sizeof(struct gt_attribution));
}

static struct pass *pass_of(struct gt_attribution *attribution, const struct gt_window *window)
{
	while (attribution->passes.count <= window->pass)
		(void)GT_PUSH(attribution->passes);

	struct pass *pass = &attribution->passes.items[window->pass];

	if (!pass->fit)
		*pass = (struct pass){.width = window->width,
				      .fit = gt_fit_open(window->width),
				      .outside = gt_alloc(window->width, sizeof(*pass->outside)),
				      .beside = gt_alloc(window->width, sizeof(*pass->beside))};
	while (pass->kernels.count < attribution->kernels.count)
		(void)GT_PUSH(pass->kernels);
	return pass;
}

static int by_start(const void *left, const void *right)
{
	const struct gt_stay *a = left, *b = right;

	return (a->start_ns > b->start_ns) - (a->start_ns < b->start_ns);
}

static void forget_stays(struct gt_attribution *attribution, int64_t until_ns)
{
	size_t kept = 0;

	GT_EACH(stay, attribution->stays)
		if (stay->end_ns + 2 * FAR_NS > until_ns)
			attribution->stays.items[kept++] = *stay;
	attribution->stays.count = kept;
}

static void gather_near(struct gt_attribution *attribution, const struct gt_window *window)
{
	attribution->near.count = 0;
	GT_EACH(stay, attribution->stays)
		if (stay->end_ns + 2 * FAR_NS > gt_window_start(window) &&
		    stay->start_ns - 2 * FAR_NS < gt_window_end(window))
			*GT_PUSH(attribution->near) = *stay;
	if (attribution->near.count)
		qsort(attribution->near.items, attribution->near.count, sizeof(struct gt_stay),
		      by_start);
}

static void align(struct gt_attribution *attribution, const struct gt_window *window)
{
	struct gt_coverage *coverage = &attribution->coverage;
	const struct gt_stays *near = &attribution->near;
	bool settled = coverage->aligned_windows >= WINDOWS_TO_SETTLE;

	if (window->fine && near->count)
		coverage->aligned_windows +=
			(settled &&
			 gt_align(window, near, NEAR_NS, NEAR_NS, &coverage->shift_ns)) ||
			gt_align(window, near, NEAR_NS, FAR_NS, &coverage->shift_ns);
	GT_EACH(stay, attribution->near) {
		stay->start_ns += coverage->shift_ns;
		stay->end_ns += coverage->shift_ns;
	}
}

static void note_outside(struct pass *pass, const struct gt_window *window,
			 const struct gt_shares *shares, bool has_launches)
{
	for (size_t counter = 0; counter < window->width; counter++) {
		struct gt_outside *outside = &pass->outside[counter];

		for (size_t i = 0; i < window->count; i++)
			outside->peak =
				fmax(outside->peak,
				     window->values[i * window->width + counter] /
					     (double)(window->edges[i + 1] - window->edges[i]));
		if (has_launches && !window->fine)
			pass->beside[counter] += shares->outside[counter];
		/* Of a single sample with launches in it, the fit alone says what lay outside them.
		 */
		if (has_launches && window->count == 1)
			continue;
		outside->sum += shares->outside[counter];
		outside->ns += shares->outside_ns;
	}
}

static void share_out(struct gt_attribution *attribution, const struct gt_window *window)
{
	struct gt_coverage *coverage = &attribution->coverage;
	struct pass *pass = pass_of(attribution, window);
	double kernels_ns = 0;

	gather_near(attribution, window);
	align(attribution, window);

	struct gt_shares shares =
		gt_share(window, &attribution->near, pass->fit, attribution->rim_ns);

	for (size_t i = 0; i < attribution->near.count; i++) {
		struct bodies *bodies = &pass->kernels.items[attribution->near.items[i].kernel];

		if (!shares.pieces[i].ns)
			continue;
		kernels_ns += shares.pieces[i].ns;
		for (int grade = window->fine ? FINE : ANY; grade < GRADE_COUNT; grade++)
			gt_evidence_add(&bodies->of[grade], window->width, &shares.pieces[i]);
	}
	note_outside(pass, window, &shares, kernels_ns > 0);
	gt_shares_free(&shares);
	coverage->sampled_ns += kernels_ns;
	coverage->windows_ns += (double)gt_window_length(window);
	if (window->fine) {
		coverage->fine_windows++;
		coverage->fine_ns += kernels_ns;
		coverage->fine_windows_ns += (double)gt_window_length(window);
	}
}

/* A long kernel is reported only when it ends, so a window also waits for a later launch. */
static bool is_ripe(const struct gt_attribution *attribution, const struct gt_window *window)
{
	const struct gt_window *newest =
		&attribution->waiting.items[attribution->waiting.count - 1];

	return attribution->waiting_values > MOST_WAITING_VALUES ||
	       (gt_window_end(newest) - gt_window_end(window) > PATIENCE_NS &&
		attribution->newest_start_ns > gt_window_end(window));
}

/* A coarse window is split by rates that the fine one after it may be the first to show. */
static size_t next_batch(const struct gt_attribution *attribution, size_t first)
{
	const struct gt_window *window = &attribution->waiting.items[first];

	return first + 1 < attribution->waiting.count && !window->fine && window[1].fine ? 2 : 1;
}

static void share_waiting(struct gt_attribution *attribution, bool all)
{
	size_t done = 0;

	for (size_t count; done < attribution->waiting.count; done += count) {
		struct gt_window *batch = &attribution->waiting.items[done];

		count = next_batch(attribution, done);
		if (!all && !is_ripe(attribution, &batch[count - 1]))
			break;

		int64_t until = attribution->shared_until_ns,
			end = gt_window_end(&batch[count - 1]);

		for (size_t i = count; i--;) {
			if (gt_window_start(&batch[i]) >= until)
				share_out(attribution, &batch[i]);
			attribution->waiting_values -= batch[i].count * (batch[i].width + 1);
			gt_window_free(&batch[i]);
		}
		attribution->shared_until_ns = end > until ? end : until;
		forget_stays(attribution, end);
	}
	if (!done)
		return;
	attribution->waiting.count -= done;
	memmove(attribution->waiting.items, attribution->waiting.items + done,
		attribution->waiting.count * sizeof(struct gt_window));
}

/* With no samples to use them up, the oldest go, and so must any window that held them. */
static void make_room(struct gt_attribution *attribution)
{
	share_waiting(attribution, true);
	if (attribution->stays.count < MOST_WAITING_STAYS / 2)
		return;
	GT_EACH(stay, attribution->stays)
		if (stay->end_ns > attribution->shared_until_ns)
			attribution->shared_until_ns = stay->end_ns;
	attribution->stays.count = 0;
}

void gt_attribution_add_stay(struct gt_attribution *attribution, const struct gt_stay *stay)
{
	int64_t until = attribution->shared_until_ns;

	if (stay->end_ns <= stay->start_ns)
		return;
	while (attribution->kernels.count <= stay->kernel)
		(void)GT_PUSH(attribution->kernels);
	attribution->kernels.items[stay->kernel].launches++;
	attribution->kernels.items[stay->kernel].ns += (double)(stay->end_ns - stay->start_ns);
	attribution->coverage.kernels_ns += (double)(stay->end_ns - stay->start_ns);
	if (stay->start_ns < until)
		attribution->coverage.late_ns +=
			(double)((stay->end_ns < until ? stay->end_ns : until) - stay->start_ns);
	if (stay->start_ns > attribution->newest_start_ns)
		attribution->newest_start_ns = stay->start_ns;
	if (attribution->stays.count == MOST_WAITING_STAYS)
		make_room(attribution);
	*GT_PUSH(attribution->stays) = *stay;
}

void gt_attribution_add_window(struct gt_attribution *attribution, const struct gt_window *window)
{
	if (window->fine)
		attribution->rim_ns = RIM_NS;
	*GT_PUSH(attribution->waiting) = gt_window_copy(window);
	attribution->waiting_values += window->count * (window->width + 1);
	share_waiting(attribution, false);
}

void gt_attribution_finish(struct gt_attribution *attribution)
{
	share_waiting(attribution, true);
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

	return bodies ? gt_evidence_launches(gt_evidence_guess(bodies->of, GRADE_COUNT,
							       &attribution->kernels.items[kernel],
							       guesses))
		      : 0;
}

bool gt_attribution_saw_finely(const struct gt_attribution *attribution, size_t kernel, size_t pass)
{
	const struct bodies *bodies = bodies_of(attribution, kernel, pass);

	return bodies && bodies->of[FINE];
}

/* What was sampled needs no sharing to be summed. Launches that were not are taken as typical. */
bool gt_attribution_total(const struct gt_attribution *attribution, size_t pass,
			  struct gt_guess *totals)
{
	size_t width = pass < attribution->passes.count ? attribution->passes.items[pass].width : 0;
	struct gt_guess *guesses = gt_alloc(width, sizeof(*guesses));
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
		}
	}
	for (size_t i = 0; known_ns && i < width; i++) {
		double unknown = totals[i].mean * (attribution->coverage.kernels_ns / known_ns - 1);

		totals[i].mean += unknown;
		totals[i].margin += unknown + attribution->passes.items[pass].beside[i] +
				    GT_LEAST_MARGIN * totals[i].mean;
	}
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
	return attribution->coverage;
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
		GT_EACH(bodies, pass->kernels)
			for (int grade = 0; grade < GRADE_COUNT; grade++)
				free(bodies->of[grade]);
		gt_fit_close(pass->fit);
		free(pass->kernels.items);
		free(pass->outside);
		free(pass->beside);
	}
	GT_EACH(window, attribution->waiting)
		gt_window_free(window);
	free(attribution->passes.items);
	free(attribution->kernels.items);
	free(attribution->waiting.items);
	free(attribution->stays.items);
	free(attribution->near.items);
	free(attribution);
}
