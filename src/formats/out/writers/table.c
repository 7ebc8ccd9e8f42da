/*
 * The table for people. Where the metrics leave no room for a name, it gets a line above them.
 * Those that were asked for and still do not fit across are listed under each kernel.
 */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/brief_names.h"
#include "base/map.h"
#include "base/names.h"
#include "base/table.h"
#include "formats/out/advice.h"
#include "formats/out/callers.h"
#include "formats/out/footnotes.h"
#include "formats/out/format.h"
#include "formats/out/notices.h"
#include "formats/out/overview.h"
#include "formats/out/row_labels.h"
#include "formats/out/totals.h"
#include "run/undercount.h"

#define NARROWEST_NAME 26
#define SHORTEST_NAME 12
#define BLOCK_INDENT 20
#define MOST_BLOCK_LINES 150
#define FEWEST_BLOCKS 3
#define CORE_METRICS 4
/* Callers, grids and the lesser metrics are shown only if names keep this much room. */
#define ROOMY_NAME 40
#define TREE_ROWS 100

enum {
	FIELD_ID,
	FIELD_DEVICE,
	FIELD_SHARE,
	FIELD_OCCURRENCES,
	FIELD_LAUNCHES,
	FIELD_COUNTED,
	FIELD_TIME,
	FIXED_FIELDS
};

/* The columns of text before the name. */
enum {
	TEXT_CALLER,
	TEXT_CODE,
	TEXT_GRID,
	TEXT_SHAPE,
	TEXT_COUNT
};

static const struct {
	const char *heading, *lead; /* the second for a line above the values */
	size_t widest;
} text_columns[TEXT_COUNT] = {{"caller", "from ", 28},
			      {"code", "code ", 40},
			      {"grid/block", "grid ", 22},
			      {"shape", "", 22}};

struct field {
	const char *heading;
	int width;
	bool shown, has_value, is_supported;
};

struct report {
	FILE *out;
	const struct gt_style *style;
	struct gt_summary *summary;
	struct gt_table table;
	struct field *fields; /* the fixed ones, then one for each metric */
	size_t field_count;
	struct gt_cell *cells;
	struct gt_footnotes notes;
	struct gt_brief_names names;
	struct gt_map *twins;
	int text_widths[TEXT_COUNT], name_width;
	size_t usual_rows;
	bool in_blocks, names_above, has_graph, has_variants;
	int64_t rows_shown;
	gt_number ns_shown;
};

static struct gt_cell plain_cell(const char *text)
{
	struct gt_cell cell = {.mark = ' '};

	snprintf(cell.text, sizeof(cell.text), "%s", text);
	return cell;
}

/* The launches behind its best counted value. A value that needs no counter rests on them all. */
static int64_t counted_of(const struct gt_summary *summary, const struct gt_row *row)
{
	int64_t most = 0;

	for (size_t i = 0; i < summary->columns.count; i++)
		if (row->values[i].needs_counters && row->values[i].counted > most)
			most = row->values[i].counted;
	return most;
}

static bool shows_totals(const struct gt_summary *summary)
{
	return summary->by >= GT_BY_RANGE;
}

/* What a row's totals are divided by. A row that has no occurrences keeps them whole. */
static gt_number divisor_of(const struct gt_summary *summary, const struct gt_row *row)
{
	return summary->view->per_occurrence && row->occurrences > 0 ? (gt_number)row->occurrences
								     : 1;
}

static struct gt_value value_shown(const struct gt_summary *summary, const struct gt_row *row,
				   size_t column)
{
	struct gt_value value = row->values[column];

	if (shows_totals(summary) && !isnan(value.total)) {
		value.value = value.total / divisor_of(summary, row);
		value.margin *= (gt_number)row->launches / divisor_of(summary, row);
		value.varies = false;
	}
	return value;
}

static void make_cells(struct report *report, const struct gt_row *row)
{
	const struct gt_summary *summary = report->summary;
	gt_number share = 100 * row->time.sum / summary->total_ns;
	bool by_launch = summary->by == GT_BY_LAUNCH;
	struct gt_cell *cells = report->cells;
	struct gt_times time = row->time;
	int64_t id = by_launch ? row->launch : row->pid;

	cells[FIELD_ID] = plain_cell(id == GT_UNKNOWN ? "-" : gt_exact(id).text);
	cells[FIELD_DEVICE] = plain_cell(gt_exact(row->device->index).text);
	cells[FIELD_SHARE] = plain_cell(isfinite(share) ? gt_scaled(share, "percent").text : "-");
	if (row->kind == GT_GRAPH && isfinite(share))
		snprintf(cells[FIELD_SHARE].text, sizeof(cells->text), "(%.0Lf%%)", share);
	cells[FIELD_OCCURRENCES] = plain_cell(
		row->occurrences > 0 ? gt_grouped((uint64_t)row->occurrences).text : "-");
	cells[FIELD_LAUNCHES] = plain_cell(gt_grouped((uint64_t)row->launches).text);
	cells[FIELD_COUNTED] = plain_cell(gt_grouped((uint64_t)counted_of(summary, row)).text);
	time.mean = shows_totals(summary) ? time.sum / divisor_of(summary, row) : time.mean;
	cells[FIELD_TIME] = gt_time_cell(&report->notes, &time);
	for (size_t i = 0; i < summary->columns.count; i++) {
		const struct gt_value value = value_shown(summary, row, i);

		if (report->fields[FIXED_FIELDS + i].shown)
			cells[FIXED_FIELDS + i] = gt_value_cell(
				&report->notes, &value, report->fields[FIXED_FIELDS + i].heading);
	}
}

static char *caller_of(const struct report *report, const struct gt_row *row)
{
	const struct gt_origin *caller = row->main_caller;

	if (!caller || shows_totals(report->summary))
		return gt_strdup("");
	if (caller->line != GT_UNKNOWN)
		return gt_place_label(caller->file, caller->line, NULL);
	return gt_place_label(NULL, GT_UNKNOWN, caller->function);
}

/* The caller frees it. */
static char *text_of(const struct report *report, const struct gt_row *row, size_t column)
{
	GT_AUTO_FREE char *text = NULL;

	if (column == TEXT_CALLER)
		text = caller_of(report, row);
	else if (column == TEXT_CODE)
		text = gt_code_label(report->twins, row);
	else if (column == TEXT_GRID)
		text = gt_grid_label(report->summary->run, row);
	else
		text = gt_shape_label(row);
	return gt_fit(text, text_columns[column].widest);
}

static char *label_of(struct report *report, const struct gt_row *row, size_t columns)
{
	const char *name = gt_or(row->name, "(several kernels)"),
		   *brief = gt_brief_name(&report->names, name);

	if (shows_totals(report->summary))
		return gt_part_label(report->summary, row, columns);
	if (report->summary->groupings != GT_BY(PROCESS) || row->rank == GT_UNKNOWN)
		return gt_strdup(brief);

	GT_AUTO_FREE char *ranked = gt_format("rank %" PRId64 ": %s", row->rank, brief);

	return gt_fit(ranked, columns);
}

static int next_row(struct report *report, struct gt_row *row)
{
	if (ferror(report->out) ||
	    (size_t)report->rows_shown == gt_limit_or(report->style->top, report->usual_rows))
		return 0;

	int result = gt_summary_next(report->summary, row);

	if (result > 0) {
		report->rows_shown++;
		make_cells(report, row);
	}
	return result;
}

static void widen(int *width, size_t needed)
{
	*width = (int)needed > *width ? (int)needed : *width;
}

static int measure(struct report *report)
{
	struct gt_row row;
	int result;

	while ((result = next_row(report, &row)) > 0) {
		GT_AUTO_FREE char *label = label_of(report, &row, report->style->width);

		for (size_t i = 0; i < report->field_count; i++) {
			widen(&report->fields[i].width, strlen(report->cells[i].text));
			report->fields[i].has_value |=
				i < FIXED_FIELDS ||
				row.values[i - FIXED_FIELDS].state < GT_NOT_COLLECTED;
			report->fields[i].is_supported |=
				i < FIXED_FIELDS ||
				row.values[i - FIXED_FIELDS].state != GT_UNSUPPORTED;
		}
		for (size_t i = 0; i < TEXT_COUNT; i++) {
			GT_AUTO_FREE char *text = text_of(report, &row, i);

			widen(&report->text_widths[i], *text ? strlen(text_columns[i].heading) : 0);
			widen(&report->text_widths[i], gt_columns(text));
		}
		if (shows_totals(report->summary) || report->summary->groupings == GT_BY(PROCESS))
			widen(&report->name_width, gt_columns(label));
		report->fields[FIELD_OCCURRENCES].shown |=
			shows_totals(report->summary) && row.occurrences > 0;
		report->fields[FIELD_COUNTED].shown |=
			report->summary->by != GT_BY_LAUNCH && counted_of(report->summary, &row) &&
			counted_of(report->summary, &row) < row.launches;
		report->has_variants |= row.variant_count > 0;
		for (size_t i = 0; i < row.variant_count; i++) {
			make_cells(report, &row.variants[i]);
			for (size_t field = 0; field < report->field_count; field++)
				widen(&report->fields[field].width,
				      strlen(report->cells[field].text));
		}
	}
	gt_brief_names_settle(&report->names, report->style->width);
	for (size_t i = 0; i < report->names.briefs.count && !shows_totals(report->summary); i++)
		widen(&report->name_width, gt_columns(report->names.briefs.items[i]));
	report->rows_shown = 0;
	return result < 0 ? -1 : gt_summary_rewind(report->summary);
}

static int room_for_names(const struct report *report, bool with_metrics)
{
	int used = 0;

	for (size_t i = 0; i < TEXT_COUNT && !report->names_above; i++)
		used += report->text_widths[i] ? report->text_widths[i] + GT_TABLE_GAP : 0;
	for (size_t i = 0; i < (with_metrics ? report->field_count : FIXED_FIELDS); i++)
		used += report->fields[i].shown ? report->fields[i].width + GT_TABLE_GAP : 0;
	return (int)report->style->width - used;
}

/* False if no metric is left. */
static bool hide_unsupported(struct report *report)
{
	bool any_left = false;

	for (size_t i = FIXED_FIELDS; i < report->field_count; i++)
		any_left |= report->fields[i].shown = report->fields[i].is_supported;
	return any_left;
}

/* Of the default group, those with a value. False if there is none. */
static bool show_those_with_values(struct report *report)
{
	bool any_shown = false, any_portable = false;

	for (size_t i = FIXED_FIELDS; i < report->field_count; i++) {
		bool portable = report->summary->columns.items[i - FIXED_FIELDS].portable;

		/* An imported file's own metrics come last, in no order of worth. */
		report->fields[i].shown =
			report->fields[i].has_value && (portable || !any_portable);
		any_portable |= portable && report->fields[i].shown;
		any_shown |= report->fields[i].shown;
	}
	return any_shown;
}

/* From the right, but for the first `kept` and the bandwidth. */
static void drop_metrics(struct report *report, size_t kept, int room)
{
	for (size_t i = report->field_count; i-- > FIXED_FIELDS + kept;)
		if (room_for_names(report, true) < room &&
		    !gt_same(report->summary->columns.items[i - FIXED_FIELDS].name,
			     "dram_bandwidth"))
			report->fields[i].shown = false;
}

static int name_room(const struct report *report, int most)
{
	return report->name_width < most ? report->name_width : most;
}

/*
 * Left to its footnote is a metric of the default group with no value in any row, and a chosen one
 * that no row supports when the chosen ones do not fit across.
 */
static void lay_out(struct report *report)
{
	const struct gt_summary *summary = report->summary;
	bool chosen = summary->columns.count && summary->columns.items[0].chosen;
	int wanted = name_room(report, NARROWEST_NAME), roomy = name_room(report, ROOMY_NAME);
	int *widths = report->text_widths, caller = widths[TEXT_CALLER], grid = widths[TEXT_GRID];
	int after_values = report->has_variants ? (int)strlen("variant 1") : -GT_TABLE_GAP;
	bool any_shown = chosen || show_those_with_values(report);

	if (!chosen)
		drop_metrics(report, CORE_METRICS, roomy);
	widths[TEXT_CALLER] = widths[TEXT_GRID] = 0;
	if (chosen && room_for_names(report, true) < wanted)
		any_shown = hide_unsupported(report);
	report->names_above = any_shown && room_for_names(report, true) < wanted;
	if (report->names_above && !chosen)
		drop_metrics(report, 0, after_values);
	if (report->names_above && chosen && room_for_names(report, true) < after_values) {
		report->in_blocks = true;
		report->names_above = false;
	}
	if (report->names_above ||
	    room_for_names(report, !report->in_blocks) - grid - GT_TABLE_GAP >= wanted)
		widths[TEXT_GRID] = grid;
	if (report->names_above ||
	    room_for_names(report, !report->in_blocks) - caller - GT_TABLE_GAP >= roomy)
		widths[TEXT_CALLER] = caller;
	/* Metrics that were dropped for lack of room need no footnote. */
	if (any_shown && !chosen)
		gt_footnotes_free(&report->notes);
	if (report->in_blocks && report->usual_rows == GT_DEFAULT_TOP)
		report->usual_rows =
			(size_t)gt_clamp(MOST_BLOCK_LINES / (int64_t)(summary->columns.count + 2),
					 FEWEST_BLOCKS, GT_DEFAULT_TOP);
}

static void shorten_names(struct report *report)
{
	int room = room_for_names(report, !report->in_blocks);

	if (report->names_above) {
		room = (int)report->style->width;
		for (size_t i = 0; i < TEXT_COUNT; i++)
			if (report->text_widths[i])
				room -= report->text_widths[i] + GT_TABLE_GAP +
					(int)strlen(text_columns[i].lead);
		room = room < ROOMY_NAME ? ROOMY_NAME : room;
	}
	gt_brief_names_settle(&report->names,
			      (size_t)(room < SHORTEST_NAME ? SHORTEST_NAME : room));
}

static bool has_text(const struct report *report, size_t column)
{
	return report->text_widths[column] && !report->names_above;
}

static bool is_across(const struct report *report, size_t field)
{
	return (field < FIXED_FIELDS || !report->in_blocks) && report->fields[field].shown;
}

/* The widths are known from choosing the columns, so the table need not measure again. */
static void put_headings(struct report *report)
{
	struct gt_table *table = &report->table;
	GT_AUTO_FREE char *last = shows_totals(report->summary) ? gt_part_heading(report->summary)
								: gt_strdup("kernel");

	for (size_t i = 0; i < report->field_count; i++)
		if (is_across(report, i))
			gt_table_add_column(table, '>', (size_t)report->fields[i].width);
	for (size_t i = 0; i < TEXT_COUNT; i++)
		if (has_text(report, i))
			gt_table_add_column(table, '<', (size_t)report->text_widths[i]);
	for (size_t i = 0; i < report->field_count; i++)
		if (is_across(report, i))
			gt_table_cell(table, GT_BOLD, report->fields[i].heading);
	for (size_t i = 0; i < TEXT_COUNT; i++)
		if (has_text(report, i))
			gt_table_cell(table, GT_BOLD, text_columns[i].heading);
	gt_table_end_row(table, GT_BOLD, report->names_above ? "" : last);
}

static void put_block(const struct report *report, const struct gt_row *row)
{
	GT_AUTO(gt_table_free)
	struct gt_table table = gt_table_make(report->out, report->style, "");

	gt_table_add_column(&table, '>', BLOCK_INDENT);
	for (size_t i = FIXED_FIELDS; i < report->field_count; i++) {
		const struct gt_value shown = value_shown(report->summary, row, i - FIXED_FIELDS),
				      *value = &shown;
		const struct gt_cell *cell = &report->cells[i];
		struct gt_text text = {0};

		if (!report->fields[i].shown)
			continue;
		gt_text_add(&text, "%s", report->summary->columns.items[i - FIXED_FIELDS].name);
		if (value->state == GT_ESTIMATED && !isnan(value->margin))
			gt_text_add(&text, "  (%s)", gt_bound_label(value).text);
		if (value->varies && !isnan(value->value))
			gt_text_add(&text, "  (%s to %s)", gt_scaled(value->min, value->unit).text,
				    gt_scaled(value->max, value->unit).text);
		gt_table_marked_cell(&table, cell->tint, cell->text, cell->mark);
		gt_table_end_paragraph(&table, text.data);
		free(text.data);
	}
	fputc('\n', report->out);
}

/* What does not fit beside the name is left out, but for the code, which takes another line. */
static void put_name_above(struct report *report, const struct gt_row *row)
{
	GT_AUTO_FREE char *label = label_of(report, row, report->style->width);
	size_t used = gt_columns(label);

	gt_put(report->out, report->style, GT_BOLD, label);
	for (size_t i = TEXT_COUNT; i--;) {
		GT_AUTO_FREE char *text = text_of(report, row, i),
				  *led = gt_format("  %s%s", text_columns[i].lead, text);
		bool fits = used + gt_columns(led) <= report->style->width;

		if (!*text || (!fits && i != TEXT_CODE))
			continue;
		fputs(fits ? "" : "\n", report->out);
		used = (fits ? used : 0) + gt_columns(led);
		gt_put(report->out, report->style, GT_DIM, led);
	}
	fputc('\n', report->out);
}

/* `variant` counts from 1, and is 0 for the row itself. */
static void put_line(struct report *report, const struct gt_row *row, size_t variant)
{
	struct gt_table *table = &report->table;
	GT_AUTO_FREE char *label = NULL;

	if (report->names_above && !variant)
		put_name_above(report, row);
	for (size_t i = 0; i < report->field_count; i++)
		if (is_across(report, i))
			gt_table_marked_cell(table, report->cells[i].tint, report->cells[i].text,
					     report->cells[i].mark);
	for (size_t i = 0; i < TEXT_COUNT; i++) {
		GT_AUTO_FREE char *text =
			variant || !has_text(report, i) ? NULL : text_of(report, row, i);

		if (has_text(report, i))
			gt_table_cell(table, GT_DIM, gt_or(text, ""));
	}
	if (variant)
		label = gt_format(report->names_above ? "variant %zu" : "  variant %zu", variant);
	else if (!report->names_above)
		label = label_of(report, row, gt_table_room(table));
	gt_table_end_row(table,
			 report->in_blocks ? GT_BOLD
			 : variant         ? GT_DIM
					   : GT_PLAIN,
			 gt_or(label, ""));
	if (report->in_blocks)
		put_block(report, row);
}

static void put_row(struct report *report, const struct gt_row *row)
{
	put_line(report, row, 0);
	for (size_t i = 0; i < row->variant_count; i++) {
		make_cells(report, &row->variants[i]);
		put_line(report, &row->variants[i], i + 1);
	}
	report->has_graph |= row->kind == GT_GRAPH;
	if (row->kind != GT_GRAPH && !row->depth && !isnan(row->time.sum))
		report->ns_shown += row->time.sum;
}

static void put_title(const struct report *report)
{
	const struct gt_run *run = report->summary->run;
	GT_AUTO_FREE char *command = gt_shell_line(&run->command),
			  *ending = gt_run_ending_text(run);
	GT_AUTO_FREE char *fitted = gt_fit(*command ? command : gt_or(run->source, ""), 46);
	GT_AUTO_TEXT struct gt_text line = {0};

	if (run->id != GT_UNKNOWN)
		gt_text_add(&line, "run %" PRId64 ": ", run->id);
	gt_text_add(&line, "%s", fitted);
	if (run->ending_code != GT_UNKNOWN || run->ending != GT_ENDED_EXIT)
		gt_text_add(&line, " %s", ending);
	if (run->wall_ns != GT_UNKNOWN)
		gt_text_add(&line, " after %s", gt_scaled(run->wall_ns, "ns").text);
	gt_put(report->out, report->style, gt_run_exit_status(run) > 0 ? GT_RED : GT_BOLD,
	       line.data);
	fputc('\n', report->out);
	GT_EACH(device, run->devices) {
		GT_AUTO_FREE char *lead = gt_format("device %" PRId64 ": ", device->index);
		GT_AUTO_FREE char *text = gt_format(
			"%s%s%s%s", gt_or(device->name, "unknown"), device->arch ? " (" : "",
			gt_or(device->arch, ""), device->arch ? ")" : "");

		gt_put_paragraph(report->out, report->style, GT_PLAIN, lead, text);
	}
}

static void put_cost(const struct report *report)
{
	const struct gt_run *run = report->summary->run;
	int64_t ns = gt_run_overhead_ns(run);

	if (ns > 0 && run->wall_ns > 0)
		fprintf(report->out, "Counting held the program up for %s, %s of the run.\n",
			gt_scaled(ns, "ns").text,
			gt_scaled(fminl(100, 100.0L * ns / run->wall_ns), "percent").text);
}

static const char *scope_of_values(const struct gt_summary *summary)
{
	if (summary->view->per_occurrence)
		return ". Values are for one occurrence, or totals where `occurs` is unknown.";
	if (shows_totals(summary))
		return ". Values are totals.";
	return summary->by == GT_BY_LAUNCH ? "." : ". Values are for one launch.";
}

static void put_totals(const struct report *report)
{
	const struct gt_summary *summary = report->summary;
	int64_t hidden = summary->row_count - report->rows_shown;

	if (hidden > 0) {
		fprintf(report->out, "... and %s more row%s", gt_grouped((uint64_t)hidden).text,
			hidden == 1 ? "" : "s");
		if (summary->total_ns > 0 && !summary->view->as_tree)
			fprintf(report->out, ", with %s of the time",
				gt_scaled(100 - 100 * report->ns_shown / summary->total_ns,
					  "percent")
					.text);
		fputs("; --top all shows every row\n", report->out);
	}
	fprintf(report->out, "%s%s%s launch%s", report->in_blocks && hidden <= 0 ? "" : "\n",
		gt_run_undercount(summary->run) ? "At least " : "",
		gt_grouped((uint64_t)summary->launches).text, summary->launches == 1 ? "" : "es");
	if (summary->total_ns > 0)
		fprintf(report->out, ", %s of kernel time",
			gt_scaled(summary->total_ns, "ns").text);
	fputs(scope_of_values(summary), report->out);
	fputs(report->text_widths[TEXT_SHAPE] ? " Shape is work items/group.\n" : "\n",
	      report->out);
	if (report->has_variants)
		gt_put_paragraph(report->out, report->style, GT_PLAIN, "",
				 "Variants are launches of the row above that did unlike work. The "
				 "row weighs them by their number.");
	gt_totals_put(report->out, report->style, summary);
	put_cost(report);
	if (report->has_graph)
		gt_put_paragraph(
			report->out, report->style, GT_BOLD, "() ",
			"a graph, counted as a whole; its kernels are timed in their own rows");
}

static void set_up_fields(struct report *report)
{
	const struct gt_summary *summary = report->summary;
	bool by_launch = summary->by == GT_BY_LAUNCH;
	struct field *fields = report->fields;

	fields[FIELD_ID] =
		(struct field){.heading = by_launch ? "launch" : "pid",
			       .shown = by_launch || summary->groupings & GT_BY(PROCESS)};
	fields[FIELD_DEVICE] =
		(struct field){.heading = "dev", .shown = summary->run->devices.count > 1};
	fields[FIELD_SHARE] = (struct field){.heading = "time", .shown = !by_launch};
	fields[FIELD_OCCURRENCES] =
		(struct field){.heading = "occurs", .shown = summary->view->per_occurrence};
	fields[FIELD_LAUNCHES] = (struct field){.heading = "launches", .shown = !by_launch};
	fields[FIELD_COUNTED] = (struct field){.heading = "counted"};
	fields[FIELD_TIME] = (struct field){
		.heading = by_launch                                                 ? "time"
			   : shows_totals(summary) && !summary->view->per_occurrence ? "total"
										     : "mean",
		.shown = true};
	for (size_t i = 0; i < summary->columns.count; i++)
		fields[FIXED_FIELDS + i] =
			(struct field){.heading = summary->columns.items[i].heading, .shown = true};
	for (size_t i = 0; i < report->field_count; i++)
		fields[i].width = (int)gt_columns(fields[i].heading);
}

static int put_rows(struct report *report)
{
	struct gt_row row;
	int result;

	set_up_fields(report);
	if (measure(report))
		return -1;
	lay_out(report);
	shorten_names(report);
	fputc('\n', report->out);
	put_headings(report);
	while ((result = next_row(report, &row)) > 0)
		put_row(report, &row);
	put_totals(report);
	gt_footnotes_put(report->out, report->style, &report->notes);
	return result;
}

static size_t usual_rows_of(const struct gt_summary *summary)
{
	if (summary->by == GT_BY_LAUNCH)
		return GT_ALL_ROWS;
	return summary->view->as_tree ? TREE_ROWS : GT_DEFAULT_TOP;
}

static int write_table(FILE *out, struct gt_summary *summary, const struct gt_style *style)
{
	size_t count = FIXED_FIELDS + summary->columns.count;
	struct report report = {.out = out,
				.style = style,
				.summary = summary,
				.table = gt_table_make(out, style, ""),
				.fields = gt_alloc(count, sizeof(struct field)),
				.field_count = count,
				.twins = gt_symbols_with_twins(summary->run),
				.usual_rows = usual_rows_of(summary),
				.cells = gt_alloc(count, sizeof(struct gt_cell))};
	int failed = 0;

	put_title(&report);
	if (summary->row_count)
		failed = put_rows(&report);
	else
		fputs("No launches to show.\n", out);
	failed = failed ? failed : gt_put_advice(out, style, summary);
	failed = failed ? failed : gt_put_overview(out, style, summary->file);
	gt_put_notices(out, style, summary->run);
	gt_footnotes_free(&report.notes);
	gt_table_free(&report.table);
	gt_brief_names_free(&report.names);
	gt_map_free(&report.twins, NULL);
	free(report.fields);
	free(report.cells);
	return failed;
}

const struct gt_format gt_format_table = {.name = "table", .write = write_table};
