#include "record/sampling/strata.h"

#include <stdbool.h>
#include <string.h>

#include "base/memory.h"

/* Standard deviations by which a stratum that was never seen may differ from the rest. */
#define SPREADS 2.5
/* The strata's margins are simply added, which overstates their doubt. */
#define POOL_HANDICAP 1.2

uint8_t gt_sites_add(struct gt_sites *strata, size_t kernel_before, double ns)
{
	uint8_t at = 0;

	while (at < strata->count && at < GT_MOST_STRATA - 1 && strata->before[at] != kernel_before)
		at++;
	if (at == strata->count)
		strata->before[strata->count++] = kernel_before;
	gt_population_add(&strata->all[at], ns);
	return at;
}

void gt_sites_refine(const struct gt_sites *strata, struct gt_evidence *const *bodies, size_t width,
		     struct gt_guess *guesses)
{
	struct gt_guess *sums = gt_alloc(2 * width, sizeof(*sums)), *own = sums + width;
	double launches = 0;

	for (size_t at = 0; at < strata->count; at++)
		launches += strata->all[at].launches;
	for (size_t at = 0; at < strata->count; at++) {
		double weight = strata->all[at].launches / launches;
		/* A part of one launch says nothing of the rest of it. */
		bool seen = bodies[at] && gt_evidence_launches(bodies[at]) >= 1 &&
			    gt_evidence_guess(&bodies[at], 1, &strata->all[at], own);

		for (size_t i = 0; i < width; i++) {
			const struct gt_guess *basis = seen ? &own[i] : &guesses[i];

			sums[i].mean += weight * basis->mean;
			sums[i].margin +=
				weight * (basis->margin + (seen ? 0 : SPREADS * basis->spread));
			sums[i].spread = guesses[i].spread;
		}
	}
	if (gt_guess_doubt(sums, width) < POOL_HANDICAP * gt_guess_doubt(guesses, width))
		memcpy(guesses, sums, width * sizeof(*guesses));
	free(sums);
}
