#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "analysis/overview.h"
#include "base/names.h"
#include "base/table.h"
#include "base/terminal.h"
#include "formats/out/overview.h"

#define DEFAULT_ROWS 8
#define DEFAULT_GAPS 5
#define FRAMES_SHOWN 4
#define CELL 9
#define MOST_CELLS 4
#define NAME_COLUMNS 40

static const char *const cause_texts[GT_IDLE_CAUSE_COUNT] = {
	[GT_IDLE_HOST] = "the CPU was outside the GPU's API",
	[GT_IDLE_CALLS] = "the CPU was in other calls of the API",
	[GT_IDLE_WAITS] = "the CPU was still in a wait",
	[GT_IDLE_LAUNCH] = "the CPU was in the call that made the next work",
	[GT_IDLE_QUEUED] = "the next work was queued and had not begun",
	[GT_IDLE_UNKNOWN] = "the call that made the next work was not seen",
};

struct page {
	FILE *out;
	const struct gt_style *style;
	const struct gt_overview *overview;
	struct gt_table *table;
};

static struct gt_label time_label(gt_number ns)
{
	return gt_scaled(ns, "ns");
}

static struct gt_label share(gt_number part, gt_number whole)
{
	return gt_scaled(whole > 0 ? 100 * part / whole : 0, "percent");
}

static size_t rows_of(const struct page *page, size_t count, size_t by_default)
{
	size_t most = gt_limit_or(page->style->top, by_default);

	return count < most ? count : most;
}

static void put_device(const struct page *page, const struct gt_device *device,
		       const struct gt_device_use *use)
{
	int64_t whole = use->last_ns - use->first_ns, causes[GT_IDLE_CAUSE_COUNT];
	GT_AUTO_FREE char *lead = gt_format("device %" PRId64 " ", device->index);
	GT_AUTO_FREE char *text = gt_format(
		"was busy for %s (%s) and idle for %s in %s gap%s, from first work to last",
		time_label(use->busy_ns).text, share(use->busy_ns, whole).text,
		time_label(use->idle_ns).text, gt_grouped((uint64_t)use->gap_count).text,
		use->gap_count == 1 ? "" : "s");

	fputc('\n', page->out);
	gt_put_paragraph(page->out, page->style, GT_BOLD, lead, text);
	memcpy(causes, use->causes, sizeof(causes));
	if (use->idle_ns)
		GT_TABLE_ROW(page->table, GT_BOLD, "idle", "share", "while");
	for (enum gt_idle_cause cause; causes[cause = gt_main_cause(causes)]; causes[cause] = 0)
		GT_TABLE_ROW(page->table, GT_PLAIN, time_label(causes[cause]).text,
			     share(causes[cause], use->idle_ns).text, cause_texts[cause]);
}

static void add_name(struct gt_text *text, const char *before, const char *name)
{
	GT_AUTO_FREE char *brief = gt_name_shorten(name, NAME_COLUMNS);

	gt_text_add(text, "%s%s", before, brief);
}

void gt_describe_gap(struct gt_text *text, const struct gt_gap *gap)
{
	enum gt_idle_cause cause = gt_main_cause(gap->causes);
	bool in_call = cause == GT_IDLE_CALLS || cause == GT_IDLE_WAITS || cause == GT_IDLE_LAUNCH;

	if (cause == GT_IDLE_UNKNOWN)
		gt_text_add(text, "cause unknown");
	else if (in_call && gap->call)
		gt_text_add(text, "the CPU was in %s for %s", gap->call,
			    time_label(gap->call_ns).text);
	else
		gt_text_add(text, "%s for %s", cause_texts[cause],
			    time_label(gap->causes[cause]).text);
	if (gap->range)
		gt_text_add(text, ", in range '%.80s'", gap->range);
	add_name(text, "; then came ", gap->next.name);
}

static void describe_stack(struct gt_text *text, const struct gt_timeline *timeline,
			   const struct gt_gap *gap)
{
	int64_t at = gap->frame;

	gt_text_add(text, "%" PRId64 " of %" PRId64 " sample%s%s in", gap->frame_samples,
		    gap->samples, gap->samples == 1 ? "" : "s",
		    gap->asleep_samples > gap->samples / 2 ? ", asleep," : "");
	for (int shown = 0; shown < FRAMES_SHOWN && at != GT_UNKNOWN;
	     at = timeline->frames.items[at].caller) {
		const char *function = timeline->frames.items[at].function;

		/* Of callers, only those with a name tell anything. */
		if (!shown || *function != '[')
			add_name(text, shown++ ? " < " : " ", function);
	}
}

static void put_gap(const struct page *page, const struct gt_gap *gap)
{
	const struct gt_timeline *timeline = page->overview->timeline;
	GT_AUTO_TEXT struct gt_text text = {0};

	if (timeline->run->devices.count > 1)
		gt_text_add(&text, "device %" PRId64 ": ",
			    timeline->run->devices.items[gap->device].index);
	gt_describe_gap(&text, gap);
	gt_table_cell(page->table, GT_PLAIN, time_label(gap->duration_ns).text);
	gt_table_cell(page->table, GT_PLAIN,
		      time_label(gap->start_ns - page->overview->origin_ns).text);
	gt_table_end_paragraph(page->table, text.data);
	if (gap->frame != GT_UNKNOWN) {
		text.length = 0;
		describe_stack(&text, timeline, gap);
		gt_table_cell(page->table, GT_PLAIN, "");
		gt_table_cell(page->table, GT_PLAIN, "");
		gt_table_end_paragraph(page->table, text.data);
	}
}

static void put_gaps(const struct page *page)
{
	size_t count = rows_of(page, page->overview->idle.gaps.count, DEFAULT_GAPS);

	if (!count)
		return;
	fputc('\n', page->out);
	GT_TABLE_ROW(page->table, GT_BOLD, "gap", "at", "the longest gaps");
	for (size_t i = 0; i < count; i++)
		put_gap(page, &page->overview->idle.gaps.items[i]);
}

static void put_timed(const struct page *page, const struct gt_total *total)
{
	GT_TABLE_ROW(page->table, GT_PLAIN, time_label(total->ns).text,
		     gt_grouped((uint64_t)total->count).text,
		     time_label(total->ns / total->count).text, time_label(total->longest_ns).text,
		     total->name);
}

static void put_copy(const struct page *page, const struct gt_total *total)
{
	bool sized = !isnan(total->bytes);

	GT_TABLE_ROW(page->table, GT_PLAIN, time_label(total->ns).text,
		     gt_grouped((uint64_t)total->count).text,
		     sized ? gt_scaled(total->bytes, "bytes").text : "-",
		     sized && total->ns > 0
			     ? gt_scaled(total->bytes / total->ns * 1e9, "bytes/s").text
			     : "-",
		     total->name);
}

static void put_function(const struct page *page, const struct gt_total *total)
{
	GT_AUTO_TEXT struct gt_text name = {0};

	add_name(&name, total->asleep ? "asleep in " : "", total->name);
	if (*total->name != '[')
		gt_text_add(&name, " (%s)", total->module);
	GT_TABLE_ROW(page->table, GT_PLAIN, time_label(total->idle_ns).text,
		     time_label(total->ns).text, gt_grouped((uint64_t)total->count).text,
		     name.data);
}

static void put_totals(const struct page *page, const struct gt_totals *totals,
		       void (*put)(const struct page *, const struct gt_total *),
		       const char *const *headings)
{
	size_t count = rows_of(page, totals->count, DEFAULT_ROWS);

	if (!count)
		return;
	fputc('\n', page->out);
	gt_table_row(page->table, GT_BOLD, headings);
	for (size_t i = 0; i < count; i++)
		put(page, &totals->items[i]);
	if (count < totals->count)
		fprintf(page->out, "... and %s more\n", gt_grouped(totals->count - count).text);
}

#define HEADINGS(...) ((const char *const[]){__VA_ARGS__, NULL})

int gt_put_overview(FILE *out, const struct gt_style *style, struct gt_runfile *file)
{
	if (!gt_run_is_traced(file))
		return 0;

	struct gt_overview *overview = gt_overview_open(file);
	struct gt_table table = gt_table_make(out, style, "");
	const struct page page = {out, style, overview, &table};

	if (!overview)
		return -1;
	/* All of the page's tables line up. */
	for (int i = 0; i < MOST_CELLS; i++)
		gt_table_add_column(&table, '>', CELL);
	for (size_t i = 0; i < file->run.devices.count; i++)
		if (overview->idle.devices[i].first_ns != GT_UNKNOWN)
			put_device(&page, &file->run.devices.items[i], &overview->idle.devices[i]);
	if (overview->filtered && overview->idle.gaps.count)
		gt_put_paragraph(out, style, GT_BOLD,
				 "note: ", "launches that the filters left out count as idle time");
	put_gaps(&page);
	put_totals(&page, &overview->calls, put_timed,
		   HEADINGS("time", "calls", "mean", "max", "API call"));
	put_totals(&page, &overview->copies, put_copy,
		   HEADINGS("time", "copies", "size", "rate", "copy"));
	put_totals(&page, &overview->ranges, put_timed,
		   HEADINGS("time", "count", "mean", "max", "range, on the CPU"));
	put_totals(
		&page, &overview->functions, put_function,
		HEADINGS("in gaps", "in all", "samples", "CPU function, estimated from samples"));
	gt_table_free(&table);
	gt_overview_close(overview);
	return 0;
}
