/* The flame graph's tree: each node's parent and name, and what was launched right there. */
#include <math.h>

#include "base/map.h"
#include "formats/out/callers.h"
#include "formats/out/html/page.h"

#define MOST_NODES 20000
#define MOST_METRICS 24

struct node {
	int64_t parent, name, kernel;
	double own[1 + MOST_METRICS];
};

/* Of the time or a metric. */
struct weight {
	const char *unit;
	int64_t lacking; /* launches with no value */
	enum gt_state state;
	bool has_any;
};

struct flames {
	struct gt_summary *stacks;
	GT_ARRAY(struct node) nodes;
	struct gt_map *positions;
	struct gt_interner names;
	struct weight weights[1 + MOST_METRICS];
};

/* Past the limit, what has no node yet stays with its parent. */
static struct node *node_of(struct flames *flames, const struct gt_row *row)
{
	GT_AUTO_STRINGS struct gt_strings frames = gt_flame_frames(flames->stacks->run, row);
	size_t at = 0;

	GT_EACH(frame, frames) {
		const int64_t key[] = {(int64_t)at, (int64_t)gt_intern(&flames->names, *frame)};
		ptrdiff_t known = gt_map_position(flames->positions, key, sizeof(key));

		if (known < 0 && flames->nodes.count >= MOST_NODES)
			break;
		at = gt_map_number(&flames->positions, key, sizeof(key), flames->nodes.count);
		if (known < 0)
			*GT_PUSH(flames->nodes) = (struct node){
				key[0], key[1], frame + 1 == frames.items + frames.count, {0}};
	}
	return &flames->nodes.items[at];
}

static void add_row(struct flames *flames, const struct gt_row *row)
{
	struct node *node = node_of(flames, row);

	for (size_t i = 0; i <= flames->stacks->columns.count; i++) {
		const struct gt_value *value = i ? &row->values[i - 1] : NULL;
		struct weight *weight = &flames->weights[i];
		enum gt_state state = value ? value->state : row->time.state;
		gt_number amount = gt_flame_weight(row, value);

		weight->lacking += isnan(amount) ? row->launches : 0;
		if (!(amount > 0))
			continue;
		node->own[i] += (double)amount;
		weight->has_any = true;
		weight->unit = value ? value->unit : "ns";
		weight->state = state > weight->state ? state : weight->state;
	}
}

static void write_flames(struct gt_json *json, const struct flames *flames)
{
	gt_json_open(json, "flames", '{');
	gt_json_strings(json, "names",
			&(struct gt_strings){flames->names.items, flames->names.count, 0});
	gt_json_boolean(json, "cut", flames->nodes.count >= MOST_NODES);
	gt_json_open(json, "weights", '[');
	for (size_t i = 0; i <= flames->stacks->columns.count; i++) {
		const struct weight *weight = &flames->weights[i];

		if (!weight->has_any)
			continue;
		gt_json_open(json, NULL, '{');
		gt_json_text(json, "name", i ? flames->stacks->columns.items[i - 1].name : "time");
		gt_json_text(json, "unit", weight->unit);
		gt_json_text(json, "state", gt_state_names[weight->state]);
		gt_json_integer(json, "lacking", weight->lacking);
		gt_json_close(json, '}');
	}
	gt_json_close(json, ']');
	gt_json_open(json, "nodes", '[');
	GT_EACH(node, flames->nodes) {
		gt_json_open(json, NULL, '[');
		gt_json_integer(json, NULL, node->parent);
		gt_json_integer(json, NULL, node->name);
		gt_json_integer(json, NULL, node->kernel);
		for (size_t i = 0; i <= flames->stacks->columns.count; i++)
			if (flames->weights[i].has_any)
				gt_json_number(json, NULL, round(node->own[i]));
		gt_json_close(json, ']');
	}
	gt_json_close(json, ']');
	gt_json_close(json, '}');
}

int gt_html_flames(struct gt_json *json, const struct gt_summary *summary, size_t metric_count)
{
	struct gt_view view = gt_flame_view(summary->view);
	struct flames flames = {0};
	struct gt_row row;

	if (!summary->run->callers.count)
		return 0;
	/* With none, a view has all that the run asked for. */
	view.metrics.count = metric_count > MOST_METRICS ? MOST_METRICS
			     : metric_count              ? metric_count
							 : 1;
	flames.stacks = gt_summary_open(summary->file, &view);

	int result = flames.stacks && flames.stacks->columns.count <= MOST_METRICS ? 1
		     : flames.stacks                                               ? 0
										   : -1;

	*GT_PUSH(flames.nodes) =
		(struct node){GT_UNKNOWN, (int64_t)gt_intern(&flames.names, "all"), 0, {0}};
	while (result > 0 && (result = gt_summary_next(flames.stacks, &row)) > 0)
		add_row(&flames, &row);
	if (!result && flames.nodes.count > 1)
		write_flames(json, &flames);
	gt_summary_close(flames.stacks);
	gt_map_free(&flames.positions, NULL);
	gt_interner_free(&flames.names);
	free(flames.nodes.items);
	return result;
}
