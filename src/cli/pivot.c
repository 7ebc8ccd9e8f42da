#include "cli/pivot.h"

#include "base/terminal.h"
#include "cli/metric_options.h"
#include "cli/runs.h"
#include "formats/out/html/page.h"
#include "formats/out/sweep.h"
#include "run/undercount.h"

static int check_options(const struct gt_presentation *presentation)
{
	static const char *const formats[] = {"table", "csv", "json", "html"};

	if (presentation->view.by != GT_BY_SHAPE)
		return gt_fail("--pivot has a row for each kernel, so leave out --by");
	if (gt_word_index(formats, GT_COUNT(formats), presentation->format->name) < 0)
		return gt_fail("--pivot writes table, csv, json or html, and not %s",
			       presentation->format->name);
	return 0;
}

/* Leaves the last run open. */
static int gather(struct gt_pivot *pivot, const struct gt_presentation *presentation,
		  const struct gt_strings *runs, struct gt_runfile **file, bool *is_undercount)
{
	struct gt_view view = presentation->view;
	GT_AUTO_STRINGS struct gt_strings defined = {0};

	if (!view.metrics.count && presentation->definitions.count) {
		gt_strings_add(&defined, GT_PIVOT_TIME);
		gt_definitions_name(&presentation->definitions, &defined);
		view.metrics = defined;
	}
	for (size_t i = 0; i < runs->count || !i; i++) {
		gt_runfile_close(*file);
		*file = gt_open_run(runs->count ? runs->items[i] : "last");
		if (!*file || gt_define_in_run(&(*file)->run, &presentation->definitions) ||
		    gt_pivot_add(pivot, *file, &view))
			return -1;
		*is_undercount |= gt_run_undercount(&(*file)->run) != NULL;
		GT_EACH(notice, (*file)->run.notices)
			if (notice->level != GT_INFO)
				gt_say("%s: %s", gt_level_names[notice->level], notice->text);
	}
	return gt_pivot_finish(pivot);
}

static int write_pivot(struct gt_presentation *presentation, const struct gt_pivot *pivot,
		       struct gt_runfile *last)
{
	FILE *out = gt_output_start(&presentation->output);
	struct gt_style style = gt_style_for(out);
	struct gt_json json = {.out = out, .spread = 3};

	style.top = presentation->top;
	if (gt_same(presentation->format->name, "table")) {
		gt_sweep_table(out, pivot, &style);
	} else if (gt_same(presentation->format->name, "csv")) {
		gt_sweep_csv(out, pivot);
	} else if (gt_same(presentation->format->name, "html")) {
		struct gt_view view = {.kernel = presentation->view.kernel,
				       .devices = presentation->view.devices};

		if (gt_html_write(out, last, &view, pivot, style.top))
			return -1;
	} else {
		gt_json_open(&json, NULL, '{');
		gt_json_integer(&json, "schema", 1);
		gt_sweep_json(&json, pivot);
		gt_json_close(&json, '}');
	}
	return gt_output_close(&presentation->output);
}

static bool is_complete(const struct gt_pivot *pivot)
{
	GT_EACH(line, pivot->lines) {
		GT_EACH(cell, line->cells) {
			for (size_t i = 0; i < pivot->metrics.count; i++) {
				if (cell->figures[i].value.state < GT_SUSPECT)
					continue;
				gt_say("--strict: %s of %s is %s", pivot->metrics.items[i].name,
				       line->name, gt_state_names[cell->figures[i].value.state]);
				return false;
			}
		}
	}
	return true;
}

int gt_present_pivot(struct gt_presentation *presentation, const struct gt_strings *runs)
{
	GT_AUTO(gt_pivot_free) struct gt_pivot pivot = {.axis = presentation->pivot};
	GT_AUTO_RUNFILE struct gt_runfile *file = NULL;
	bool is_undercount = false;
	bool failed = gt_presentation_open(presentation, stdout) || check_options(presentation) ||
		      gather(&pivot, presentation, runs, &file, &is_undercount) ||
		      write_pivot(presentation, &pivot, file);

	if (!failed && presentation->strict && is_undercount) {
		gt_say("--strict: launches are missing from a run");
		return 1;
	}
	return failed ? -1 : presentation->strict && !is_complete(&pivot);
}
