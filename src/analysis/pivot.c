#include "analysis/pivot.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "analysis/diff/side.h"
#include "base/map.h"
#include "base/terminal.h"

#define ALPHA 0.05

/* One row of one run. Its texts are the pivot's. */
struct point {
	const char *name, *code, *device, *step;
	uint64_t work_items[3], group_size[3]; /* 0 for the one that is the axis */
	int64_t device_index;
	size_t run;
	struct gt_pivot_figure *figures;
};

struct gt_pivot_state {
	GT_ARRAY(struct point) points;
	struct gt_map *texts, *step_positions;
	size_t run_count;
};

static const char *keep(struct gt_pivot *pivot, const char *text)
{
	void **slot = text ? gt_map_slot(&pivot->state->texts, text, strlen(text)) : NULL;

	if (slot && !*slot)
		*slot = gt_strdup(text);
	return slot ? *slot : NULL;
}

static bool is_time(const char *name)
{
	return gt_same(name, GT_PIVOT_TIME) || gt_same(name, GT_TIME_COUNTER);
}

static bool is_tag(const struct gt_pivot *pivot)
{
	return !gt_same(pivot->axis, "group_size") && !gt_same(pivot->axis, "work_items");
}

static int check_tag(const struct gt_pivot *pivot, const struct gt_runfile *file)
{
	struct gt_text keys = {0};

	if (!is_tag(pivot) || gt_pairs_get(&file->run.tags, pivot->axis))
		return 0;
	GT_EACH(tag, file->run.tags)
		gt_text_add(&keys, "%s%s", keys.length ? ", " : "", tag->key);
	gt_error_set("--pivot takes group_size, work_items or a key from --tag, and %s has no tag "
		     "'%s' (it has: %s)",
		     file->path, pivot->axis, keys.length ? keys.data : "none");
	free(keys.data);
	return -1;
}

static void choose_metrics(struct gt_pivot *pivot, const struct gt_summary *summary, bool with_time,
			   bool with_columns)
{
	if (with_time)
		GT_PUSH(pivot->metrics)->name = gt_strdup(GT_PIVOT_TIME);
	GT_EACH(column, summary->columns)
		if (with_columns && !is_time(column->name))
			GT_PUSH(pivot->metrics)->name = gt_strdup(column->name);
}

static const char *step_of(struct gt_pivot *pivot, const struct gt_run *run, struct point *point)
{
	if (is_tag(pivot))
		return keep(pivot, gt_pairs_get(&run->tags, pivot->axis));

	uint64_t *size = gt_same(pivot->axis, "group_size") ? point->group_size : point->work_items;
	const char *step = keep(pivot, size[0] ? gt_size_label(size).text : "unknown");

	memset(size, 0, sizeof(point->group_size));
	return step;
}

static struct gt_value value_of(const struct gt_summary *summary, const struct gt_row *row,
				const char *name)
{
	for (size_t i = 0; i < summary->columns.count && !is_time(name); i++)
		if (gt_same(summary->columns.items[i].name, name))
			return row->values[i];
	return (struct gt_value){.state = row->time.state,
				 .why = row->time.why,
				 .unit = "ns",
				 .value = row->time.median};
}

/* Runs number their devices differently, so the number is added only between twins. */
static const char *device_label(struct gt_pivot *pivot, const struct gt_run *run,
				const struct gt_device *device)
{
	const char *name = gt_or(device->name, "unknown");

	GT_EACH(other, run->devices) {
		if (other == device || !gt_same(gt_or(other->name, "unknown"), name))
			continue;

		GT_AUTO_FREE char *label = gt_format("%s, device %" PRId64, name, device->index);

		return keep(pivot, label);
	}
	return keep(pivot, name);
}

static void add_point(struct gt_pivot *pivot, const struct gt_summary *summary,
		      const struct gt_row *row, const struct gt_subject *subject)
{
	struct point *point = GT_PUSH(pivot->state->points);

	*point = (struct point){
		.name = keep(pivot, row->name),
		.code = keep(pivot, row->code),
		.device = device_label(pivot, summary->run, row->device),
		.run = pivot->state->run_count,
		.device_index = row->device->index,
		.figures = gt_alloc(pivot->metrics.count, sizeof(*point->figures)),
	};
	memcpy(point->work_items, row->work_items, sizeof(point->work_items));
	memcpy(point->group_size, row->group_size, sizeof(point->group_size));
	point->step = step_of(pivot, summary->run, point);
	for (size_t i = 0; i < pivot->metrics.count; i++) {
		struct gt_pivot_metric *metric = &pivot->metrics.items[i];
		struct gt_value *value = &point->figures[i].value;
		struct gt_uncertain one =
			subject->figures[is_time(metric->name) ? 0 : i + 1].estimate;

		*value = value_of(summary, row, metric->name);
		one.value = value->value;
		gt_repeats_add(&point->figures[i].runs, one);
		value->why = keep(pivot, value->why);
		if (!metric->unit)
			metric->unit = gt_strdup(value->unit);
		value->unit = metric->unit;
	}
}

/* The noise of each value is judged as `diff` judges it. */
static int add_points(struct gt_pivot *pivot, struct gt_summary *summary)
{
	struct gt_side side = {0};
	GT_AUTO_STRINGS struct gt_strings names = {0};
	struct gt_row row;

	gt_strings_add(&names, GT_DIFF_TIME);
	GT_EACH(metric, pivot->metrics)
		gt_strings_add(&names, is_time(metric->name) ? GT_TIME_COUNTER : metric->name);
	*GT_PUSH(side.files) = summary->file;

	int result = gt_side_measure(&side, summary->view, &names) ? -1 : 1;

	while (result > 0 && (result = gt_summary_next(summary, &row)) > 0)
		add_point(pivot, summary, &row,
			  gt_side_subject(&side, summary->file, summary->view, &row));
	/* The file is the caller's. */
	side.files.count = 0;
	gt_side_free(&side);
	return result;
}

int gt_pivot_add(struct gt_pivot *pivot, struct gt_runfile *file, const struct gt_view *view)
{
	struct gt_view own = {.kernel = view->kernel, .devices = view->devices};
	bool with_time = false;

	if (!pivot->state)
		pivot->state = gt_alloc(1, sizeof(*pivot->state));
	GT_EACH(name, view->metrics) {
		with_time |= is_time(*name);
		gt_strings_intern(&own.metrics, is_time(*name) ? GT_TIME_COUNTER : *name);
	}
	GT_EACH(metric, pivot->metrics)
		gt_strings_intern(&own.metrics,
				  is_time(metric->name) ? GT_TIME_COUNTER : metric->name);

	struct gt_summary *summary = check_tag(pivot, file) ? NULL : gt_summary_open(file, &own);

	if (summary && !pivot->metrics.count) {
		bool time_alone = !view->metrics.count && summary->total_ns > 0;

		choose_metrics(pivot, summary, with_time || time_alone, !time_alone);
	}

	int result = summary ? add_points(pivot, summary) : -1;

	pivot->state->run_count++;
	gt_summary_close(summary);
	gt_strings_free(&own.metrics);
	return result;
}

/* Numbers by value, and other texts as people sort them: v2 before v10. */
static int step_order(const void *left, const void *right)
{
	const char *a = *(char *const *)left, *b = *(char *const *)right;
	char *a_end, *b_end;
	double a_number = strtod(a, &a_end), b_number = strtod(b, &b_end);
	bool a_is_number = a_end != a && !isnan(a_number);
	bool b_is_number = b_end != b && !isnan(b_number);

	if (a_is_number != b_is_number)
		return b_is_number - a_is_number;
	if (a_is_number && a_number != b_number)
		return a_number < b_number ? -1 : 1;
	return strverscmp(a, b);
}

static int point_order(const void *left, const void *right)
{
	const struct point *a = left, *b = right;
	int order = strverscmp(a->name, b->name);

	order = order ? order : strcmp(a->device, b->device);
	order = order ? order : step_order(&a->step, &b->step);
	return order ? order : (a->run > b->run) - (a->run < b->run);
}

static void add_to_cell(struct gt_pivot *pivot, struct gt_pivot_line *line,
			const struct point *point)
{
	size_t step = (size_t)gt_map_position(pivot->state->step_positions, point->step,
					      strlen(point->step));
	struct gt_pivot_cell *cell =
		line->cells.count ? &line->cells.items[line->cells.count - 1] : NULL;

	if (!cell || cell->step != step) {
		*GT_PUSH(line->cells) = (struct gt_pivot_cell){step, 1, point->figures};
		return;
	}
	cell->runs++;
	for (size_t i = 0; i < pivot->metrics.count; i++) {
		struct gt_value *mean = &cell->figures[i].value;
		const struct gt_value *next = &point->figures[i].value;

		gt_repeats_add(&cell->figures[i].runs,
			       gt_estimate_repeats(&point->figures[i].runs));
		mean->value += (next->value - mean->value) / (gt_number)cell->runs;
		if (next->state > mean->state) {
			mean->state = next->state;
			mean->why = next->why;
		}
	}
}

/*
 * The points of one kernel on one device. Its shape may follow the axis, as when the items are
 * rounded up to whole groups, so shapes get lines of their own only where a run has two on a step.
 * Other code under the same name gets one where any runs have two on a step: no mean may mix them.
 */
static void make_lines(struct gt_pivot *pivot, const struct point *points, size_t count)
{
	struct gt_map *positions = NULL;
	bool by_shape = pivot->keeps_shapes, by_code = false;
	const char *code = points->code; /* the step's; some runs record none */

	for (size_t i = 1; i < count; i++) {
		bool same_step = points[i].step == points[i - 1].step;

		by_shape |= same_step && points[i].run == points[i - 1].run;
		by_code |= same_step && code && points[i].code && points[i].code != code;
		code = points[i].code || !same_step ? points[i].code : code;
	}
	for (const struct point *point = points; point < points + count; point++) {
		uint64_t shape[3][3] = {[2] = {by_code ? (uintptr_t)point->code : 0}};

		if (by_shape) {
			memcpy(shape[0], point->work_items, sizeof(shape[0]));
			memcpy(shape[1], point->group_size, sizeof(shape[1]));
		}

		ptrdiff_t known =
			gt_map_claim(&positions, shape, sizeof(shape), pivot->lines.count);
		struct gt_pivot_line *line =
			known < 0 ? GT_PUSH(pivot->lines) : &pivot->lines.items[known];

		line->name = point->name;
		line->code = by_code ? point->code : NULL;
		line->device = point->device;
		line->device_index = point->device_index;
		memcpy(line->work_items, shape[0], sizeof(shape[0]));
		memcpy(line->group_size, shape[1], sizeof(shape[1]));
		add_to_cell(pivot, line, point);
	}
	gt_map_free(&positions, NULL);
}

static bool is_highest_best(const struct gt_pivot_metric *metric)
{
	GT_AUTO_FREE char *name = gt_strdup(metric->name);

	gt_lowercase(name);

	bool is_loss = strstr(name, "miss") || strstr(name, "stall") || strstr(name, "conflict");
	bool is_gain = strstr(name, "hit") || gt_same(metric->unit, "percent") ||
		       strchr(metric->unit, '/');

	return is_gain && !is_loss;
}

static void make_steps(struct gt_pivot *pivot)
{
	struct gt_pivot_state *state = pivot->state;
	struct gt_map *seen = NULL;

	GT_EACH(point, state->points)
		if (gt_map_claim(&seen, point->step, strlen(point->step), 0) < 0)
			gt_strings_add(&pivot->steps, point->step);
	gt_map_free(&seen, NULL);
	GT_SORT(pivot->steps, step_order);
	for (size_t i = 0; i < pivot->steps.count; i++)
		gt_map_claim(&state->step_positions, pivot->steps.items[i],
			     strlen(pivot->steps.items[i]), i);
}

/* With nothing to show its noise, a value is given a wide one. */
static struct gt_uncertain estimate_of(const struct gt_pivot_figure *figure)
{
	return gt_estimate_launches(gt_estimate_repeats(&figure->runs), 1);
}

/* The best value is marked if every other value is worse by more than noise. */
static void judge_line(struct gt_pivot *pivot, struct gt_pivot_line *line, size_t metric,
		       struct gt_quantiles *quantiles)
{
	const struct gt_uncertain exact = {0, 0, 1};
	int sign = pivot->metrics.items[metric].highest_is_best ? -1 : 1;
	const struct gt_pivot_figure *best = NULL;
	bool any_worse = false, any_close = false;

	GT_EACH(cell, line->cells) {
		struct gt_pivot_figure *figure = &cell->figures[metric];
		const struct gt_uncertain own = gt_estimate_repeats(&figure->runs);

		figure->noise =
			isnan(figure->value.value) ? NAN : gt_noise_margin(quantiles, &own, &exact);
		if (!isnan(figure->value.value) &&
		    (!best || sign * figure->value.value < sign * best->value.value))
			best = figure;
	}
	if (!best)
		return;
	GT_EACH(cell, line->cells) {
		const struct gt_uncertain a = estimate_of(best),
					  b = estimate_of(&cell->figures[metric]);
		gt_number step = fabsl(cell->figures[metric].value.value - best->value.value);

		any_worse |= step > 0;
		any_close |= step > 0 && step <= gt_noise_margin(quantiles, &a, &b);
	}
	GT_EACH(cell, line->cells)
		cell->figures[metric].is_best =
			any_worse && !any_close &&
			cell->figures[metric].value.value == best->value.value;
	pivot->metrics.items[metric].has_close_line |= any_close;
}

int gt_pivot_finish(struct gt_pivot *pivot)
{
	struct point *points = pivot->state->points.items;
	size_t count = pivot->state->points.count;
	struct gt_quantiles quantiles = {.alpha = ALPHA};

	if (!count)
		return gt_fail("there are no launches to pivot; check --kernel and --device");
	qsort(points, count, sizeof(*points), point_order);
	GT_EACH(point, pivot->state->points)
		pivot->several_devices |= point->device != points->device;
	make_steps(pivot);
	for (size_t first = 0, end = 1; first < count; end++) {
		if (end < count && points[end].name == points[first].name &&
		    points[end].device == points[first].device)
			continue;
		make_lines(pivot, points + first, end - first);
		first = end;
	}
	GT_EACH(metric, pivot->metrics)
		metric->highest_is_best = is_highest_best(metric);
	GT_EACH(line, pivot->lines)
		for (size_t metric = 0; metric < pivot->metrics.count; metric++)
			judge_line(pivot, line, metric, &quantiles);
	return 0;
}

void gt_pivot_free(struct gt_pivot *pivot)
{
	GT_EACH(metric, pivot->metrics) {
		free(metric->name);
		free(metric->unit);
	}
	GT_EACH(line, pivot->lines)
		free(line->cells.items);
	if (pivot->state) {
		GT_EACH(point, pivot->state->points)
			free(point->figures);
		free(pivot->state->points.items);
		gt_map_free(&pivot->state->texts, free);
		gt_map_free(&pivot->state->step_positions, NULL);
	}
	gt_strings_free(&pivot->steps);
	free(pivot->metrics.items);
	free(pivot->lines.items);
	free(pivot->state);
	*pivot = (struct gt_pivot){0};
}
