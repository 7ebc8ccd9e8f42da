#include "formats/out/sweep.h"

#include <math.h>
#include <string.h>

#include "base/brief_names.h"
#include "base/table.h"
#include "formats/out/csv_rows.h"
#include "formats/out/footnotes.h"

#define WIDEST_LABEL 40
#define WIDEST_STEP 20
#define MOST_STEPS 200
#define DEFAULT_LINES 200

static char *label_of(const struct gt_pivot *pivot, const struct gt_pivot_line *line,
		      struct gt_brief_names *names)
{
	GT_AUTO_FREE char *device = gt_fit(line->device, 24);
	struct gt_text label = {0};

	gt_text_add(&label, "%s", gt_brief_name(names, line->name));
	if (line->work_items[0])
		gt_text_add(&label, " %s", gt_size_label(line->work_items).text);
	if (line->group_size[0])
		gt_text_add(&label, "%s%s", line->work_items[0] ? "/" : " /",
			    gt_size_label(line->group_size).text);
	if (line->code)
		gt_text_add(&label, " code %s", line->code);
	if (pivot->several_devices)
		gt_text_add(&label, " on %s", device);
	return gt_text_take(&label);
}

static void put_cell(struct gt_table *table, struct gt_footnotes *notes,
		     const struct gt_pivot_figure *figure, const char *metric)
{
	struct gt_value value = figure->value;

	value.varies = false;

	struct gt_cell cell = gt_value_cell(notes, &value, metric);
	bool has_noise = figure->runs.count > 1 && figure->noise > 0 && value.value;
	GT_AUTO_TEXT struct gt_text text = {0};

	if (!figure->is_best && !has_noise) {
		gt_table_marked_cell(table, cell.tint, cell.text, cell.mark);
		return;
	}
	gt_text_add(&text, "%s%s%.*s", figure->is_best ? "[" : "", cell.text, cell.mark != ' ',
		    &cell.mark);
	if (has_noise && gt_same(value.unit, "percent"))
		gt_text_add(&text, " +-%.1Lf", figure->noise);
	else if (has_noise)
		gt_text_add(&text, " +-%.0Lf%%", ceill(100 * figure->noise / fabsl(value.value)));
	gt_table_marked_cell(table, figure->is_best ? GT_GREEN : cell.tint, text.data,
			     figure->is_best ? ']' : ' ');
}

/* One metric's table, for the steps from `first` up to `end`. */
struct block {
	const struct gt_pivot *pivot;
	size_t metric, line_count, first, end;
	struct gt_brief_names *names;
};

static void put_rows(struct gt_table *table, struct gt_footnotes *notes, const struct block *block)
{
	const struct gt_pivot *pivot = block->pivot;

	gt_table_cell(table, GT_BOLD, "kernel");
	for (size_t step = block->first; step < block->end; step++) {
		GT_AUTO_FREE char *fitted = gt_fit(pivot->steps.items[step], WIDEST_STEP);

		gt_table_cell(table, GT_BOLD, fitted);
	}
	gt_table_end_row(table, GT_PLAIN, "");
	for (size_t i = 0; i < block->line_count; i++) {
		const struct gt_pivot_line *line = &pivot->lines.items[i];
		char *label = label_of(pivot, line, block->names);

		gt_table_cell(table, GT_PLAIN, label);
		GT_EACH(cell, line->cells) {
			if (cell->step >= block->end)
				break;
			if (cell->step < block->first)
				continue;
			while (table->column <= cell->step - block->first)
				gt_table_cell(table, GT_PLAIN, "");
			put_cell(table, notes, &cell->figures[block->metric],
				 pivot->metrics.items[block->metric].name);
		}
		gt_table_end_row(table, GT_PLAIN, "");
		free(label);
	}
}

static bool has_value(const struct block *block)
{
	for (size_t i = 0; i < block->line_count; i++)
		GT_EACH(cell, block->pivot->lines.items[i].cells)
			if (!isnan(cell->figures[block->metric].value.value))
				return true;
	return false;
}

/* Steps that do not fit across go into further blocks. */
static void put_metric(FILE *out, const struct gt_style *style, struct gt_footnotes *notes,
		       struct block block)
{
	const struct gt_pivot *pivot = block.pivot;
	const struct gt_pivot_metric *metric = &pivot->metrics.items[block.metric];
	GT_AUTO_FREE char *title =
		gt_format("%s by %s; [the %s] is marked",
			  gt_same(metric->name, GT_PIVOT_TIME) ? "median time" : metric->name,
			  pivot->axis, metric->highest_is_best ? "highest" : "lowest");
	size_t steps = pivot->steps.count < MOST_STEPS ? pivot->steps.count : MOST_STEPS;
	bool shown = has_value(&block);

	if (shown)
		gt_put_paragraph(out, style, GT_BOLD, "", title);
	for (; block.first < steps; block.first = block.end) {
		GT_AUTO(gt_table_free) struct gt_table table = gt_table_make(out, style, "<");

		/* Measuring gathers the footnotes, which a metric with no value gets too. */
		block.end = steps;
		gt_table_pass(&table);
		put_rows(&table, notes, &block);
		block.end = block.first + gt_table_fitting(&table, 2) - 1;
		if (shown && gt_table_pass(&table)) {
			put_rows(&table, notes, &block);
			fputc('\n', out);
		}
	}
}

void gt_sweep_table(FILE *out, const struct gt_pivot *pivot, const struct gt_style *style)
{
	GT_AUTO(gt_footnotes_free) struct gt_footnotes notes = {0};
	size_t most = gt_limit_or(style->top, DEFAULT_LINES);
	size_t shown = most < pivot->lines.count ? most : pivot->lines.count;
	GT_AUTO(gt_brief_names_free) struct gt_brief_names names = {0};
	bool any_close = false;

	for (size_t i = 0; i < shown; i++)
		gt_intern(&names.names, pivot->lines.items[i].name);
	gt_brief_names_settle(&names, WIDEST_LABEL);
	for (size_t metric = 0; metric < pivot->metrics.count; metric++) {
		put_metric(out, style, &notes,
			   (struct block){pivot, metric, .line_count = shown, .names = &names});
		any_close |= pivot->metrics.items[metric].has_close_line;
	}
	if (any_close)
		gt_put_paragraph(
			out, style, GT_PLAIN, "",
			"A line has no mark where its best is within the noise of another value. "
			"`gputally stat --repeat 5` measures the noise, and narrows it.");
	if (shown < pivot->lines.count)
		fprintf(out, "... and %zu more; --top all shows every row\n",
			pivot->lines.count - shown);
	if (pivot->steps.count > MOST_STEPS)
		fprintf(out,
			"... and %s more values of the axis, where the best may be; -f csv has "
			"them all\n",
			gt_grouped(pivot->steps.count - MOST_STEPS).text);
	gt_footnotes_put(out, style, &notes);
}

static void put_csv_line(struct gt_csv *csv, const struct gt_pivot *pivot,
			 const struct gt_pivot_line *line, size_t metric)
{
	const char *name = pivot->metrics.items[metric].name;

	GT_EACH(cell, line->cells) {
		const struct gt_value *value = &cell->figures[metric].value;

		gt_csv_text(csv, line->name);
		gt_csv_integer(csv, line->device_index);
		gt_csv_size(csv, line->work_items);
		gt_csv_size(csv, line->group_size);
		gt_csv_text(csv, pivot->axis);
		gt_csv_text(csv, pivot->steps.items[cell->step]);
		gt_csv_text(csv, gt_same(name, GT_PIVOT_TIME) ? "time_ns" : name);
		gt_csv_number(csv, value->value);
		gt_csv_text(csv, value->unit);
		gt_csv_text(csv, gt_state_names[value->state]);
		gt_csv_text(csv, value->why);
		gt_csv_integer(csv, cell->runs);
		gt_csv_text(csv, cell->figures[metric].is_best ? "true" : "false");
		gt_csv_number(csv, cell->figures[metric].noise);
		gt_csv_text(csv, line->code);
		gt_csv_text(csv, line->device);
		gt_csv_end_line(csv);
	}
}

void gt_sweep_csv(FILE *out, const struct gt_pivot *pivot)
{
	struct gt_csv csv = {.out = out};

	fputs("name,device,work_items,group_size,axis,step,metric,value,unit,state,why,runs,best,"
	      "noise,code,device_name\n",
	      out);
	GT_EACH(line, pivot->lines)
		for (size_t metric = 0; metric < pivot->metrics.count; metric++)
			put_csv_line(&csv, pivot, line, metric);
}

static void write_cells(struct gt_json *json, const struct gt_pivot *pivot,
			const struct gt_pivot_line *line, size_t metric, size_t steps)
{
	gt_json_open(json, pivot->metrics.items[metric].name, '[');
	GT_EACH(cell, line->cells) {
		const struct gt_value *value = &cell->figures[metric].value;

		if (cell->step >= steps)
			break;
		gt_json_open(json, NULL, '{');
		gt_json_text(json, "step", pivot->steps.items[cell->step]);
		gt_json_number(json, "value", value->value);
		gt_json_text(json, "state", gt_state_names[value->state]);
		if (value->state != GT_MEASURED)
			gt_json_text(json, "why", value->why);
		gt_json_integer(json, "runs", cell->runs);
		gt_json_boolean(json, "best", cell->figures[metric].is_best);
		gt_json_number(json, "noise", cell->figures[metric].noise);
		gt_json_close(json, '}');
	}
	gt_json_close(json, ']');
}

static void write_members(struct gt_json *json, const struct gt_pivot *pivot, size_t steps,
			  size_t lines)
{
	gt_json_text(json, "axis", pivot->axis);
	gt_json_strings(json, "steps", &(struct gt_strings){pivot->steps.items, steps, 0});
	gt_json_open(json, "metrics", '[');
	GT_EACH(metric, pivot->metrics) {
		gt_json_open(json, NULL, '{');
		gt_json_text(json, "name", metric->name);
		gt_json_text(json, "unit", metric->unit);
		gt_json_text(json, "best", metric->highest_is_best ? "highest" : "lowest");
		gt_json_boolean(json, "within_noise", metric->has_close_line);
		gt_json_close(json, '}');
	}
	gt_json_close(json, ']');
	gt_json_open(json, "kernels", '[');
	GT_EACH(line, pivot->lines) {
		if (!lines || line->cells.items->step >= steps ||
		    (pivot->keeps_shapes && line->cells.count < 2))
			continue;
		lines--;
		gt_json_open(json, NULL, '{');
		gt_json_text(json, "name", line->name);
		gt_json_text(json, "code", line->code);
		gt_json_text(json, "device", line->device);
		gt_json_integer(json, "device_index", line->device_index);
		gt_json_size(json, "work_items", line->work_items);
		gt_json_size(json, "group_size", line->group_size);
		gt_json_open(json, "metrics", '{');
		for (size_t metric = 0; metric < pivot->metrics.count; metric++)
			write_cells(json, pivot, line, metric, steps);
		gt_json_close(json, '}');
		gt_json_close(json, '}');
	}
	gt_json_close(json, ']');
}

void gt_sweep_json(struct gt_json *json, const struct gt_pivot *pivot)
{
	gt_json_open(json, "pivot", '{');
	write_members(json, pivot, pivot->steps.count, pivot->lines.count);
	gt_json_close(json, '}');
}

void gt_sweep_json_for_plot(struct gt_json *json, const struct gt_pivot *pivot)
{
	size_t steps = pivot->steps.count < MOST_STEPS ? pivot->steps.count : MOST_STEPS;

	gt_json_open(json, "pivot", '{');
	write_members(json, pivot, steps, DEFAULT_LINES);
	gt_json_boolean(json, "asked", !pivot->keeps_shapes);
	gt_json_integer(json, "more_steps", (int64_t)(pivot->steps.count - steps));
	gt_json_close(json, '}');
}
