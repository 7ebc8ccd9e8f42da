#include "guest/untimed.h"

#include <stdlib.h>

/* Stamps may take one part in this many of the time. */
#define BUDGET 50
/* Long enough to hold several of a sampler's fine windows. */
#define STRETCH_NS INT64_C(25000000)
/* After a new kernel, so that a sampler sees it, and finds the shift between the clocks. */
#define FIRST_STRETCH_NS INT64_C(1000000000)
/* A kernel is spared once this many launches were timed, and while they differ this little. */
#define LEAST_TIMED 100
#define MOST_VARIATION 0.25
/* A pace is that of about this many of the latest launches. */
#define MEMORY 256

void gt_pace_learn(struct gt_pace *pace, int64_t duration_ns)
{
	double apart = (double)duration_ns - pace->mean_ns;

	pace->timed += pace->timed < MEMORY;

	double weight = 1 / (double)pace->timed;

	pace->mean_ns += weight * apart;
	pace->variance = (1 - weight) * (pace->variance + weight * apart * apart);
}

static bool is_short_and_steady(const struct gt_sparing *sparing, const struct gt_pace *pace)
{
	double allowed = MOST_VARIATION * pace->mean_ns;

	return pace->timed >= LEAST_TIMED && pace->variance <= allowed * allowed &&
	       pace->mean_ns < (double)(BUDGET * sparing->stamp_ns);
}

static void begin(struct gt_sparing *sparing, bool lull, int64_t length_ns)
{
	sparing->in_lull = lull;
	sparing->length_ns = length_ns;
	sparing->elapsed_ns = sparing->stamps = 0;
}

/* As long as brings a usual stretch within the budget. Chance keeps it out of step. */
static int64_t lull_ns(struct gt_sparing *sparing)
{
	double excess = (double)(BUDGET * sparing->stamps * sparing->stamp_ns) /
				(double)sparing->elapsed_ns -
			1;

	return (int64_t)(STRETCH_NS * excess * (0.5 + (double)rand_r(&sparing->seed) / RAND_MAX));
}

bool gt_sparing_spares(struct gt_sparing *sparing, const struct gt_pace *pace, int64_t now_ns)
{
	/* A program enqueues far ahead, so turns go by the device's time, not that of calls. */
	int64_t step_ns =
		(now_ns > sparing->due_ns ? now_ns - sparing->due_ns : 0) + (int64_t)pace->mean_ns;
	bool may = is_short_and_steady(sparing, pace);

	sparing->due_ns += step_ns;
	sparing->elapsed_ns += step_ns;
	if (!pace->timed) {
		begin(sparing, false, FIRST_STRETCH_NS);
	} else if (sparing->elapsed_ns > sparing->length_ns) {
		int64_t lull = sparing->in_lull ? 0 : lull_ns(sparing);

		begin(sparing, lull > 0, lull > 0 ? lull : STRETCH_NS);
	}
	sparing->stamps += may;
	return may && sparing->in_lull;
}

void gt_sparing_place(struct gt_record_launch *launches, size_t count, int64_t from_ns,
		      int64_t to_ns)
{
	int64_t end_ns = from_ns;

	for (struct gt_record_launch *each = launches; each < launches + count; each++) {
		if (each->start_ns < end_ns)
			each->start_ns = end_ns;
		end_ns = each->start_ns + each->duration_ns;
	}
	if (!count || end_ns <= to_ns || to_ns <= launches->start_ns)
		return;

	/* They run quicker with no stamps. A sampler's rates are for the timed duration, which
	 * stays. */
	int64_t first_ns = launches->start_ns;
	double scale = (double)(to_ns - first_ns) / (double)(end_ns - first_ns);

	for (struct gt_record_launch *each = launches; each < launches + count; each++)
		each->start_ns = first_ns + (int64_t)(scale * (double)(each->start_ns - first_ns));
}
