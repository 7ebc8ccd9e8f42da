#include "formats/out/html/page.h"

#include <fnmatch.h>
#include <math.h>
#include <string.h>

#include "analysis/bound_metric.h"
#include "base/data.h"
#include "base/names.h"
#include "formats/out/advice.h"
#include "formats/out/sweep.h"
#include "metrics/definitions.h"
#include "metrics/meaning.h"
#include "metrics/qualifiers.h"

#define BRIEF_NAME 44
#define MOST_ROWS 5000

struct page {
	struct gt_json json;
	struct gt_summary *summary;
	struct gt_advisor *advisor;
	const struct gt_pivot *pivot;
	size_t most_rows;
	size_t asked_count; /* the first columns; the others are for the pictures */
	struct gt_html_place *places;
	struct gt_strings reasons;
	gt_number (*peaks)[4]; /* for each source */
};

static const char *const peak_names[] = {"peak_bandwidth", "peak_fp32", "peak_matrix",
					 "peak_flops_fp64"};

static void write_run(struct gt_json *json, const struct gt_summary *summary)
{
	const struct gt_run *run = summary->run;
	GT_AUTO_FREE char *command = gt_shell_line(&run->command),
			  *ending = gt_run_ending_text(run);
	bool ended = run->ending_code != GT_UNKNOWN || run->ending != GT_ENDED_EXIT;

	gt_json_open(json, "run", '{');
	gt_json_integer(json, "id", run->id);
	gt_json_text(json, "command", *command ? command : run->source);
	gt_json_text(json, "started", run->started);
	gt_json_text(json, "ending", ended ? ending : NULL);
	gt_json_text(json, "mode", gt_mode_names[run->mode]);
	gt_json_integer(json, "passes", run->pass_count);
	gt_json_integer(json, "wall", run->wall_ns);
	gt_json_integer(json, "launches", summary->launches);
	gt_json_number(json, "total", summary->total_ns);
	gt_json_pairs(json, "tags", &run->tags);
	gt_json_open(json, "notices", '[');
	GT_EACH(notice, run->notices) {
		gt_json_open(json, NULL, '[');
		gt_json_text(json, NULL, gt_level_names[notice->level]);
		gt_json_text(json, NULL, notice->text);
		gt_json_close(json, ']');
	}
	gt_json_close(json, ']');
	gt_json_close(json, '}');
}

static void write_qualifiers(struct gt_json *json, struct gt_catalog *catalog, const char *name)
{
	GT_AUTO(gt_formula_free) struct gt_formula formula = {0};

	if (gt_formula_compile(&formula, catalog, name) || !formula.qualifiers)
		return;

	GT_AUTO_STRINGS struct gt_strings lines = gt_qualifiers_explain(formula.qualifiers);

	gt_json_strings(json, "qualifiers", &lines);
}

static void write_meanings(struct page *page, size_t source, const struct gt_meanings *meanings)
{
	GT_AUTO_CATALOG struct gt_catalog *catalog = gt_source_catalog(page->summary->run, source);

	gt_json_open(&page->json, "meanings", '[');
	GT_EACH(column, page->summary->columns) {
		struct gt_metric *metric = catalog ? gt_catalog_find(catalog, column->name) : NULL;

		gt_json_open(&page->json, NULL, '{');
		if (metric) {
			gt_meanings_describe(meanings, catalog, metric);
			gt_json_text(&page->json, "description", metric->description);
			gt_json_text(&page->json, "note", metric->note);
			gt_json_text(&page->json, "formula", metric->formula);
			gt_json_text(&page->json, "unit", metric->unit);
			write_qualifiers(&page->json, catalog, metric->name);
		}
		gt_json_close(&page->json, '}');
	}
	gt_json_close(&page->json, ']');
}

static int write_sources(struct page *page)
{
	const struct gt_run *run = page->summary->run;
	struct gt_json *json = &page->json;
	struct gt_meanings meanings = gt_meanings_open();

	gt_json_open(json, "sources", '[');
	for (size_t i = 0; i < run->sources.count; i++) {
		const struct gt_device *device = &run->devices.items[run->sources.items[i].device];

		gt_json_open(json, NULL, '{');
		gt_json_integer(json, "device", device->index);
		gt_json_text(json, "name", device->name);
		gt_json_text(json, "arch", device->arch);
		gt_json_boolean(json, "calibrated",
				gt_pairs_get(&device->properties, "peak_bytes_per_second"));
		for (size_t peak = 0; peak < GT_COUNT(peak_names); peak++)
			gt_json_number(json, peak_names[peak], page->peaks[i][peak]);
		write_meanings(page, i, &meanings);
		gt_json_close(json, '}');
	}
	gt_json_close(json, ']');
	return 0;
}

static void write_columns(struct page *page)
{
	struct gt_json *json = &page->json;

	gt_json_open(json, "metrics", '[');
	for (size_t i = 0; i < page->summary->columns.count; i++) {
		gt_json_open(json, NULL, '{');
		gt_json_text(json, "name", page->summary->columns.items[i].name);
		gt_json_text(json, "heading", page->summary->columns.items[i].heading);
		gt_json_boolean(json, "asked", i < page->asked_count);
		gt_json_close(json, '}');
	}
	gt_json_close(json, ']');
}

/* A state with its reason is written once, and cells give its place in that list. */
static gt_number reason(struct page *page, enum gt_state state, const char *why)
{
	GT_AUTO_FREE char *text = gt_format("%s:%s", gt_state_names[state], gt_or(why, ""));
	size_t position = gt_strings_intern(&page->reasons, text);

	return (gt_number)position;
}

static void write_numbers(struct gt_json *json, const char *key, const gt_number *numbers,
			  size_t count)
{
	while (count && isnan(numbers[count - 1]))
		count--;
	gt_json_open(json, key, '[');
	for (size_t i = 0; i < count; i++)
		gt_json_number(json, NULL, numbers[i]);
	gt_json_close(json, ']');
}

static void write_values(struct page *page, const struct gt_row *row)
{
	const struct gt_times *time = &row->time;
	const gt_number times[] = {reason(page, time->state, time->why),
				   time->sum,
				   time->mean,
				   time->median,
				   time->min,
				   time->max};

	write_numbers(&page->json, "time", times, GT_COUNT(times));
	gt_json_open(&page->json, "values", '[');
	for (size_t i = 0; i < page->summary->columns.count; i++) {
		const struct gt_value *value = &row->values[i];
		bool spread = value->min != value->max;
		const gt_number cell[] = {reason(page, value->state, value->why), value->value,
					  spread ? value->min : NAN, spread ? value->max : NAN,
					  value->raw};

		write_numbers(&page->json, NULL, cell, GT_COUNT(cell));
	}
	gt_json_close(&page->json, ']');
}

static void write_row(struct page *page, const struct gt_row *row)
{
	struct gt_json *json = &page->json;
	GT_AUTO_FREE char *brief = gt_name_shorten(row->name, BRIEF_NAME);

	gt_json_open(json, NULL, '{');
	gt_json_text(json, "name", row->name);
	gt_json_text(json, "brief", brief);
	gt_json_text(json, "kind", gt_kind_names[row->kind]);
	gt_json_number(json, "source", row->source);
	gt_json_size(json, "items", row->work_items);
	gt_json_size(json, "group", row->group_size);
	gt_json_integer(json, "launches", row->launches);
	gt_json_boolean(json, "serialised", row->time.serialised);
	gt_json_integer(json, "registers", row->registers);
	gt_json_integer(json, "shared", row->shared_bytes);
	gt_json_integer(json, "scratch", row->scratch_bytes);
	write_values(page, row);
	gt_json_advice(json, page->advisor, row);
	gt_json_close(json, '}');
	for (size_t i = 0; page->advisor && i < GT_COUNT(peak_names); i++)
		page->peaks[row->source][i] = gt_advisor_quantity(page->advisor, peak_names[i]);
}

/* The rows that are left: they are summed up, and the timeline still shows their launches. */
static int write_folded(struct page *page)
{
	int64_t rows = 0, launches = 0;
	gt_number ns = 0;
	struct gt_row row;
	int result;

	while ((result = gt_summary_next(page->summary, &row)) > 0) {
		page->places[row.kernel].is_folded = true;
		rows++;
		launches += row.kind == GT_GRAPH ? 0 : row.launches;
		ns += row.kind == GT_GRAPH ? 0 : fmaxl(row.time.sum, 0);
	}
	gt_json_open(&page->json, "folded", '{');
	gt_json_integer(&page->json, "rows", rows);
	gt_json_integer(&page->json, "launches", launches);
	gt_json_number(&page->json, "time", ns);
	gt_json_close(&page->json, '}');
	return result;
}

static int write_data(struct page *page)
{
	struct gt_json *json = &page->json;
	struct gt_runfile *file = page->summary->file;
	size_t row_count = 0;
	struct gt_row row;
	int result = 0;

	gt_json_open(json, NULL, '{');
	write_run(json, page->summary);
	write_columns(page);
	gt_json_open(json, "kernels", '[');
	while (row_count < page->most_rows && (result = gt_summary_next(page->summary, &row)) > 0) {
		page->places[row.kernel] = (struct gt_html_place){
			(int64_t)row_count++, row.time.timed, row.time.serialised, false};
		write_row(page, &row);
	}
	gt_json_close(json, ']');
	gt_json_strings(json, "reasons", &page->reasons);
	if (page->pivot)
		gt_sweep_json_for_plot(json, page->pivot);
	gt_json_boolean(json, "thinned", file->binned_launches);
	if (result < 0 || write_folded(page) || write_sources(page) ||
	    gt_html_launches(json, file, page->places, row_count) ||
	    gt_html_timeline(json, file, page->places))
		return -1;
	gt_json_close(json, '}');
	return 0;
}

static void write_files(FILE *out, const char *pattern)
{
	for (const struct gt_data_file *file = gt_data_files; file->path; file++)
		if (fnmatch(pattern, file->path, 0) == 0)
			fputs(file->text, out);
}

/* In the template, @@data@@ stands for the JSON, and @@PATTERN@@ for files of data/. */
static int fill_template(struct page *page)
{
	const char *text = gt_data_find("html/report.html")->text;
	FILE *out = page->json.out;
	int failed = 0;

	for (const char *mark; !failed && (mark = strstr(text, "@@"));) {
		GT_AUTO_FREE char *name = gt_strndup(mark + 2, strcspn(mark + 2, "@"));

		fwrite(text, 1, (size_t)(mark - text), out);
		if (gt_same(name, "data"))
			failed = write_data(page);
		else
			write_files(out, name);
		text = mark + strlen(name) + 4;
	}
	fputs(text, out);
	return failed;
}

/* The page has a row for each shape, with what was asked for and all that its pictures can use. */
static int widen_view(struct gt_view *wide, size_t *asked_count, const struct gt_run *run,
		      const struct gt_view *view)
{
	char *groups[] = {"full", "bottlenecks"};

	*wide = (struct gt_view){.kernel = view->kernel, .devices = view->devices};
	if (gt_groups_expand(view->metrics.count ? &view->metrics : &run->metrics, &wide->metrics))
		return -1;
	*asked_count = wide->metrics.count;
	if (gt_groups_expand(&(struct gt_strings){groups, GT_COUNT(groups), 0}, &wide->metrics))
		return -1;
	gt_advice_prepare(wide);
	return 0;
}

int gt_html_write(FILE *out, struct gt_runfile *file, const struct gt_view *view,
		  const struct gt_pivot *pivot, struct gt_limit top)
{
	const struct gt_run *run = &file->run;
	struct page page = {.json = {.out = out, .spread = 2},
			    .pivot = pivot,
			    .most_rows = gt_limit_or(top, 0) > MOST_ROWS ? top.rows : MOST_ROWS,
			    .places = gt_alloc(run->kernels.count, sizeof(*page.places)),
			    .peaks = gt_alloc(run->sources.count, sizeof(*page.peaks))};
	struct gt_view wide;

	for (size_t i = 0; i < run->kernels.count; i++)
		page.places[i].row = GT_UNKNOWN;
	if (widen_view(&wide, &page.asked_count, run, view) == 0)
		page.summary = gt_summary_open(file, &wide);
	page.advisor = page.summary ? gt_advisor_open(page.summary) : NULL;

	int failed = page.summary ? fill_template(&page) : -1;

	gt_advisor_close(page.advisor);
	gt_summary_close(page.summary);
	gt_strings_free(&wide.metrics);
	gt_strings_free(&wide.unlisted);
	gt_strings_free(&page.reasons);
	free(page.places);
	free(page.peaks);
	return failed;
}
