#include "record/sampling/backlog.h"

#include <string.h>

#include "base/shared/clock.h"
#include "record/sampling/align.h"

/* A window waits this long for the launches in it to be reported, unless memory runs short. */
#define PATIENCE_NS (2 * GT_NS_PER_S)
#define MOST_VALUES ((size_t)1 << 20)
#define MOST_INTERVALS ((size_t)1 << 20)
/* The more windows are fitted before any is split, the better. All that waits delays the end. */
#define WINDOWS_IN_A_BATCH 160
/* How far the clocks may differ, and how far they may drift from one window to the next. */
#define FAR_NS (2 * GT_NS_PER_MS)
#define NEAR_NS INT64_C(30000)
/* After this many have agreed, a far search is made only when a near one fails. */
#define WINDOWS_TO_SETTLE 8
/* A few launches fit many places, so they do not overrule the sampler's own API. */
#define INTERVALS_TO_LEAP 64
/* Shifts that differ by less are taken for the same one, measured with noise. */
#define NOISE_NS 2000
/* What remains after the shift: with the sampler's own API, and with another. */
#define OWN_SLACK_NS 1000
#define FOREIGN_SLACK_NS 5000
/* How far from its guessed time an untimed launch may have run. */
#define GUESS_NS INT64_C(200000)
#define VOTERS 9
/* A shift is averaged over this many windows each way. Rates are sharpest when all share one. */
#define SMOOTHED 32

/* In values, with a sample's edge as one. */
static size_t size_of(const struct gt_window *window)
{
	return window->count * (window->width + 1);
}

void gt_backlog_add_window(struct gt_backlog *backlog, const struct gt_window *window)
{
	*GT_PUSH(backlog->windows) = gt_window_copy(window);
	backlog->values += size_of(window);
}

int64_t gt_backlog_add_interval(struct gt_backlog *backlog, const struct gt_interval *interval)
{
	int64_t until = backlog->gone_until_ns;

	if (interval->start_ns > backlog->newest_start_ns)
		backlog->newest_start_ns = interval->start_ns;
	*GT_PUSH(backlog->intervals) = *interval;
	if (interval->start_ns >= until)
		return 0;
	return (interval->end_ns < until ? interval->end_ns : until) - interval->start_ns;
}

bool gt_backlog_is_full(const struct gt_backlog *backlog)
{
	return backlog->intervals.count >= MOST_INTERVALS;
}

bool gt_backlog_knows_clock(const struct gt_backlog *backlog)
{
	return !backlog->foreign_clock || backlog->aligned_windows >= WINDOWS_TO_SETTLE;
}

/* A long kernel is reported only when it ends, so a window also waits for a later launch. */
static bool is_ripe(const struct gt_backlog *backlog, const struct gt_window *window)
{
	const struct gt_window *newest = &backlog->windows.items[backlog->windows.count - 1];

	return gt_window_end(newest) - gt_window_end(window) > PATIENCE_NS &&
	       backlog->newest_start_ns > gt_window_end(window);
}

static size_t batch_size(const struct gt_backlog *backlog, bool hurried)
{
	const struct gt_window *windows = backlog->windows.items;
	size_t count = 0, values = backlog->values;
	bool pressed = values > MOST_VALUES || backlog->intervals.count > MOST_INTERVALS / 4;

	for (; count < backlog->windows.count &&
	       (is_ripe(backlog, &windows[count]) || values > MOST_VALUES);
	     count++)
		values -= size_of(&windows[count]);
	/* A coarse window is split by rates that the fine one after it may be the first to show. */
	if (count && count < backlog->windows.count && !windows[count - 1].fine &&
	    windows[count].fine && backlog->values <= MOST_VALUES)
		count--;
	return hurried || pressed || count >= WINDOWS_IN_A_BATCH ? count : 0;
}

static int by_start(const void *left, const void *right)
{
	const struct gt_interval *a = left, *b = right;

	return (a->start_ns > b->start_ns) - (a->start_ns < b->start_ns);
}

static void gather_intervals(const struct gt_backlog *backlog, struct gt_segment *segment)
{
	GT_EACH(interval, backlog->intervals)
		if (interval->end_ns + 2 * FAR_NS > gt_window_start(&segment->window) &&
		    interval->start_ns - 2 * FAR_NS < gt_window_end(&segment->window))
			*GT_PUSH(segment->intervals) = *interval;
	GT_SORT(segment->intervals, by_start);
}

/* Split finely by times that were guessed, samples would go to the wrong kernels. */
static bool holds_guesses(const struct gt_segment *segment)
{
	GT_EACH(interval, segment->intervals)
		if (interval->guessed &&
		    interval->end_ns + GUESS_NS > gt_window_start(&segment->window) &&
		    interval->start_ns - GUESS_NS < gt_window_end(&segment->window))
			return true;
	return false;
}

static int by_value(const void *left, const void *right)
{
	const int64_t *a = left, *b = right;

	return (*a > *b) - (*a < *b);
}

/* Of the shifts that were found nearest to `middle` in the list. One window alone may mislead. */
static int64_t median_shift(const struct gt_backlog *backlog, size_t middle)
{
	size_t count = backlog->shifts.count < VOTERS ? backlog->shifts.count : VOTERS;
	size_t first = middle < VOTERS / 2 ? 0 : middle - VOTERS / 2;
	int64_t sorted[VOTERS];

	if (!count)
		return 0;
	if (first + count > backlog->shifts.count)
		first = backlog->shifts.count - count;
	memcpy(sorted, &backlog->shifts.items[first], count * sizeof(*sorted));
	qsort(sorted, count, sizeof(*sorted), by_value);
	/* Of two in the middle, the smaller move is the likelier. */
	return llabs(sorted[count / 2]) < llabs(sorted[(count - 1) / 2]) ? sorted[count / 2]
									 : sorted[(count - 1) / 2];
}

static void find_shift(struct gt_backlog *backlog, struct gt_segment *segment)
{
	const struct gt_window *window = &segment->window;
	int64_t shift_ns = median_shift(backlog, backlog->shifts.count);
	bool tries_near = gt_backlog_knows_clock(backlog);
	bool tries_far = backlog->foreign_clock || segment->intervals.count >= INTERVALS_TO_LEAP;

	segment->shifts_before = backlog->shifts.count;
	if (!window->fine || !segment->intervals.count)
		return;
	if ((tries_near && gt_align(window, &segment->intervals, NEAR_NS, NEAR_NS, &shift_ns)) ||
	    (tries_far && gt_align(window, &segment->intervals, NEAR_NS, FAR_NS, &shift_ns))) {
		*GT_PUSH(backlog->shifts) = shift_ns;
		backlog->aligned_windows++;
	}
}

static int64_t smooth_shift(const struct gt_backlog *backlog, size_t middle)
{
	int64_t median = median_shift(backlog, middle), sum = 0, count = 0;

	for (size_t i = middle > SMOOTHED ? middle - SMOOTHED : 0;
	     i < backlog->shifts.count && i <= middle + SMOOTHED; i++) {
		if (llabs(backlog->shifts.items[i] - median) <= NOISE_NS) {
			sum += backlog->shifts.items[i];
			count++;
		}
	}
	return count ? sum / count : median;
}

static void shift_intervals(struct gt_backlog *backlog, const struct gt_segments *segments)
{
	GT_EACH(segment, *segments) {
		backlog->shift_ns = smooth_shift(backlog, segment->shifts_before);
		segment->slack_ns = NEAR_NS;
		if (!backlog->foreign_clock)
			segment->slack_ns = OWN_SLACK_NS;
		else if (gt_backlog_knows_clock(backlog))
			segment->slack_ns = FOREIGN_SLACK_NS;
		GT_EACH(interval, segment->intervals) {
			interval->start_ns += backlog->shift_ns;
			interval->end_ns += backlog->shift_ns;
		}
	}
	if (backlog->shifts.count <= SMOOTHED)
		return;
	memmove(backlog->shifts.items, &backlog->shifts.items[backlog->shifts.count - SMOOTHED],
		SMOOTHED * sizeof(int64_t));
	backlog->shifts.count = SMOOTHED;
}

static void forget_intervals(struct gt_backlog *backlog)
{
	size_t kept = 0;

	GT_EACH(interval, backlog->intervals)
		if (interval->end_ns + 2 * FAR_NS > backlog->gone_until_ns)
			backlog->intervals.items[kept++] = *interval;
	backlog->intervals.count = kept;
}

/* With no samples to use them up, they all go, and so must any later window that held them. */
static void drop_intervals(struct gt_backlog *backlog)
{
	GT_EACH(interval, backlog->intervals)
		if (interval->end_ns > backlog->gone_until_ns)
			backlog->gone_until_ns = interval->end_ns;
	backlog->intervals.count = 0;
}

struct gt_segments gt_backlog_take(struct gt_backlog *backlog, enum gt_haste haste)
{
	bool all = haste == GT_TAKE_ALL;
	size_t count = all ? backlog->windows.count : batch_size(backlog, haste == GT_TAKE_READY);
	struct gt_segments segments = {0};

	for (size_t i = 0; i < count; i++) {
		struct gt_window *window = &backlog->windows.items[i];

		backlog->values -= size_of(window);
		if (gt_window_start(window) < backlog->gone_until_ns) {
			gt_window_free(window);
			continue;
		}

		struct gt_segment *segment = GT_PUSH(segments);

		segment->window = *window;
		backlog->gone_until_ns = gt_window_end(window);
		gather_intervals(backlog, segment);
		if (holds_guesses(segment))
			gt_window_coarsen(&segment->window);
		find_shift(backlog, segment);
	}
	shift_intervals(backlog, &segments);
	if (count) {
		backlog->windows.count -= count;
		memmove(backlog->windows.items, backlog->windows.items + count,
			backlog->windows.count * sizeof(struct gt_window));
		forget_intervals(backlog);
	}
	if (all && backlog->intervals.count >= MOST_INTERVALS / 2)
		drop_intervals(backlog);
	return segments;
}

void gt_segments_free(struct gt_segments *segments)
{
	GT_EACH(segment, *segments) {
		gt_window_free(&segment->window);
		free(segment->intervals.items);
	}
	free(segments->items);
}

void gt_backlog_free(struct gt_backlog *backlog)
{
	GT_EACH(window, backlog->windows)
		gt_window_free(window);
	free(backlog->windows.items);
	free(backlog->intervals.items);
	free(backlog->shifts.items);
}
