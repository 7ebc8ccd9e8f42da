/*
 * The table for people. It goes through the rows twice: to measure, and to print. Metrics that were
 * asked for and do not fit across are listed under each kernel instead.
 */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/names.h"
#include "formats/out/advice.h"
#include "formats/out/footnotes.h"
#include "formats/out/format.h"
#include "formats/out/overview.h"
#include "formats/out/totals.h"

#define NARROWEST_NAME 26
#define WIDEST_SHAPE 22

enum {
	FIELD_ID,
	FIELD_DEVICE,
	FIELD_SHARE,
	FIELD_LAUNCHES,
	FIELD_TIME,
	FIXED_FIELDS
};

struct field {
	const char *heading;
	int width;
	bool shown, has_value;
};

struct table {
	FILE *out;
	const struct gt_style *style;
	struct gt_summary *summary;
	struct field *fields; /* the fixed ones, then one for each metric */
	size_t field_count;
	struct gt_cell *cells;
	struct gt_footnotes notes;
	int shape_width, name_width;
	bool in_blocks, has_graph;
	int64_t rows_shown;
	gt_number ns_shown;
};

static struct gt_cell plain_cell(const char *text)
{
	struct gt_cell cell = {.mark = ' '};

	snprintf(cell.text, sizeof(cell.text), "%s", text);
	return cell;
}

static void make_cells(struct table *table, const struct gt_row *row)
{
	const struct gt_summary *summary = table->summary;
	gt_number share = 100 * row->time.sum / summary->total_ns;
	bool by_launch = summary->by == GT_BY_LAUNCH;
	struct gt_cell *cells = table->cells;

	cells[FIELD_ID] = plain_cell(gt_exact(by_launch ? row->launch : row->pid).text);
	cells[FIELD_DEVICE] = plain_cell(gt_exact(row->device->index).text);
	cells[FIELD_SHARE] = plain_cell(isfinite(share) ? gt_scaled(share, "percent").text : "-");
	if (row->kind == GT_GRAPH && isfinite(share))
		snprintf(cells[FIELD_SHARE].text, sizeof(cells->text), "(%.0Lf%%)", share);
	cells[FIELD_LAUNCHES] = plain_cell(gt_grouped((uint64_t)row->launches).text);
	cells[FIELD_TIME] = gt_time_cell(&table->notes, &row->time);
	for (size_t i = 0; i < summary->columns.count; i++)
		if (table->fields[FIXED_FIELDS + i].shown)
			cells[FIXED_FIELDS + i] =
				gt_value_cell(&table->notes, &row->values[i],
					      table->fields[FIXED_FIELDS + i].heading);
}

/* The caller frees it. */
static char *shape_of(const struct gt_row *row)
{
	return gt_format("%s%s%s", gt_size_label(row->work_items).text,
			 row->group_size[0] ? "/" : "", gt_size_label(row->group_size).text);
}

static char *label_of(const struct table *table, const struct gt_row *row, size_t columns)
{
	const char *name = row->name ? row->name : "(several kernels)";

	if (table->summary->by == GT_BY_RANGE)
		return gt_fit(row->range ? row->range : "(outside any range)", columns);
	if (table->summary->by != GT_BY_PROCESS || row->rank == GT_UNKNOWN)
		return gt_name_shorten(name, columns);

	char *brief = gt_name_shorten(name, columns), *label;
	char *ranked = gt_format("rank %" PRId64 ": %s", row->rank, brief);

	label = gt_fit(ranked, columns);
	free(ranked);
	free(brief);
	return label;
}

static int next_row(struct table *table, struct gt_row *row)
{
	int64_t top = table->style->top;

	if (ferror(table->out) || (top != GT_EVERY_LAUNCH && table->rows_shown == top))
		return 0;

	int result = gt_summary_next(table->summary, row);

	if (result > 0) {
		table->rows_shown++;
		make_cells(table, row);
	}
	return result;
}

static void widen(int *width, size_t needed)
{
	*width = (int)needed > *width ? (int)needed : *width;
}

static int measure(struct table *table)
{
	struct gt_row row;
	int result;

	while ((result = next_row(table, &row)) > 0) {
		char *shape = shape_of(&row), *label = label_of(table, &row, table->style->width);

		for (size_t i = 0; i < table->field_count; i++) {
			widen(&table->fields[i].width, strlen(table->cells[i].text));
			table->fields[i].has_value |=
				i < FIXED_FIELDS ||
				row.values[i - FIXED_FIELDS].state < GT_NOT_COLLECTED;
		}
		widen(&table->shape_width, *shape && strlen(shape) < 5 ? 5 : strlen(shape));
		widen(&table->name_width, gt_columns(label));
		free(label);
		free(shape);
	}
	table->shape_width = table->shape_width < WIDEST_SHAPE ? table->shape_width : WIDEST_SHAPE;
	table->rows_shown = 0;
	return result < 0 ? -1 : gt_summary_rewind(table->summary);
}

static int room_for_names(const struct table *table, bool with_metrics)
{
	int used = table->shape_width ? table->shape_width + 2 : 0;

	for (size_t i = 0; i < (with_metrics ? table->field_count : FIXED_FIELDS); i++)
		used += table->fields[i].shown ? table->fields[i].width + 2 : 0;
	return (int)table->style->width - used;
}

/* Of the default group, a metric with no value in any row is left to its footnote. */
static void lay_out(struct table *table)
{
	const struct gt_summary *summary = table->summary;
	bool chosen = summary->columns.count && summary->columns.items[0].chosen;
	int wanted = table->name_width < NARROWEST_NAME ? table->name_width : NARROWEST_NAME;
	bool any_shown = chosen, any_portable = false;

	for (size_t i = FIXED_FIELDS; i < table->field_count && !chosen; i++) {
		bool portable = summary->columns.items[i - FIXED_FIELDS].portable;

		/* An imported file's own metrics come last, in no order of worth. */
		table->fields[i].shown = table->fields[i].has_value && (portable || !any_portable);
		any_portable |= portable && table->fields[i].shown;
		any_shown |= table->fields[i].shown;
	}
	for (size_t i = table->field_count; i-- > FIXED_FIELDS + 4 && !chosen;)
		if (room_for_names(table, true) < wanted)
			table->fields[i].shown = false;
	if (room_for_names(table, true) < wanted && !chosen && any_shown)
		table->shape_width = 0;
	table->in_blocks = any_shown && room_for_names(table, true) < wanted;
	table->name_width = room_for_names(table, !table->in_blocks);
	if (table->name_width < 12)
		table->name_width = 12;
	/* Metrics that were dropped for lack of room need no footnote. */
	if (any_shown)
		gt_footnotes_free(&table->notes);
}

static void put_cell(const struct table *table, const struct gt_cell *cell, int width)
{
	gt_put(table->out, table->style, cell->tint, cell->text, width);
	fprintf(table->out, "%c ", cell->mark);
}

static void put_headings(const struct table *table)
{
	for (size_t i = 0; i < (table->in_blocks ? FIXED_FIELDS : table->field_count); i++) {
		if (!table->fields[i].shown)
			continue;

		char *heading = gt_printable(table->fields[i].heading);

		gt_put(table->out, table->style, GT_BOLD, heading, table->fields[i].width);
		fputs("  ", table->out);
		free(heading);
	}
	if (table->shape_width)
		gt_put(table->out, table->style, GT_BOLD, "shape", -(table->shape_width + 2));
	gt_put(table->out, table->style, GT_BOLD,
	       table->summary->by == GT_BY_RANGE ? "range" : "kernel", 0);
	fputc('\n', table->out);
}

static void put_block(const struct table *table, const struct gt_row *row)
{
	for (size_t i = FIXED_FIELDS; i < table->field_count; i++) {
		const struct gt_value *value = &row->values[i - FIXED_FIELDS];

		if (!table->fields[i].shown)
			continue;

		char *name = gt_printable(table->summary->columns.items[i - FIXED_FIELDS].name);

		put_cell(table, &table->cells[i], 20);
		fputs(name, table->out);
		if (value->state == GT_ESTIMATED && !isnan(value->margin))
			fprintf(table->out, "  (%s)", gt_bound_label(value).text);
		if (value->varies && !isnan(value->value))
			fprintf(table->out, "  (%s to %s)", gt_scaled(value->min, value->unit).text,
				gt_scaled(value->max, value->unit).text);
		fputc('\n', table->out);
		free(name);
	}
	fputc('\n', table->out);
}

static void put_row(struct table *table, const struct gt_row *row)
{
	char *shape = shape_of(row), *label = label_of(table, row, (size_t)table->name_width);

	for (size_t i = 0; i < (table->in_blocks ? FIXED_FIELDS : table->field_count); i++)
		if (table->fields[i].shown)
			put_cell(table, &table->cells[i], table->fields[i].width);
	if (table->shape_width) {
		char *fitted = gt_fit(shape, (size_t)table->shape_width);

		gt_put(table->out, table->style, GT_DIM, fitted, -(table->shape_width + 2));
		free(fitted);
	}
	gt_put(table->out, table->style, table->in_blocks ? GT_BOLD : GT_PLAIN, label, 0);
	fputc('\n', table->out);
	if (table->in_blocks)
		put_block(table, row);
	table->has_graph |= row->kind == GT_GRAPH;
	if (row->kind != GT_GRAPH && !isnan(row->time.sum))
		table->ns_shown += row->time.sum;
	free(label);
	free(shape);
}

static void put_title(const struct table *table)
{
	const struct gt_run *run = table->summary->run;
	char *command = gt_shell_line(&run->command), *ending = gt_run_ending_text(run);
	char *fitted = gt_fit(*command ? command : run->source ? run->source : "", 46);
	struct gt_text line = {0};

	if (run->id != GT_UNKNOWN)
		gt_text_add(&line, "run %" PRId64 ": ", run->id);
	gt_text_add(&line, "%s", fitted);
	if (run->ending_code != GT_UNKNOWN || run->ending != GT_ENDED_EXIT)
		gt_text_add(&line, " %s", ending);
	if (run->wall_ns != GT_UNKNOWN)
		gt_text_add(&line, " after %s", gt_scaled(run->wall_ns, "ns").text);
	gt_put(table->out, table->style, gt_run_exit_status(run) > 0 ? GT_RED : GT_BOLD, line.data,
	       0);
	fputc('\n', table->out);
	GT_EACH(device, run->devices) {
		char *lead = gt_format("device %" PRId64 ": ", device->index);
		char *text = gt_format("%s%s%s%s", device->name ? device->name : "unknown",
				       device->arch ? " (" : "", device->arch ? device->arch : "",
				       device->arch ? ")" : "");

		gt_put_paragraph(table->out, table->style, GT_PLAIN, lead, text);
		free(text);
		free(lead);
	}
	free(line.data);
	free(fitted);
	free(ending);
	free(command);
}

static void put_totals(const struct table *table)
{
	const struct gt_summary *summary = table->summary;
	int64_t hidden = summary->row_count - table->rows_shown;

	if (hidden > 0) {
		fprintf(table->out, "... and %s more row%s", gt_grouped((uint64_t)hidden).text,
			hidden == 1 ? "" : "s");
		if (summary->total_ns > 0)
			fprintf(table->out, ", with %s of the time",
				gt_scaled(100 - 100 * table->ns_shown / summary->total_ns,
					  "percent")
					.text);
		fputs("; --top all shows every row\n", table->out);
	}
	fprintf(table->out, "%s%s launch%s", table->in_blocks && hidden <= 0 ? "" : "\n",
		gt_grouped((uint64_t)summary->launches).text, summary->launches == 1 ? "" : "es");
	if (summary->total_ns > 0)
		fprintf(table->out, ", %s of kernel time", gt_scaled(summary->total_ns, "ns").text);
	fputs(summary->by == GT_BY_LAUNCH ? "." : ". Values are for one launch.", table->out);
	fputs(table->shape_width ? " Shape is work items/group.\n" : "\n", table->out);
	gt_totals_put(table->out, table->style, summary);
	if (table->has_graph)
		gt_put_paragraph(
			table->out, table->style, GT_BOLD, "() ",
			"a graph, counted as a whole; its kernels are timed in their own rows");
}

static void set_up_fields(struct table *table)
{
	const struct gt_summary *summary = table->summary;
	bool by_launch = summary->by == GT_BY_LAUNCH;
	struct field *fields = table->fields;

	fields[FIELD_ID] = (struct field){.heading = by_launch ? "launch" : "pid",
					  .shown = by_launch || summary->by == GT_BY_PROCESS};
	fields[FIELD_DEVICE] =
		(struct field){.heading = "dev", .shown = summary->run->devices.count > 1};
	fields[FIELD_SHARE] = (struct field){.heading = "time", .shown = !by_launch};
	fields[FIELD_LAUNCHES] = (struct field){.heading = "launches", .shown = !by_launch};
	fields[FIELD_TIME] = (struct field){.heading = by_launch ? "time" : "mean", .shown = true};
	for (size_t i = 0; i < summary->columns.count; i++)
		fields[FIXED_FIELDS + i] =
			(struct field){.heading = summary->columns.items[i].heading, .shown = true};
	for (size_t i = 0; i < table->field_count; i++)
		fields[i].width = (int)gt_columns(fields[i].heading);
}

static int put_rows(struct table *table)
{
	struct gt_row row;
	int result;

	set_up_fields(table);
	if (measure(table))
		return -1;
	lay_out(table);
	fputc('\n', table->out);
	put_headings(table);
	while ((result = next_row(table, &row)) > 0)
		put_row(table, &row);
	put_totals(table);
	gt_footnotes_put(table->out, table->style, &table->notes);
	return result;
}

static int write_table(FILE *out, struct gt_summary *summary, const struct gt_style *style)
{
	size_t count = FIXED_FIELDS + summary->columns.count;
	struct table table = {.out = out,
			      .style = style,
			      .summary = summary,
			      .fields = gt_alloc(count, sizeof(struct field)),
			      .field_count = count,
			      .cells = gt_alloc(count, sizeof(struct gt_cell))};
	int failed = 0;

	put_title(&table);
	if (summary->row_count)
		failed = put_rows(&table);
	else
		fputs("No launches to show.\n", out);
	failed = failed ? failed : gt_put_advice(out, style, summary);
	failed = failed ? failed : gt_put_overview(out, style, summary->file);
	gt_put_notices(out, style, summary->run);
	gt_footnotes_free(&table.notes);
	free(table.fields);
	free(table.cells);
	return failed;
}

const struct gt_format gt_format_table = {.name = "table", .write = write_table};
