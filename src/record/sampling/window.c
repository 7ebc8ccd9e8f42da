#include "record/sampling/window.h"

#include <string.h>

#include "base/memory.h"

/* Samples are of about one length, so a guess by proportion is at most a few off. */
size_t gt_window_find(const struct gt_window *window, int64_t ns)
{
	double share = (double)(ns - gt_window_start(window)) / (double)gt_window_length(window);
	size_t last = window->count - 1;
	size_t sample = share <= 0   ? 0
			: share >= 1 ? last
				     : (size_t)(share * (double)window->count);

	while (sample && window->edges[sample] > ns)
		sample--;
	while (sample < last && window->edges[sample + 1] <= ns)
		sample++;
	return sample;
}

static void *copy(const void *items, size_t count, size_t size)
{
	return memcpy(gt_alloc(count, size), items, count * size);
}

void gt_window_coarsen(struct gt_window *window)
{
	for (size_t i = window->width; i < window->count * window->width; i++)
		window->values[i % window->width] += window->values[i];
	window->edges[1] = gt_window_end(window);
	window->count = 1;
	window->fine = false;
}

struct gt_window gt_window_copy(const struct gt_window *window)
{
	struct gt_window copied = *window;

	copied.edges = copy(window->edges, window->count + 1, sizeof(*window->edges));
	copied.values =
		copy(window->values, window->count * window->width, sizeof(*window->values));
	return copied;
}

void gt_window_free(struct gt_window *window)
{
	free(window->edges);
	free(window->values);
	*window = (struct gt_window){0};
}
