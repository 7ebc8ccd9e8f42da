#include "backends/events.h"

#include <string.h>

static void add_event(struct gt_text *lines, const char *chip, const struct gt_metric *counter)
{
	GT_AUTO_FREE char *line =
		gt_format("%s %s %s %s\n", chip, counter->name, counter->block, counter->event);

	if (!lines->length || !strstr(lines->data, line))
		gt_text_add(lines, "%s", line);
}

void gt_list_events(struct gt_text *lines, struct gt_catalog *catalog, const struct gt_plan *plan)
{
	GT_EACH(pass, plan->passes) {
		GT_EACH(name, pass->counters) {
			const struct gt_metric *counter = gt_catalog_find(catalog, *name);

			if (counter && counter->accumulates)
				counter = gt_catalog_find(catalog, counter->accumulates);
			if (counter && counter->block && counter->event)
				add_event(lines, catalog->chip, counter);
		}
	}
}
