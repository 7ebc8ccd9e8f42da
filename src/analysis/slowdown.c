/*
 * A counted launch mostly does the same work as some launch near it that ran free, whether the work
 * is steady, grows or alternates. The slowdown is the factor that best makes their times match.
 */
#include "analysis/slowdown.h"

#include <math.h>

/* Counted launches lie thickest at the start of a run. */
#define MOST_LAUNCHES 20000
#define MOST_WITNESSES 48
#define SHORTEST_WITNESS_NS (3 * GT_COUNTING_NS)
/* In launches of the kernel that ran free, to each side. */
#define REACH 64
#define REACH_IF_SMOOTH 3
#define SMOOTH_JUMPS 0.15
/* Misfits are logarithms of ratios of times. Of equal matches, the closer launch is the better. */
#define MISFIT_OF_A_STEP 0.001
#define MOST_STEPS 16
#define NO_MATCH 0.15
#define CLOSE_MATCH 0.05
/* The factors that are tried go from about 1.1 to 2. */
#define FACTOR_STEP 0.005
#define FIRST_STEP 19
#define LAST_STEP 140
/* Among launches of every length, any larger factor finds matches too. */
#define MISFIT_OF_FACTOR 0.03
/* A factor must leave no more than this share of the misfit that there is without one. */
#define MISFIT_LEFT 0.5
/* And it must explain more than chance or a few stalls could. */
#define LEAST_GAIN (3 * NO_MATCH)
/* Beyond the longest launch that shows it, a slowdown may be a fixed cost. */
#define BEYOND_LONGEST 1.5

struct timing {
	size_t kernel, process;
	int64_t sequence;
	double log_ns;
	bool counted;
};

/* A counted launch, and those around it that ran free. `next` is the first of them after it. */
struct witness {
	double log_ns;
	const double *first, *next, *end;
};

struct witnesses {
	struct witness items[MOST_WITNESSES];
	size_t count;
};

static int in_order_of_launch(const void *left, const void *right)
{
	const struct timing *a = left, *b = right;

	if (a->kernel != b->kernel)
		return a->kernel < b->kernel ? -1 : 1;
	if (a->process != b->process)
		return a->process < b->process ? -1 : 1;
	return (a->sequence > b->sequence) - (a->sequence < b->sequence);
}

static struct witness witness_of(double log_ns, const double *ran_free, size_t count, size_t next,
				 size_t reach)
{
	return (struct witness){log_ns, ran_free + (next > reach ? next - reach : 0),
				ran_free + next,
				ran_free + (next + reach < count ? next + reach : count)};
}

/* Where work changes smoothly, a launch far away matches by chance alone. */
static size_t reach_among(const double *ran_free, size_t count)
{
	size_t jumps = 0;

	for (size_t i = 1; i < count; i++)
		jumps += fabs(ran_free[i] - ran_free[i - 1]) > NO_MATCH;
	return (double)jumps <= SMOOTH_JUMPS * (double)count ? REACH_IF_SMOOTH : REACH;
}

/* The latest, since they have left any warm-up behind. They point into `room`. */
static struct witnesses find_witnesses(const struct timing *timings, size_t count, double *room)
{
	struct witnesses all = {0};
	size_t free_count = 0;

	for (size_t i = 0; i < count; i++)
		if (!timings[i].counted)
			room[free_count++] = timings[i].log_ns;

	size_t reach = reach_among(room, free_count);

	for (size_t i = count, next = free_count; i-- && next && all.count < MOST_WITNESSES;) {
		if (!timings[i].counted)
			next--;
		else if (next < free_count && timings[i].log_ns >= log(SHORTEST_WITNESS_NS))
			all.items[all.count++] =
				witness_of(timings[i].log_ns, room, free_count, next, reach);
	}
	return all;
}

/* Work that grows or shrinks steadily is never the same twice, but lies between its neighbours. */
static bool fits_trend(const struct witness *witness, double least, double most)
{
	const double *next = witness->next;

	if (next - witness->first < 2 || witness->end - next < 2)
		return false;
	if (next[-2] <= next[-1] && next[-1] <= next[0] && next[0] <= next[1])
		return most >= next[-1] && least <= next[0];
	return next[-2] >= next[-1] && next[-1] >= next[0] && next[0] >= next[1] &&
	       most >= next[0] && least <= next[-1];
}

/* Of the best match, if it would have taken from `least` to `most` running free. */
static double misfit_of(const struct witness *witness, double least, double most)
{
	double best = NO_MATCH;

	if (fits_trend(witness, least, most))
		return 0;
	for (const double *other = witness->first; other < witness->end; other++) {
		ptrdiff_t steps =
			other < witness->next ? witness->next - 1 - other : other - witness->next;
		double off = *other < least ? least - *other : *other > most ? *other - most : 0;
		double misfit =
			off + MISFIT_OF_A_STEP * (double)(steps < MOST_STEPS ? steps : MOST_STEPS);

		best = misfit < best ? misfit : best;
	}
	return best;
}

static double misfit_with(const struct witness *witness, double log_factor)
{
	return misfit_of(witness, witness->log_ns - log_factor, witness->log_ns - log_factor);
}

static double misfit_without(const struct witnesses *all)
{
	double sum = 0;

	GT_EACH(witness, *all)
		sum += misfit_of(witness, log(exp(witness->log_ns) - GT_COUNTING_NS),
				 witness->log_ns);
	return sum;
}

static double best_log_factor(const struct witnesses *all)
{
	double least = INFINITY, best = 0;

	for (int step = FIRST_STEP; step <= LAST_STEP; step++) {
		double log_factor = step * FACTOR_STEP;
		double sum = MISFIT_OF_FACTOR * log_factor * (double)all->count;

		for (size_t i = 0; i < all->count && sum < least; i++)
			sum += misfit_with(&all->items[i], log_factor);
		if (sum < least) {
			least = sum;
			best = log_factor;
		}
	}
	return best;
}

static struct gt_slowdown slowdown_of(const struct witnesses *all)
{
	double without = misfit_without(all), left = 0, longest = 0;

	if (without < LEAST_GAIN)
		return (struct gt_slowdown){0};

	double log_factor = best_log_factor(all), share = 1 - exp(-log_factor);

	GT_EACH(witness, *all) {
		double misfit = misfit_with(witness, log_factor);

		left += misfit;
		if (misfit <= CLOSE_MATCH)
			longest = fmax(longest, exp(witness->log_ns));
	}
	if (left > MISFIT_LEFT * without || without - left < LEAST_GAIN)
		return (struct gt_slowdown){0};
	return (struct gt_slowdown){share, share * longest * BEYOND_LONGEST};
}

int gt_slowdowns_find(struct gt_slowdown **slowdowns, struct gt_runfile *file)
{
	const struct gt_run *run = &file->run;
	GT_ARRAY(struct timing) timings = {0};
	struct gt_launch launch;

	*slowdowns = NULL;
	if (!run->counters.count || run->mode == GT_MODE_SAMPLE)
		return 0;

	int result = gt_runfile_rewind(file, GT_AS_STORED);

	for (size_t read = 0;
	     read < MOST_LAUNCHES && result >= 0 && (result = gt_runfile_next(file, &launch)) > 0;
	     read++)
		if (launch.duration_ns > 0 && !(launch.flags & GT_LAUNCH_REPEAT))
			*GT_PUSH(timings) =
				(struct timing){launch.kernel, launch.process, launch.sequence,
						log((double)launch.duration_ns),
						launch.flags & GT_LAUNCH_SERIALISED};
	GT_SORT(timings, in_order_of_launch);

	GT_AUTO_FREE double *room = gt_alloc(timings.count + 1, sizeof(*room));

	for (size_t first = 0, end = 1; first < timings.count; end++) {
		size_t kernel = timings.items[first].kernel;

		if (end < timings.count && timings.items[end].kernel == kernel)
			continue;

		const struct witnesses all =
			find_witnesses(timings.items + first, end - first, room);
		const struct gt_slowdown slowdown = slowdown_of(&all);

		if (slowdown.share && !*slowdowns)
			*slowdowns = gt_alloc(run->kernels.count, sizeof(**slowdowns));
		if (*slowdowns)
			(*slowdowns)[kernel] = slowdown;
		first = end;
	}
	free(timings.items);
	return result < 0 ? -1 : 0;
}

double gt_ns_if_free(struct gt_slowdown slowdown, double ns)
{
	return ns - fmin(slowdown.share * ns, slowdown.most_ns);
}
