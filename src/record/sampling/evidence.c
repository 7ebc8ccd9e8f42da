/*
 * A ratio estimator: what the pieces counted, scaled up to all launches either by their number or
 * by their time. The second suits launches of one shape that do different amounts of work.
 */
#include "record/sampling/evidence.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"

/* Standard errors in a bound. More than 2, since the pieces of one window are alike. */
#define CONFIDENCE 2.5
/* One imagined piece differs by this share, so that a few that agree prove little. */
#define PRIOR_SPREAD 0.25
/* Launches of one shape mostly do the same work, so their time must be clearly the better basis. */
#define TIME_HANDICAP 1.05
/* It is the other way round if their times have a deviation of this share, and this much besides.
 */
#define VARIED_SHARE 0.05
#define VARIED_NS 1000

enum basis {
	BY_NUMBER,
	BY_TIME,
	BASIS_COUNT
};

struct moments {
	double sum, squares, products[BASIS_COUNT];
	double chance_squares, bias;
};

struct gt_evidence {
	size_t width;
	double pieces, sizes[BASIS_COUNT], size_squares[BASIS_COUNT];
	struct moments counters[];
};

void gt_population_add(struct gt_population *all, double ns)
{
	all->launches++;
	all->ns += ns;
	all->ns_squares += ns * ns;
}

static double time_handicap(const struct gt_population *all)
{
	double mean = all->ns / all->launches,
	       variance = all->ns_squares / all->launches - mean * mean;

	return variance > pow(VARIED_SHARE * mean + VARIED_NS, 2) ? 1 / TIME_HANDICAP
								  : TIME_HANDICAP;
}

void gt_evidence_add(struct gt_evidence **evidence, size_t width, const struct gt_piece *piece)
{
	const double sizes[BASIS_COUNT] = {piece->fraction, piece->ns};

	if (!*evidence)
		*evidence = gt_alloc(1, sizeof(**evidence) + width * sizeof(struct moments));

	struct gt_evidence *body = *evidence;

	body->width = width;
	body->pieces++;
	for (int basis = 0; basis < BASIS_COUNT; basis++) {
		body->sizes[basis] += sizes[basis];
		body->size_squares[basis] += sizes[basis] * sizes[basis];
	}
	for (size_t i = 0; i < width; i++) {
		struct moments *moments = &body->counters[i];

		moments->sum += piece->values[i];
		moments->squares += piece->values[i] * piece->values[i];
		moments->chance_squares += piece->chance[i] * piece->chance[i];
		moments->bias += piece->bias[i];
		for (int basis = 0; basis < BASIS_COUNT; basis++)
			moments->products[basis] += piece->values[i] * sizes[basis];
	}
}

double gt_evidence_launches(const struct gt_evidence *evidence)
{
	return evidence->sizes[BY_NUMBER];
}

double gt_evidence_sum(const struct gt_evidence *evidence, size_t counter)
{
	return evidence->counters[counter].sum;
}

static double residue(const struct gt_evidence *body, const struct moments *moments,
		      enum basis basis)
{
	double rate = moments->sum / body->sizes[basis];

	return fmax(0, moments->squares - 2 * rate * moments->products[basis] +
			       rate * rate * body->size_squares[basis]);
}

static struct gt_guess guess(const struct gt_evidence *body, const struct moments *moments,
			     const struct gt_population *all, enum basis basis)
{
	const double whole[BASIS_COUNT] = {all->launches, all->ns};
	double seen = fmin(1, body->sizes[basis] / whole[basis]);
	double scale = 1 / (seen * all->launches), mean = moments->sum * scale;
	double typical = moments->sum * sqrt(body->size_squares[basis]) / body->sizes[basis];
	double prior = PRIOR_SPREAD * PRIOR_SPREAD * typical * typical / body->pieces;
	/* If the launches that were seen took another time than the rest, they may be unlike it. */
	double unlike =
		fabs(body->sizes[BY_TIME] / all->ns * all->launches / body->sizes[BY_NUMBER] - 1);
	double variance = (residue(body, moments, basis) + prior) * (1 - seen);
	double margin =
		sqrt(CONFIDENCE * CONFIDENCE * variance + moments->chance_squares) + moments->bias;

	return (struct gt_guess){
		.mean = mean,
		.margin = margin * scale + mean * (GT_LEAST_MARGIN + fmin(unlike, 1) / 2),
		.spread = sqrt(residue(body, moments, BY_NUMBER) / body->size_squares[BY_NUMBER]),
	};
}

void gt_evidence_settle(const struct gt_evidence *evidence, const struct gt_population *all,
			struct gt_guess *guesses)
{
	if (evidence->sizes[BY_NUMBER] < all->launches - 1e-6)
		return;
	for (size_t i = 0; i < evidence->width; i++) {
		const struct moments *moments = &evidence->counters[i];

		/* Less than half a count is the rounding of the shares. */
		if (moments->bias + sqrt(moments->chance_squares) < 0.5)
			guesses[i] = (struct gt_guess){round(moments->sum) / all->launches, 0,
						       guesses[i].spread, true};
	}
}

double gt_guess_doubt(const struct gt_guess *guesses, size_t count)
{
	double doubt = 0;

	for (const struct gt_guess *one = guesses; one < guesses + count; one++)
		if (one->margin > 0)
			doubt += sqrt(one->margin / (one->mean + one->margin));
	return doubt;
}

const struct gt_evidence *gt_evidence_guess(struct gt_evidence *const *bodies, size_t count,
					    const struct gt_population *all,
					    struct gt_guess *guesses)
{
	const struct gt_evidence *best = NULL;
	double least_doubt = INFINITY;

	for (size_t i = 0; i < count * BASIS_COUNT; i++) {
		const struct gt_evidence *body = bodies[i / BASIS_COUNT];

		if (!body)
			continue;

		struct gt_guess *tried = gt_alloc(body->width, sizeof(*tried));

		for (size_t counter = 0; counter < body->width; counter++)
			tried[counter] = guess(body, &body->counters[counter], all,
					       (enum basis)(i % BASIS_COUNT));

		double doubt = gt_guess_doubt(tried, body->width) *
			       (i % BASIS_COUNT == BY_TIME ? time_handicap(all) : 1);

		if (doubt < least_doubt) {
			least_doubt = doubt;
			best = body;
			memcpy(guesses, tried, body->width * sizeof(*tried));
		}
		free(tried);
	}
	return best;
}
