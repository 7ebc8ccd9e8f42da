#include "sampling/window.h"

#include <string.h>

#include "core/memory.h"

size_t gt_window_find(const struct gt_window *window, int64_t ns)
{
	size_t low = 0, high = window->count;

	while (high - low > 1) {
		size_t middle = (low + high) / 2;

		*(window->edges[middle] <= ns ? &low : &high) = middle;
	}
	return low;
}

void gt_window_add_up(const struct gt_window *window, double *sums)
{
	for (size_t i = 0; i < window->count * window->width; i++)
		sums[i % window->width] += window->values[i];
}

static void *copy(const void *items, size_t count, size_t size)
{
	return memcpy(gt_alloc(count, size), items, count * size);
}

struct gt_window gt_window_copy(const struct gt_window *window)
{
	struct gt_window twin = *window;

	twin.edges = copy(window->edges, window->count + 1, sizeof(*window->edges));
	twin.values = copy(window->values, window->count * window->width, sizeof(*window->values));
	return twin;
}

void gt_window_free(struct gt_window *window)
{
	free(window->edges);
	free(window->values);
	*window = (struct gt_window){0};
}
