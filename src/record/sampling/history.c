#include "record/sampling/history.h"

#include <string.h>

/* `sums` may be those of a later bin. */
static void append(struct gt_history *history, struct gt_bin bin, const double *sums)
{
	struct gt_bin *last =
		history->bins.count ? &history->bins.items[history->bins.count - 1] : NULL;
	double *place = &history->sums[history->bins.count * history->width];

	if (!last || bin.end_ns - last->start_ns > history->bin_ns) {
		history->bins.items[history->bins.count++] = bin;
		memmove(place, sums, history->width * sizeof(double));
		return;
	}
	last->end_ns = bin.end_ns;
	last->sampled_ns += bin.sampled_ns;
	for (size_t i = 0; i < history->width; i++)
		(place - history->width)[i] += sums[i];
}

static void coarsen(struct gt_history *history)
{
	size_t count = history->bins.count;

	history->bin_ns += history->bin_ns / 2 + 1000;
	history->bins.count = 0;
	for (size_t i = 0; i < count; i++)
		append(history, history->bins.items[i], &history->sums[i * history->width]);
}

void gt_history_add(struct gt_history *history, const struct gt_window *window)
{
	if (!history->sums) {
		history->width = window->width;
		history->sums = gt_alloc(GT_HISTORY_BINS * window->width, sizeof(double));
		history->bins.items = gt_alloc(GT_HISTORY_BINS, sizeof(struct gt_bin));
	}
	/* A clock that was set back would put the bins out of order. */
	if (history->bins.count &&
	    gt_window_start(window) < history->bins.items[history->bins.count - 1].end_ns)
		return;
	for (size_t i = 0; i < window->count; i++) {
		const int64_t *edges = &window->edges[i];

		while (history->bins.count == GT_HISTORY_BINS)
			coarsen(history);
		append(history, (struct gt_bin){edges[0], edges[1], edges[1] - edges[0]},
		       &window->values[i * window->width]);
	}
}

void gt_history_free(struct gt_history *history)
{
	free(history->bins.items);
	free(history->sums);
}
