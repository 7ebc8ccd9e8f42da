/* The names that files give values for, and their units. */
#include <fnmatch.h>
#include <string.h>

#include "base/map.h"
#include "formats/in/sink.h"

#define MOST_INSTANCES 4096
#define LONGEST_NAME 512

const char *gt_sink_fact(const struct gt_sink *sink, const char *map, const char *key)
{
	return gt_yaml_text(gt_yaml_child(sink->facts, map), key);
}

static const char *unit_by_name(const struct gt_sink *sink, const char *name)
{
	const struct gt_yaml *units =
		gt_yaml_child(gt_yaml_child(sink->facts, "units"), sink->file.vendor);

	GT_EACH(unit, units->children)
		GT_EACH(pattern, unit->children)
			if (!fnmatch(pattern->text, name, 0))
				return unit->key;
	return "count";
}

static struct gt_quantity *find(const struct gt_sink *sink, const char *name)
{
	return gt_map_get(sink->names.by_name, name, strlen(name));
}

static struct gt_quantity *define(struct gt_sink *sink, const char *name, const char *unit)
{
	struct gt_quantity *quantity = find(sink, name);
	const char *implied = quantity ? NULL : unit_by_name(sink, name);

	if (quantity)
		return quantity;
	quantity = gt_alloc(1, sizeof(*quantity));
	unit = *unit ? unit : implied;
	*quantity = (struct gt_quantity){
		.name = gt_strdup(name),
		.unit = gt_strdup(unit),
		.ratio = gt_same(implied, "ratio") || gt_same(unit, "percent") ||
			 gt_same(unit, "Hz") || strchr(unit, '/'),
		.hidden = true,
		.part = SIZE_MAX,
		.launch = GT_UNKNOWN,
	};
	*gt_map_slot(&sink->names.by_name, name, strlen(name)) = quantity;
	*GT_PUSH(sink->names.quantities) = quantity;
	return quantity;
}

static void find_whole(struct gt_sink *sink, struct gt_quantity *quantity)
{
	const char *bracket = strchr(quantity->name, '[');
	char *end = NULL;
	unsigned long instance = bracket ? strtoul(bracket + 1, &end, 10) : 0;

	if (!bracket || bracket == quantity->name || end == bracket + 1 || !gt_same(end, "]") ||
	    instance >= MOST_INSTANCES)
		return;

	GT_AUTO_FREE char *name = gt_strndup(quantity->name, (size_t)(bracket - quantity->name));

	quantity->whole = define(sink, name, quantity->unit);
	quantity->instance = instance;
	while (quantity->whole->hidden && quantity->whole->instances.count <= instance)
		*GT_PUSH(quantity->whole->instances) = 0;
}

static bool is_it(const struct gt_quantity *quantity, const char *name, const char *unit)
{
	return quantity && !strcmp(quantity->name, name) &&
	       (!*unit || !strcmp(quantity->unit, unit));
}

static struct gt_quantity *look_up(struct gt_sink *sink, const char *name, const char *unit)
{
	struct gt_quantity *quantity = find(sink, name);

	if (is_it(quantity, name, unit) && !quantity->hidden)
		return quantity;
	if (sink->names.quantities.count >= GT_MOST_IMPORTED_METRICS ||
	    strlen(name) > LONGEST_NAME) {
		(void)gt_lines_fail(&sink->file.lines,
				    "the limits are %d metrics, with names of %d bytes",
				    GT_MOST_IMPORTED_METRICS, LONGEST_NAME);
		return NULL;
	}

	/* Nsight Compute has one label for a percentage and a rate. */
	GT_AUTO_FREE char *distinct =
		(quantity && !is_it(quantity, name, unit)) || gt_same(name, GT_TIME_COUNTER)
			? gt_format("%s [%s]", name, unit)
			: gt_strdup(name);

	quantity = define(sink, distinct, unit);
	if (quantity->hidden)
		find_whole(sink, quantity);
	quantity->hidden = false;
	return quantity;
}

struct gt_quantity *gt_sink_quantity(struct gt_sink *sink, const char *name, const char *unit)
{
	/* Names come in the same order for each launch. */
	struct gt_quantity *last = sink->names.last;

	if (last && is_it(last->next, name, unit))
		return sink->names.last = last->next;

	GT_AUTO_FREE char *spelling = gt_sink_spelling(sink, name);

	sink->names.last = look_up(sink, spelling, unit);
	if (last)
		last->next = sink->names.last;
	return sink->names.last;
}

void gt_sink_alias(struct gt_sink *sink, struct gt_quantity *quantity, const char *name)
{
	GT_AUTO_FREE char *spelling = gt_sink_spelling(sink, name);

	quantity->alias = define(sink, spelling, quantity->unit);
}

void gt_quantities_free(struct gt_sink *sink)
{
	GT_EACH(each, sink->names.quantities) {
		struct gt_quantity *quantity = *each;

		free(quantity->name);
		free(quantity->unit);
		free(quantity->counters.items);
		free(quantity->instances.items);
		free(quantity);
	}
	free(sink->names.quantities.items);
	gt_map_free(&sink->names.by_name, NULL);
}
