#include "guest/untimed.h"

#include <stdlib.h>

/* Stamps may take one part in this many of the time. */
#define BUDGET 50
/* Long enough to hold several of a sampler's fine windows. */
#define STRETCH_NS INT64_C(25000000)
/* After a new kernel, so that a sampler sees it, and finds the shift between the clocks. */
#define FIRST_STRETCH_NS INT64_C(1000000000)
/* A kernel may go untimed once this many launches were timed, and while they differ this little. */
#define LEAST_TIMED 100
#define MOST_VARIATION 0.25
/* The mean is that of about this many of the latest launches. */
#define MEMORY 256

void gt_recent_times_add(struct gt_recent_times *recent, int64_t duration_ns)
{
	double apart = (double)duration_ns - recent->mean_ns;

	recent->timed += recent->timed < MEMORY;

	double weight = 1 / (double)recent->timed;

	recent->mean_ns += weight * apart;
	recent->variance = (1 - weight) * (recent->variance + weight * apart * apart);
}

static bool is_short_and_steady(const struct gt_duty_cycle *cycle,
				const struct gt_recent_times *recent)
{
	double allowed = MOST_VARIATION * recent->mean_ns;

	return recent->timed >= LEAST_TIMED && recent->variance <= allowed * allowed &&
	       recent->mean_ns < (double)(BUDGET * cycle->stamp_ns);
}

static void begin(struct gt_duty_cycle *cycle, bool paused, int64_t length_ns)
{
	cycle->in_pause = paused;
	cycle->length_ns = length_ns;
	cycle->elapsed_ns = cycle->stamps = 0;
}

/* As long as brings a usual stretch within the budget. Chance keeps it out of step. */
static int64_t pause_ns(struct gt_duty_cycle *cycle)
{
	double excess =
		(double)(BUDGET * cycle->stamps * cycle->stamp_ns) / (double)cycle->elapsed_ns - 1;

	return (int64_t)(STRETCH_NS * excess * (0.5 + (double)rand_r(&cycle->seed) / RAND_MAX));
}

bool gt_duty_cycle_skips(struct gt_duty_cycle *cycle, const struct gt_recent_times *recent,
			 int64_t now_ns)
{
	/* A program enqueues far ahead, so turns go by the device's time, not that of calls. */
	int64_t step_ns =
		(now_ns > cycle->due_ns ? now_ns - cycle->due_ns : 0) + (int64_t)recent->mean_ns;
	bool may = is_short_and_steady(cycle, recent);

	cycle->due_ns += step_ns;
	cycle->elapsed_ns += step_ns;
	if (!recent->timed) {
		begin(cycle, false, FIRST_STRETCH_NS);
	} else if (cycle->elapsed_ns > cycle->length_ns) {
		int64_t paused = cycle->in_pause ? 0 : pause_ns(cycle);

		begin(cycle, paused > 0, paused > 0 ? paused : STRETCH_NS);
	}
	cycle->stamps += may;
	return may && cycle->in_pause;
}

void gt_place_untimed(struct gt_record_launch *launches, size_t count, int64_t from_ns,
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

	/* They run quicker untimed, but a sampler's rates are for the timed duration. */
	int64_t first_ns = launches->start_ns;
	double scale = (double)(to_ns - first_ns) / (double)(end_ns - first_ns);

	for (struct gt_record_launch *each = launches; each < launches + count; each++)
		each->start_ns = first_ns + (int64_t)(scale * (double)(each->start_ns - first_ns));
}
