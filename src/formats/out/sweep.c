#include "formats/out/sweep.h"

#include <math.h>
#include <string.h>

#include "base/csv_writer.h"
#include "base/names.h"
#include "formats/out/footnotes.h"

#define WIDEST_LABEL 40
#define WIDEST_STEP 20

/* One metric's table. */
struct sheet {
	FILE *out;
	const struct gt_style *style;
	const struct gt_pivot *pivot;
	struct gt_footnotes *notes;
	size_t metric, line_count;
	int label_width, cell_width;
};

static char *label_of(const struct gt_pivot *pivot, const struct gt_pivot_line *line)
{
	char *name = gt_name_shorten(line->name, WIDEST_LABEL), *device = gt_fit(line->device, 24);
	struct gt_text label = {0};

	gt_text_add(&label, "%s", name);
	if (line->work_items[0])
		gt_text_add(&label, " %s", gt_size_label(line->work_items).text);
	if (line->group_size[0])
		gt_text_add(&label, "%s%s", line->work_items[0] ? "/" : " /",
			    gt_size_label(line->group_size).text);
	if (pivot->several_devices)
		gt_text_add(&label, " on %s", device);
	free(device);
	free(name);
	return gt_text_take(&label);
}

static struct gt_cell cell_of(const struct sheet *sheet, const struct gt_pivot_cell *cell)
{
	struct gt_value value = cell->values[sheet->metric];

	value.varies = false;
	return gt_value_cell(sheet->notes, &value, sheet->pivot->metrics.items[sheet->metric].name);
}

static int wider(int width, size_t needed)
{
	return (int)needed > width ? (int)needed : width;
}

/* False when no cell has a value. */
static bool measure(struct sheet *sheet)
{
	bool has_value = false;

	for (size_t i = 0; i < sheet->line_count; i++) {
		const struct gt_pivot_line *line = &sheet->pivot->lines.items[i];
		char *label = label_of(sheet->pivot, line);

		sheet->label_width = wider(sheet->label_width, gt_columns(label));
		GT_EACH(cell, line->cells) {
			sheet->cell_width =
				wider(sheet->cell_width, strlen(cell_of(sheet, cell).text));
			has_value |= !isnan(cell->values[sheet->metric].value);
		}
		free(label);
	}
	GT_EACH(step, sheet->pivot->steps) {
		char *fitted = gt_fit(*step, WIDEST_STEP);

		sheet->cell_width = wider(sheet->cell_width, gt_columns(fitted));
		free(fitted);
	}
	return has_value;
}

static void put_line(const struct sheet *sheet, const struct gt_pivot_line *line, size_t first,
		     size_t end)
{
	gt_number best = gt_pivot_best(sheet->pivot, line, sheet->metric);
	char *label = label_of(sheet->pivot, line);
	int pitch = sheet->cell_width + 4;

	gt_put(sheet->out, sheet->style, GT_PLAIN, label, -sheet->label_width);
	GT_EACH(cell, line->cells) {
		if (cell->step < first || cell->step >= end)
			continue;

		struct gt_cell shown = cell_of(sheet, cell);
		bool is_best = cell->values[sheet->metric].value == best;
		char *text = gt_format("%s%s%c%c", is_best ? "[" : "", shown.text,
				       shown.mark == ' ' && is_best ? ']' : shown.mark,
				       shown.mark != ' ' && is_best ? ']' : ' ');

		gt_put(sheet->out, sheet->style, is_best ? GT_GREEN : shown.tint, text,
		       pitch * (int)(cell->step + 1 - first));
		first = cell->step + 1;
		free(text);
	}
	fputc('\n', sheet->out);
	free(label);
}

/* Steps that do not fit across go into further blocks. */
static void put_sheet(const struct sheet *sheet)
{
	const struct gt_pivot *pivot = sheet->pivot;
	const struct gt_pivot_metric *metric = &pivot->metrics.items[sheet->metric];
	int room = ((int)sheet->style->width - sheet->label_width) / (sheet->cell_width + 4);
	size_t across = room > 1 ? (size_t)room : 1;
	char *title = gt_format("%s by %s; [the %s] is marked",
				gt_same(metric->name, GT_PIVOT_TIME) ? "median time" : metric->name,
				pivot->axis, metric->highest_is_best ? "highest" : "lowest");

	gt_put_paragraph(sheet->out, sheet->style, GT_BOLD, "", title);
	for (size_t first = 0; first < pivot->steps.count; first += across) {
		size_t end =
			first + across < pivot->steps.count ? first + across : pivot->steps.count;

		gt_put(sheet->out, sheet->style, GT_BOLD, "kernel", -sheet->label_width);
		for (size_t step = first; step < end; step++) {
			char *fitted = gt_fit(pivot->steps.items[step], WIDEST_STEP);

			gt_put(sheet->out, sheet->style, GT_BOLD, fitted,
			       sheet->cell_width + (step == first ? 2 : 4));
			free(fitted);
		}
		fputc('\n', sheet->out);
		for (size_t i = 0; i < sheet->line_count; i++)
			put_line(sheet, &pivot->lines.items[i], first, end);
		fputc('\n', sheet->out);
	}
	free(title);
}

void gt_sweep_table(FILE *out, const struct gt_pivot *pivot, const struct gt_style *style)
{
	struct gt_footnotes notes = {0};
	bool shows_all = style->top == GT_EVERY_LAUNCH || (size_t)style->top >= pivot->lines.count;
	size_t shown = shows_all ? pivot->lines.count : (size_t)style->top;

	for (size_t metric = 0; metric < pivot->metrics.count; metric++) {
		struct sheet sheet = {out, style, pivot, &notes, metric, shown, .label_width = 6};

		if (measure(&sheet))
			put_sheet(&sheet);
	}
	if (!shows_all)
		fprintf(out, "... and %zu more; --top all shows every row\n",
			pivot->lines.count - shown);
	gt_footnotes_put(out, style, &notes);
	gt_footnotes_free(&notes);
}

static void put_csv_line(struct gt_csv *csv, const struct gt_pivot *pivot,
			 const struct gt_pivot_line *line, size_t metric)
{
	gt_number best = gt_pivot_best(pivot, line, metric);

	GT_EACH(cell, line->cells) {
		const struct gt_value *value = &cell->values[metric];

		gt_csv_text(csv, line->name);
		gt_csv_text(csv, line->device);
		gt_csv_text(csv, gt_size_label(line->work_items).text);
		gt_csv_text(csv, gt_size_label(line->group_size).text);
		gt_csv_text(csv, pivot->axis);
		gt_csv_text(csv, pivot->steps.items[cell->step]);
		gt_csv_text(csv, pivot->metrics.items[metric].name);
		gt_csv_number(csv, value->value);
		gt_csv_text(csv, value->unit);
		gt_csv_text(csv, gt_state_names[value->state]);
		gt_csv_text(csv, value->why);
		gt_csv_integer(csv, cell->runs);
		gt_csv_text(csv, value->value == best ? "true" : "false");
		gt_csv_end_line(csv);
	}
}

void gt_sweep_csv(FILE *out, const struct gt_pivot *pivot)
{
	struct gt_csv csv = {.out = out};

	fputs("name,device,work_items,group_size,axis,step,metric,value,unit,state,why,runs,best\n",
	      out);
	GT_EACH(line, pivot->lines)
		for (size_t metric = 0; metric < pivot->metrics.count; metric++)
			put_csv_line(&csv, pivot, line, metric);
}

static void write_cells(struct gt_json *json, const struct gt_pivot *pivot,
			const struct gt_pivot_line *line, size_t metric)
{
	gt_number best = gt_pivot_best(pivot, line, metric);

	gt_json_open(json, pivot->metrics.items[metric].name, '[');
	GT_EACH(cell, line->cells) {
		const struct gt_value *value = &cell->values[metric];

		gt_json_open(json, NULL, '{');
		gt_json_text(json, "step", pivot->steps.items[cell->step]);
		gt_json_number(json, "value", value->value);
		gt_json_text(json, "state", gt_state_names[value->state]);
		if (value->state != GT_MEASURED)
			gt_json_text(json, "why", value->why);
		gt_json_integer(json, "runs", cell->runs);
		gt_json_boolean(json, "best", value->value == best);
		gt_json_close(json, '}');
	}
	gt_json_close(json, ']');
}

void gt_sweep_json(struct gt_json *json, const struct gt_pivot *pivot)
{
	gt_json_open(json, "pivot", '{');
	gt_json_text(json, "axis", pivot->axis);
	gt_json_strings(json, "steps", &pivot->steps);
	gt_json_open(json, "metrics", '[');
	GT_EACH(metric, pivot->metrics) {
		gt_json_open(json, NULL, '{');
		gt_json_text(json, "name", metric->name);
		gt_json_text(json, "unit", metric->unit);
		gt_json_text(json, "best", metric->highest_is_best ? "highest" : "lowest");
		gt_json_close(json, '}');
	}
	gt_json_close(json, ']');
	gt_json_open(json, "kernels", '[');
	GT_EACH(line, pivot->lines) {
		gt_json_open(json, NULL, '{');
		gt_json_text(json, "name", line->name);
		gt_json_text(json, "device", line->device);
		gt_json_size(json, "work_items", line->work_items);
		gt_json_size(json, "group_size", line->group_size);
		gt_json_open(json, "metrics", '{');
		for (size_t metric = 0; metric < pivot->metrics.count; metric++)
			write_cells(json, pivot, line, metric);
		gt_json_close(json, '}');
		gt_json_close(json, '}');
	}
	gt_json_close(json, ']');
	gt_json_close(json, '}');
}
