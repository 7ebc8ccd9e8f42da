#include "cli/pivot.h"

#include "base/terminal.h"
#include "cli/metric_options.h"
#include "cli/profile.h"
#include "cli/runs.h"
#include "formats/out/html/page.h"
#include "formats/out/sweep.h"
#include "run/ledger/ledger.h"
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

/* The runs of a pivot, while they are added. */
struct gathering {
	struct gt_pivot *pivot;
	struct gt_view view;
	const struct gt_definitions *definitions;
	struct gt_strings repeat_ids, warnings; /* that were seen */
	bool is_undercount;
};

static int add_run(struct gathering *gathering, struct gt_runfile *file)
{
	if (!file || gt_define_in_run(&file->run, gathering->definitions) ||
	    gt_pivot_add(gathering->pivot, file, &gathering->view))
		return -1;
	gathering->is_undercount |= gt_run_undercount(&file->run) != NULL;
	GT_EACH(notice, file->run.notices) {
		if (notice->level == GT_INFO ||
		    gt_strings_find(&gathering->warnings, notice->text) >= 0)
			continue;
		gt_strings_add(&gathering->warnings, notice->text);
		gt_say("%s: %s", gt_level_names[notice->level], notice->text);
	}
	return 0;
}

static bool note_repeat(void *ids, const struct gt_entry *entry)
{
	if (entry->outcome && entry->has_file && entry->status <= 0)
		gt_strings_add(ids, gt_exact((gt_number)entry->id).text);
	return true;
}

/* A run of the ledger stands for all those of its --repeat that ended well. */
static int add_with_repeats(struct gathering *gathering, struct gt_runfile *file)
{
	const char *repeat_id = gt_pairs_get(&file->run.tags, GT_TAG_REPEAT);

	if (!repeat_id)
		return add_run(gathering, file);
	if (gt_strings_find(&gathering->repeat_ids, repeat_id) >= 0)
		return 0;

	GT_AUTO_LEDGER struct gt_ledger *ledger = gt_ledger_open(false);
	GT_AUTO_STRINGS struct gt_strings ids = {0};
	struct gt_query query = {.kind = "run"};

	gt_strings_add(&gathering->repeat_ids, repeat_id);
	gt_pairs_set(&query.tags, GT_TAG_REPEAT, repeat_id);

	int failed = !ledger || gt_ledger_search(ledger, &query, note_repeat, &ids) ||
		     add_run(gathering, file);

	for (size_t i = 0; i < ids.count && !failed; i++) {
		if (gt_same(ids.items[i], gt_exact((gt_number)file->run.id).text))
			continue;

		GT_AUTO_RUNFILE struct gt_runfile *repeat = gt_open_run(ids.items[i]);

		failed = add_run(gathering, repeat);
	}
	gt_pairs_free(&query.tags);
	return failed ? -1 : 0;
}

/* Leaves the last run open. */
static int gather(struct gt_pivot *pivot, const struct gt_presentation *presentation,
		  const struct gt_strings *runs, struct gt_runfile **file, bool *is_undercount)
{
	struct gathering gathering = {.pivot = pivot,
				      .view = presentation->view,
				      .definitions = &presentation->definitions};
	GT_AUTO_STRINGS struct gt_strings defined = {0};
	int failed = 0;

	if (!gathering.view.metrics.count && presentation->definitions.count) {
		gt_strings_add(&defined, GT_PIVOT_TIME);
		gt_definitions_name(&presentation->definitions, &defined);
		gathering.view.metrics = defined;
	}
	for (size_t i = 0; !failed && (i < runs->count || !i); i++) {
		const char *reference = runs->count ? runs->items[i] : "last";

		gt_runfile_close(*file);
		*file = gt_open_run(reference);
		failed = *file && gt_ledger_is_reference(reference)
				 ? add_with_repeats(&gathering, *file)
				 : add_run(&gathering, *file);
	}
	*is_undercount = gathering.is_undercount;
	gt_strings_free(&gathering.repeat_ids);
	gt_strings_free(&gathering.warnings);
	return failed ? -1 : gt_pivot_finish(pivot);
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
