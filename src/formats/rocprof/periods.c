#include "formats/rocprof/periods.h"

/* Thirty years, so that sums do not overflow. */
#define LONGEST_NS 1e18

static bool read_part(const char **text, char end, double unit, int64_t *value)
{
	char *after;
	double number = strtod(*text, &after) * unit;

	if (after == *text || *after != end || !(number >= 0 && number <= LONGEST_NS))
		return false;
	*value = (int64_t)number;
	*text = after + 1;
	return true;
}

int gt_periods_parse(struct gt_periods *periods, const char *text, double unit_ns)
{
	GT_AUTO_STRINGS struct gt_strings pieces = {0};

	gt_strings_split(&pieces, text, ", ");
	GT_EACH(piece, pieces) {
		struct gt_period *period = GT_PUSH(periods->list);
		const char *at = *piece;

		if (!read_part(&at, ':', unit_ns, &period->delay_ns) ||
		    !read_part(&at, ':', unit_ns, &period->duration_ns) ||
		    !read_part(&at, '\0', 1, &period->repeats) || !period->duration_ns)
			return gt_fail(
				"'%s' is not a period such as 5:2:1, which is a delay, a duration "
				"and a number of repeats",
				*piece);
	}
	return 0;
}

bool gt_is_pause_or_resume(const struct gt_span *span)
{
	return span->kind == GT_SPAN_MARK &&
	       (gt_same(span->name, GT_PAUSE_MARK) || gt_same(span->name, GT_RESUME_MARK));
}

static int by_process_and_time(const void *left, const void *right)
{
	const struct gt_turn *a = left, *b = right;

	return a->pid != b->pid ? (a->pid > b->pid) - (a->pid < b->pid)
				: (a->ns > b->ns) - (a->ns < b->ns);
}

/* The call that ends the state in which a process starts opens a pair. */
static void nest(struct gt_periods *periods)
{
	int64_t depth = 0;

	GT_EACH(turn, periods->turns) {
		if (turn != periods->turns.items && turn[-1].pid != turn->pid)
			depth = 0;
		depth += turn->on == periods->starts_paused ? 1 : -(depth > 0);
		turn->on = (depth > 0) == periods->starts_paused;
	}
}

int gt_periods_find_pauses(struct gt_periods *periods, struct gt_runfile *file)
{
	if (!gt_run_is_traced(file))
		return 0;

	struct gt_timeline *timeline = gt_timeline_open(file);
	int result = timeline && !gt_timeline_rewind(timeline, GT_ANY_ORDER) ? 1 : -1;
	struct gt_span span;

	while (result > 0 && (result = gt_timeline_next(timeline, &span)) > 0)
		if (gt_is_pause_or_resume(&span))
			*GT_PUSH(periods->turns) = (struct gt_turn){
				span.pid, span.start_ns, gt_same(span.name, GT_RESUME_MARK)};
	gt_timeline_close(timeline);
	GT_SORT(periods->turns, by_process_and_time);
	if (periods->nests)
		nest(periods);
	return result;
}

static bool is_in_a_period(const struct gt_periods *periods, int64_t ns)
{
	ns -= periods->start_ns;
	GT_EACH(period, periods->list) {
		int64_t cycle_ns = period->delay_ns + period->duration_ns;

		if (!period->repeats || ns / cycle_ns < period->repeats)
			return ns >= 0 && ns % cycle_ns >= period->delay_ns;
		ns -= cycle_ns * period->repeats;
	}
	return !periods->list.count;
}

static bool is_resumed(const struct gt_periods *periods, int64_t pid, int64_t ns)
{
	const struct gt_turn moment = {.pid = pid, .ns = ns}, *turns = periods->turns.items;
	size_t low = 0;

	for (size_t high = periods->turns.count; low < high;) {
		size_t middle = low + (high - low) / 2;

		if (by_process_and_time(&turns[middle], &moment) <= 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low && turns[low - 1].pid == pid ? turns[low - 1].on : !periods->starts_paused;
}

bool gt_periods_hold(const struct gt_periods *periods, int64_t pid, int64_t ns)
{
	return !periods || ns == GT_UNKNOWN ||
	       (is_in_a_period(periods, ns) && is_resumed(periods, pid, ns));
}

void gt_periods_free(struct gt_periods *periods)
{
	free(periods->list.items);
	free(periods->turns.items);
}
