#include "metrics/recorded.h"

#include <string.h>

#include "base/map.h"
#include "base/text.h"

const struct gt_metric *gt_recorded_in_place_of(const struct gt_catalog *catalog,
						const struct gt_metric *counter)
{
	if (!catalog->of_run || !counter || counter->recorded ||
	    counter->kind != GT_METRIC_COUNTER ||
	    (counter->accumulates && !gt_ends_with(counter->name, ",HIGH_RES)")))
		return NULL;

	GT_AUTO_FREE char *name = counter->accumulates ? gt_format("%s_ACCUM", counter->accumulates)
						       : gt_format("%s_sum", counter->name);
	const struct gt_metric *other = gt_map_get(catalog->by_name, name, strlen(name));

	return other && other->recorded ? other : NULL;
}

/* In halves, so that the tree stays shallow. */
static struct gt_node *join(char symbol, char *const *names, size_t count)
{
	if (count > 1)
		return gt_node_operator(symbol, join(symbol, names, count / 2),
					join(symbol, names + count / 2, count - count / 2));

	struct gt_node *node = gt_alloc(1, sizeof(*node));

	node->kind = GT_NODE_NAME;
	node->name = gt_strdup(*names);
	return node;
}

struct gt_node *gt_reduce_recorded_instances(const struct gt_catalog *catalog, const char *name,
					     enum gt_reduction reduction, size_t *count)
{
	GT_AUTO_FREE char *start = gt_format("%s[", name);
	GT_AUTO_STRINGS struct gt_strings names = {0};

	GT_EACH(metric, catalog->metrics)
		if ((*metric)->recorded && gt_starts_with((*metric)->name, start))
			gt_strings_add(&names, (*metric)->name);
	*count = names.count;
	if (names.count < 2)
		return NULL;
	if (reduction == GT_REDUCE_AVERAGE)
		return gt_node_operator('/', join('+', names.items, names.count),
					gt_node_number((gt_number)names.count));
	return join(reduction == GT_REDUCE_MIN ? GT_LESSER : GT_GREATER, names.items, names.count);
}
