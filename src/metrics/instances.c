#include "metrics/instances.h"

#include <ctype.h>
#include <string.h>

#include "base/map.h"
#include "metrics/expression.h"

/* In one NAME[FIRST-LAST] of a request, each of which becomes a column. */
#define MOST_SPELT_OUT 1024
#define LONGEST_NAME 256

static struct gt_metric *defined(const struct gt_catalog *catalog, const char *name, size_t length)
{
	return gt_map_get(catalog->by_name, name, length);
}

/* The metric that has these `length` characters as its name, in this or another spelling. */
static struct gt_metric *spelt(const struct gt_catalog *catalog, const char *name, size_t length)
{
	struct gt_metric *metric = defined(catalog, name, length);

	GT_EACH(spelling, catalog->facts) {
		size_t start = strlen(spelling->key);

		if (metric || start > length || !gt_starts_with(name, spelling->key))
			continue;

		GT_AUTO_FREE char *other =
			gt_format("%s%.*s", spelling->value, (int)(length - start), name + start);

		metric = defined(catalog, other, strlen(other));
	}
	return metric;
}

static struct gt_metric *counter_named(const struct gt_catalog *catalog, const char *name,
				       size_t length)
{
	struct gt_metric *metric = spelt(catalog, name, length);

	return metric && metric->kind == GT_METRIC_COUNTER ? metric : NULL;
}

/* Takes `formula`. */
static struct gt_metric *imply(struct gt_catalog *catalog, const char *name,
			       const struct gt_metric *base, char *formula)
{
	struct gt_metric *metric =
		gt_catalog_define(catalog, name, formula ? GT_METRIC_DERIVED : GT_METRIC_COUNTER);

	metric->formula = formula;
	metric->implied = true;
	gt_set_text(&metric->unit, base->unit);
	gt_set_text(&metric->block, base->block);
	return metric;
}

static struct gt_metric *complete_suffix(struct gt_catalog *catalog, const char *name)
{
	const char *joint = strrchr(name, '_');
	const struct gt_metric *base =
		joint ? counter_named(catalog, name, (size_t)(joint - name)) : NULL;

	if (!base)
		return NULL;
	if (gt_word_index(gt_reduction_names, GT_REDUCTION_COUNT, joint + 1) >= 0)
		return imply(catalog, name, base,
			     gt_format("reduce(%s,%s)", base->name, joint + 1));
	if (gt_same(joint, "_ACCUM") && gt_same(base->block, "SQ"))
		return imply(catalog, name, base, gt_format("accumulate(%s,HIGH_RES)", base->name));
	return NULL;
}

/* Only SQ has an accumulator. */
static struct gt_metric *complete_accumulation(struct gt_catalog *catalog, const char *name,
					       const char *canonical)
{
	const char *level = strchr(canonical, '(') + 1;
	const struct gt_metric *base = counter_named(catalog, level, strcspn(level, ","));

	if (!base || !gt_same(base->block, "SQ"))
		return NULL;
	if (!gt_same(name, canonical))
		return imply(catalog, name, base, gt_strdup(canonical));

	struct gt_metric *metric = imply(catalog, name, base, NULL);

	metric->qualifiers = base->qualifiers;
	metric->uninstalled = base->uninstalled;
	gt_set_text(&metric->accumulates, base->name);
	gt_set_text(&metric->dimensions, base->dimensions);
	gt_set_text(&metric->unsupported, base->unsupported);
	return metric;
}

static struct gt_metric *complete_expression(struct gt_catalog *catalog, const char *name)
{
	struct gt_node *node = gt_expression_parse(name);
	struct gt_metric *metric = NULL;

	if (node && node->kind == GT_NODE_NAME && strchr(node->name, '(')) {
		metric = complete_accumulation(catalog, name, node->name);
	} else if (node && node->kind == GT_NODE_SLICE && node->left->name) {
		const char *sliced = node->left->name;
		const struct gt_metric *base = counter_named(catalog, sliced, strlen(sliced));

		if (base)
			metric = imply(catalog, name, base,
				       gt_format("%s%s", base->name, strrchr(name, '[')));
	}
	gt_expression_free(node);
	return metric;
}

static struct gt_metric *complete_event(struct gt_catalog *catalog, const char *name)
{
	size_t length = strcspn(name, ":");

	GT_EACH(each, catalog->metrics) {
		const struct gt_metric *base = *each;

		if (base->event && gt_same(base->event, name + length + 1) &&
		    strlen(base->block) == length && gt_starts_with(name, base->block))
			return imply(catalog, name, base, gt_strdup(base->name));
	}

	GT_AUTO_FREE char *block = gt_strndup(name, length);
	int64_t event;
	struct gt_metric *nameless =
		gt_catalog_block(catalog, block) && gt_parse_count(name + length + 1, &event) == 0
			? imply(catalog, name, &(struct gt_metric){.block = block}, NULL)
			: NULL;

	if (nameless)
		gt_set_text(&nameless->unsupported,
			    "only events that have a name can be counted, and this one has none");
	return nameless;
}

struct gt_metric *gt_instances_complete(struct gt_catalog *catalog, const char *name)
{
	size_t length = strlen(name);

	if (length > LONGEST_NAME)
		return NULL;
	if (strchr(name, ':'))
		return complete_event(catalog, name);
	if (strpbrk(name, "(["))
		return complete_expression(catalog, name);

	struct gt_metric *metric = complete_suffix(catalog, name);
	const struct gt_metric *other = metric ? NULL : spelt(catalog, name, length);

	if (!other)
		return metric;
	metric = imply(catalog, name, other, gt_strdup(other->name));
	gt_set_text(&metric->dimensions, other->dimensions);
	return metric;
}

/* NAME3 may mean NAME[3]. It is only offered, since other chips have counters such as NAME2. */
static void offer_numbered(const struct gt_catalog *catalog, struct gt_nearest *nearest)
{
	const char *wanted = nearest->wanted;
	size_t length = strlen(wanted);

	while (length && isdigit((unsigned char)wanted[length - 1]))
		length--;
	if (!wanted[length] || !counter_named(catalog, wanted, length))
		return;

	GT_AUTO_FREE char *name = gt_format("%.*s[%s]", (int)length, wanted, wanted + length);

	gt_nearest_prefer(nearest, name);
}

/* Each counter with the ending that was given. */
void gt_instances_offer(struct gt_catalog *catalog, struct gt_nearest *nearest)
{
	const char *ending = strchr(nearest->wanted, '['), *joint = strrchr(nearest->wanted, '_');

	offer_numbered(catalog, nearest);
	if (!ending && joint &&
	    gt_word_index(gt_reduction_names, GT_REDUCTION_COUNT, joint + 1) >= 0)
		ending = joint;
	GT_EACH(metric, catalog->metrics) {
		if (!ending || !(*metric)->event)
			continue;

		GT_AUTO_FREE char *name = gt_format("%s%s", (*metric)->name, ending);

		if (!gt_same(name, nearest->wanted))
			gt_nearest_offer(nearest, name);
	}
}

void gt_instances_spell_out(struct gt_strings *names, const char *name)
{
	struct gt_node *node = strchr(name, '[') ? gt_expression_parse(name) : NULL;

	if (node && node->kind == GT_NODE_SLICE && node->left->name &&
	    node->last - node->first < MOST_SPELT_OUT) {
		for (size_t i = node->first; i <= node->last; i++) {
			GT_AUTO_FREE char *one = gt_format("%s[%zu]", node->left->name, i);

			gt_strings_intern(names, one);
		}
	} else {
		gt_strings_intern(names, name);
	}
	gt_expression_free(node);
}
