#include "formats/out/html/page.h"

#include <fnmatch.h>
#include <math.h>
#include <string.h>

#include "base/brief_names.h"
#include "base/data.h"
#include "base/map.h"
#include "formats/out/advice.h"
#include "formats/out/notices.h"
#include "formats/out/row_labels.h"
#include "formats/out/sweep.h"
#include "formats/out/totals.h"
#include "metrics/definitions.h"
#include "run/undercount.h"

#define BRIEF_NAME 56
#define MOST_ROWS 5000
#define MOST_SWEPT_METRICS 24
/* Of the kernel time, for a name with none but folded rows to be on the page. */
#define LEAST_FOLDED_SHARE 0.005

static const char *const peak_names[] = {"peak_bandwidth", "peak_fp32", "peak_matrix", "peak_tf32",
					 "peak_flops_fp64"};

struct name_total {
	int64_t rows, launches;
	gt_number ns;
};

struct page {
	struct gt_json json;
	struct gt_summary *summary;
	struct gt_advisor *advisor;
	const struct gt_pivot *pivot;
	size_t most_rows;
	size_t asked_count; /* the first columns; the others are for the pictures */
	struct gt_html_place *places;
	struct gt_strings reasons;
	gt_number (*peaks)[GT_COUNT(peak_names)]; /* for each source */
	struct gt_brief_names names;
	GT_ARRAY(struct name_total) totals; /* one for each name */
	struct gt_map *work; /* a kernel for each name, source and number of work items */
	struct gt_map *twins;
	bool has_sweep;
};

static void write_notice(void *json, enum gt_level level, const char *text)
{
	gt_json_open(json, NULL, '[');
	gt_json_text(json, NULL, gt_level_names[level]);
	gt_json_text(json, NULL, text);
	gt_json_close(json, ']');
}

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
	gt_json_integer(json, "overhead", gt_run_overhead_ns(run));
	gt_json_boolean(json, "undercount", gt_run_undercount(run));
	gt_json_integer(json, "launches", summary->launches);
	gt_json_number(json, "total", summary->total_ns);
	gt_json_pairs(json, "tags", &run->tags);
	gt_json_open(json, "notices", '[');
	gt_each_notice(run, write_notice, json);
	gt_json_close(json, ']');
	gt_json_close(json, '}');
}

static void write_sources(struct page *page)
{
	const struct gt_run *run = page->summary->run;
	struct gt_json *json = &page->json;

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
		gt_html_meanings(json, page->summary, i);
		gt_json_close(json, '}');
	}
	gt_json_close(json, ']');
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

/* A state with its mark and reason is written once, and cells give its place in that list. */
static gt_number reason(struct page *page, enum gt_state state, char mark, const char *why)
{
	GT_AUTO_FREE char *text = gt_format("%c%s:%s", mark, gt_state_names[state], gt_or(why, ""));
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

/* The page shows three digits, and more would only make it larger. */
static gt_number rounded(gt_number value)
{
	char text[32];

	if (!isfinite(value) || value == floorl(value))
		return value;
	snprintf(text, sizeof(text), "%.6g", (double)value);
	return strtold(text, NULL);
}

static void write_value(struct page *page, const struct gt_value *value)
{
	bool spread = value->min != value->max;
	char mark = value->varies && value->state == GT_MEASURED ? '*' : ' ';

	if (value->state == GT_ESTIMATED && gt_bound_is_wide(value))
		mark = '?';

	const gt_number cell[] = {reason(page, value->state, mark, value->why),
				  rounded(value->value),
				  rounded(value->total),
				  rounded(value->margin),
				  spread ? rounded(value->min) : NAN,
				  spread ? rounded(value->max) : NAN,
				  value->raw};

	write_numbers(&page->json, NULL, cell, GT_COUNT(cell));
}

/* What a row and each of its variants have. A blend of variants gets no advice. */
static void write_figures(struct page *page, const struct gt_row *row)
{
	const struct gt_times *time = &row->time;
	const gt_number times[] = {
		reason(page, time->state,
		       time->serialised && time->state == GT_MEASURED ? '+' : ' ', time->why),
		time->sum,
		rounded(time->mean),
		time->median,
		time->min,
		time->max};
	int64_t counted = 0;

	write_numbers(&page->json, "time", times, GT_COUNT(times));
	gt_json_open(&page->json, "values", '[');
	for (size_t i = 0; i < page->summary->columns.count; i++) {
		write_value(page, &row->values[i]);
		if (row->values[i].needs_counters && row->values[i].counted > counted)
			counted = row->values[i].counted;
	}
	gt_json_close(&page->json, ']');
	gt_json_integer(&page->json, "launches", row->launches);
	gt_json_integer(&page->json, "counted", counted);
	if (!row->variant_count)
		gt_json_advice(&page->json, page->advisor, row);
}

/* Gives the position of its name. */
static size_t add_to_name(struct page *page, const struct gt_row *row)
{
	size_t position = gt_intern(&page->names.names, row->name);
	struct name_total *total = position < page->totals.count ? &page->totals.items[position]
								 : GT_PUSH(page->totals);

	total->rows++;
	total->launches += row->kind == GT_GRAPH ? 0 : row->launches;
	total->ns += row->kind == GT_GRAPH ? 0 : fmaxl(row->time.sum, 0);
	return position;
}

static void look_for_sweep(struct page *page, const struct gt_row *row, size_t name)
{
	const uint64_t key[] = {name, row->source, row->work_items[0], row->work_items[1],
				row->work_items[2]};
	const struct gt_kernel *kernels = page->summary->run->kernels.items;
	ptrdiff_t other = gt_map_claim(&page->work, key, sizeof(key), row->kernel);

	page->has_sweep |= other >= 0 && memcmp(kernels[other].key.group_size,
						kernels[row->kernel].key.group_size,
						sizeof(kernels->key.group_size));
}

static void write_row(struct page *page, const struct gt_row *row)
{
	struct gt_json *json = &page->json;
	size_t name = add_to_name(page, row);
	GT_AUTO_FREE char *grid = gt_grid_label(page->summary->run, row),
			  *twin = gt_code_label(page->twins, row);

	look_for_sweep(page, row, name);
	gt_json_open(json, NULL, '{');
	gt_json_number(json, "family", name);
	gt_json_text(json, "kind", gt_kind_names[row->kind]);
	gt_json_text(json, "code", row->code);
	gt_json_text(json, "twin", twin);
	gt_json_text(json, "grid", grid);
	gt_json_number(json, "source", row->source);
	gt_json_size(json, "items", row->work_items);
	gt_json_size(json, "group", row->group_size);
	gt_json_integer(json, "registers", row->registers);
	gt_json_integer(json, "shared", row->shared_bytes);
	gt_json_integer(json, "scratch", row->scratch_bytes);
	write_figures(page, row);
	gt_json_open(json, "variants", '[');
	for (size_t i = 0; i < row->variant_count; i++) {
		gt_json_open(json, NULL, '{');
		write_figures(page, &row->variants[i]);
		gt_json_close(json, '}');
	}
	gt_json_close(json, ']');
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
		add_to_name(page, &row);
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

/* A family is all the rows of one name. The first `listed` have a row on the page. */
static void write_families(struct page *page, size_t listed)
{
	struct gt_json *json = &page->json;

	gt_brief_names_settle(&page->names, BRIEF_NAME);
	gt_json_open(json, "families", '[');
	for (size_t i = 0; i < page->totals.count; i++) {
		const struct name_total *total = &page->totals.items[i];

		if (i >= listed && total->ns <= page->summary->total_ns * LEAST_FOLDED_SHARE)
			continue;
		gt_json_open(json, NULL, '{');
		gt_json_text(json, "name", page->names.names.items[i]);
		gt_json_text(json, "brief", page->names.briefs.items[i]);
		gt_json_integer(json, "rows", total->rows);
		gt_json_integer(json, "launches", total->launches);
		gt_json_number(json, "time", total->ns);
		gt_json_close(json, '}');
	}
	gt_json_close(json, ']');
}

/* The pivot that was asked for, or else one on the group size if some work has several. */
static int write_sweep(struct page *page)
{
	const struct gt_view *wide = page->summary->view;
	GT_AUTO(gt_pivot_free) struct gt_pivot own = {.axis = "group_size", .keeps_shapes = true};
	GT_AUTO_STRINGS struct gt_strings metrics = {0};

	if (page->pivot)
		gt_sweep_json_for_plot(&page->json, page->pivot);
	if (page->pivot || !page->has_sweep)
		return 0;
	gt_strings_add(&metrics, GT_PIVOT_TIME);
	for (size_t i = 0; i < page->asked_count && i < MOST_SWEPT_METRICS; i++)
		gt_strings_add(&metrics, wide->metrics.items[i]);

	const struct gt_view view = {
		.metrics = metrics, .kernel = wide->kernel, .devices = wide->devices};

	if (gt_pivot_add(&own, page->summary->file, &view) || gt_pivot_finish(&own))
		return -1;
	gt_sweep_json_for_plot(&page->json, &own);
	return 0;
}

static int write_data(struct page *page)
{
	struct gt_json *json = &page->json;
	struct gt_runfile *file = page->summary->file;
	size_t row_count = 0;
	struct gt_row row;
	int result = gt_summary_find_variant_medians(page->summary);

	gt_json_open(json, NULL, '{');
	write_run(json, page->summary);
	write_columns(page);
	gt_json_open(json, "kernels", '[');
	while (result >= 0 && row_count < page->most_rows &&
	       (result = gt_summary_next(page->summary, &row)) > 0) {
		page->places[row.kernel] = (struct gt_html_place){
			(int64_t)row_count++, row.time.timed, row.time.serialised, false};
		write_row(page, &row);
	}
	gt_json_close(json, ']');
	gt_json_strings(json, "reasons", &page->reasons);
	gt_json_boolean(json, "thinned", file->binned_launches);

	size_t listed = page->totals.count;

	if (result < 0 || write_folded(page) || write_sweep(page) ||
	    gt_html_flames(json, page->summary, page->asked_count) ||
	    gt_html_launches(json, file, page->places, row_count) ||
	    gt_html_timeline(json, file, page->places))
		return -1;
	write_families(page, listed);
	write_sources(page);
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
			    .twins = gt_symbols_with_twins(run),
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
	gt_brief_names_free(&page.names);
	gt_map_free(&page.work, NULL);
	gt_map_free(&page.twins, NULL);
	free(page.totals.items);
	free(page.places);
	free(page.peaks);
	return failed;
}
