/*
 * A shift is scored by the share of the samples' variance that is explained when each kernel, and
 * the idle device, counts at a steady rate of its own.
 */
#include "record/sampling/align.h"

#include <math.h>
#include <string.h>

#include "base/map.h"
#include "base/memory.h"

#define FINEST_STEP_NS 250
#define MOST_STEPS 200
/* Enough edges to go by. More would only cost time. */
#define MOST_INTERVALS 160
/* A program that repeats itself fits at many shifts, so a far one has to be this much better. */
#define COST_OF_FULL_REACH 0.02
#define COST_OF_A_LEAP 0.1
#define LEAST_EXPLAINED 0.3
#define WELL_EXPLAINED 0.8
/* Counters that vary less than this share, such as clock ticks, say nothing of time. */
#define LEAST_VARIATION 0.01

struct aligner {
	const struct gt_window *window;
	const struct gt_interval *intervals;
	size_t interval_count, group_count, *groups;
	/* For each edge and counter, the sum so far, less its trend and scaled to its variance. */
	double *running;
	double *sums, *times; /* for each group; the last is the idle device */
	int64_t end_ns;       /* of the part of the window that is used */
	size_t varying;
};

static void accumulate(struct aligner *aligner, size_t samples)
{
	const struct gt_window *window = aligner->window;
	size_t width = window->width;
	double length = (double)(aligner->end_ns - gt_window_start(window));

	aligner->running = gt_alloc((samples + 1) * width, sizeof(double));
	for (size_t counter = 0; counter < width; counter++) {
		double sum = 0, squares = 0, *running = aligner->running + counter;

		for (size_t i = 0; i < samples; i++) {
			double value = window->values[i * width + counter];

			sum += value;
			squares +=
				value * value / (double)(window->edges[i + 1] - window->edges[i]);
		}

		double variance = squares - sum * sum / length;

		if (variance <= LEAST_VARIATION * squares)
			continue;
		aligner->varying++;
		for (size_t i = 0; i < samples; i++) {
			double share = (double)(window->edges[i + 1] - window->edges[i]) / length;

			running[(i + 1) * width] =
				running[i * width] +
				(window->values[i * width + counter] - sum * share) /
					sqrt(variance);
		}
	}
}

static void add_running(const struct aligner *aligner, double *sums, int64_t ns, double sign)
{
	const struct gt_window *window = aligner->window;
	size_t sample = gt_window_find(window, ns - 1), width = window->width;
	const double *before = &aligner->running[sample * width], *after = before + width;
	double part = (double)(ns - window->edges[sample]) /
		      (double)(window->edges[sample + 1] - window->edges[sample]);

	for (size_t counter = 0; counter < width; counter++)
		sums[counter] +=
			sign * (before[counter] + part * (after[counter] - before[counter]));
}

/* Gives the group the time from `*from` to `to`, as far as that is in the window. */
static void advance(const struct aligner *aligner, size_t group, int64_t *from, int64_t to)
{
	double *sums = &aligner->sums[group * aligner->window->width];

	to = to < aligner->end_ns ? to : aligner->end_ns;
	if (to <= *from)
		return;
	add_running(aligner, sums, to, 1);
	add_running(aligner, sums, *from, -1);
	aligner->times[group] += (double)(to - *from);
	*from = to;
}

static double score(const struct aligner *aligner, int64_t shift)
{
	size_t width = aligner->window->width, idle = aligner->group_count;
	int64_t at = gt_window_start(aligner->window);
	double explained = 0;

	memset(aligner->sums, 0, (idle + 1) * width * sizeof(double));
	memset(aligner->times, 0, (idle + 1) * sizeof(double));
	for (size_t i = 0; i < aligner->interval_count; i++) {
		advance(aligner, idle, &at, aligner->intervals[i].start_ns + shift);
		advance(aligner, aligner->groups[i], &at, aligner->intervals[i].end_ns + shift);
	}
	advance(aligner, idle, &at, aligner->end_ns);
	for (size_t i = 0; i < (idle + 1) * width; i++)
		if (aligner->times[i / width])
			explained +=
				aligner->sums[i] * aligner->sums[i] / aligner->times[i / width];
	return explained / (double)aligner->varying;
}

static void group_by_kernel(struct aligner *aligner)
{
	struct gt_map *known = NULL;

	aligner->groups = gt_alloc(aligner->interval_count, sizeof(size_t));
	for (size_t i = 0; i < aligner->interval_count; i++) {
		ptrdiff_t group = gt_map_claim(&known, &aligner->intervals[i].kernel,
					       sizeof(size_t), aligner->group_count);

		aligner->groups[i] = group < 0 ? aligner->group_count++ : (size_t)group;
	}
	gt_map_free(&known, NULL);
	aligner->sums =
		gt_alloc((aligner->group_count + 1) * aligner->window->width, sizeof(double));
	aligner->times = gt_alloc(aligner->group_count + 1, sizeof(double));
}

static double search(const struct aligner *aligner, int64_t reach, int64_t *shift)
{
	const struct gt_window *window = aligner->window;
	int64_t step = gt_window_length(window) / (int64_t)window->count / 2;
	int64_t expected = *shift, around = reach;
	double best = -1;

	step = step > reach / MOST_STEPS ? step : reach / MOST_STEPS;
	for (; step >= FINEST_STEP_NS; around = step, step /= 3) {
		int64_t centre = *shift;

		for (int64_t i = -(around / step); i <= around / step; i++) {
			int64_t tried = centre + i * step;
			double far = sqrt(fabs((double)(tried - expected)) / (double)reach);
			double got = score(aligner, tried) - COST_OF_FULL_REACH * far;

			if (got > best) {
				best = got;
				*shift = tried;
			}
		}
	}
	return best;
}

static double search_outwards(const struct aligner *aligner, int64_t near_ns, int64_t far_ns,
			      int64_t *shift)
{
	double best = search(aligner, near_ns, shift);

	for (int64_t reach = 4 * near_ns; reach <= far_ns && best < WELL_EXPLAINED; reach *= 4) {
		int64_t leap = 0;
		double got = search(aligner, reach, &leap);

		if (got > best + COST_OF_A_LEAP) {
			best = got;
			*shift = leap;
		}
	}
	return best;
}

bool gt_align(const struct gt_window *window, const struct gt_intervals *intervals, int64_t near_ns,
	      int64_t far_ns, int64_t *shift_ns)
{
	struct aligner aligner = {.window = window,
				  .intervals = intervals->items,
				  .interval_count = intervals->count};
	size_t samples = window->count, inside = 0;
	int64_t shift = *shift_ns;

	GT_EACH(interval, *intervals) {
		inside += interval->start_ns + shift > gt_window_start(window);
		if (inside == MOST_INTERVALS && samples == window->count)
			samples = gt_window_find(window, interval->end_ns + shift) + 1;
		if (inside >= MOST_INTERVALS &&
		    interval->start_ns + shift - far_ns > window->edges[samples])
			aligner.interval_count--;
	}
	aligner.end_ns = window->edges[samples];
	accumulate(&aligner, samples);
	group_by_kernel(&aligner);

	bool told = aligner.varying &&
		    search_outwards(&aligner, near_ns, far_ns, &shift) >= LEAST_EXPLAINED;

	if (told)
		*shift_ns = shift;
	free(aligner.running);
	free(aligner.groups);
	free(aligner.sums);
	free(aligner.times);
	return told;
}
