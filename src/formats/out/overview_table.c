#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "analysis/overview.h"
#include "base/names.h"
#include "base/terminal.h"
#include "formats/out/overview.h"

#define DEFAULT_ROWS 8
#define DEFAULT_GAPS 5
#define FRAMES_SHOWN 4
#define CELL 9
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
	size_t most = page->style->top == GT_DEFAULT_TOP ? by_default : (size_t)page->style->top;

	return count < most ? count : most;
}

/* The last cell is a name, and takes the rest of the line. The list ends with NULL. */
static void put_line(const struct page *page, enum gt_tint tint, const char *const *cells)
{
	size_t left = page->style->width;

	for (; cells[1]; cells++, left -= CELL + 2) {
		gt_put(page->out, page->style, tint, *cells, CELL);
		fputs("  ", page->out);
	}

	char *name = gt_fit(*cells, left);

	gt_put(page->out, page->style, tint, name, 0);
	fputc('\n', page->out);
	free(name);
}

#define PUT_LINE(page, tint, ...) put_line(page, tint, (const char *const[]){__VA_ARGS__, NULL})

static void put_device(const struct page *page, const struct gt_device *device,
		       const struct gt_device_use *use)
{
	int64_t whole = use->last_ns - use->first_ns, causes[GT_IDLE_CAUSE_COUNT];
	char *lead = gt_format("device %" PRId64 " ", device->index);
	char *text = gt_format(
		"was busy for %s (%s) and idle for %s in %s gap%s, from first work to last",
		time_label(use->busy_ns).text, share(use->busy_ns, whole).text,
		time_label(use->idle_ns).text, gt_grouped((uint64_t)use->gap_count).text,
		use->gap_count == 1 ? "" : "s");

	fputc('\n', page->out);
	gt_put_paragraph(page->out, page->style, GT_BOLD, lead, text);
	free(text);
	free(lead);
	memcpy(causes, use->causes, sizeof(causes));
	if (use->idle_ns)
		PUT_LINE(page, GT_BOLD, "idle", "share", "while");
	for (enum gt_idle_cause cause; causes[cause = gt_main_cause(causes)]; causes[cause] = 0)
		PUT_LINE(page, GT_PLAIN, time_label(causes[cause]).text,
			 share(causes[cause], use->idle_ns).text, cause_texts[cause]);
}

static void add_name(struct gt_text *text, const char *before, const char *name)
{
	char *brief = gt_name_shorten(name, NAME_COLUMNS);

	gt_text_add(text, "%s%s", before, brief);
	free(brief);
}

static void describe_cause(struct gt_text *text, const struct gt_gap *gap)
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
	char *lead = gt_format("%*s  %*s  ", CELL, time_label(gap->duration_ns).text, CELL,
			       time_label(gap->start_ns - page->overview->origin_ns).text);
	struct gt_text text = {0};

	if (timeline->run->devices.count > 1)
		gt_text_add(&text, "device %" PRId64 ": ",
			    timeline->run->devices.items[gap->device].index);
	describe_cause(&text, gap);
	gt_put_paragraph(page->out, page->style, GT_PLAIN, lead, text.data);
	if (gap->frame != GT_UNKNOWN) {
		text.length = 0;
		describe_stack(&text, timeline, gap);
		memset(lead, ' ', strlen(lead));
		gt_put_paragraph(page->out, page->style, GT_PLAIN, lead, text.data);
	}
	free(text.data);
	free(lead);
}

static void put_gaps(const struct page *page)
{
	size_t count = rows_of(page, page->overview->gaps.count, DEFAULT_GAPS);

	if (!count)
		return;
	fputc('\n', page->out);
	PUT_LINE(page, GT_BOLD, "gap", "at", "the longest gaps");
	for (size_t i = 0; i < count; i++)
		put_gap(page, &page->overview->gaps.items[i]);
}

static void put_timed(const struct page *page, const struct gt_total *total)
{
	PUT_LINE(page, GT_PLAIN, time_label(total->ns).text,
		 gt_grouped((uint64_t)total->count).text, time_label(total->ns / total->count).text,
		 time_label(total->longest_ns).text, total->name);
}

static void put_copy(const struct page *page, const struct gt_total *total)
{
	bool sized = !isnan(total->bytes);

	PUT_LINE(page, GT_PLAIN, time_label(total->ns).text,
		 gt_grouped((uint64_t)total->count).text,
		 sized ? gt_scaled(total->bytes, "bytes").text : "-",
		 sized && total->ns > 0 ? gt_scaled(total->bytes / total->ns * 1e9, "bytes/s").text
					: "-",
		 total->name);
}

static void put_function(const struct page *page, const struct gt_total *total)
{
	struct gt_text name = {0};

	add_name(&name, total->asleep ? "asleep in " : "", total->name);
	if (*total->name != '[')
		gt_text_add(&name, " (%s)", total->module);
	PUT_LINE(page, GT_PLAIN, time_label(total->idle_ns).text, time_label(total->ns).text,
		 gt_grouped((uint64_t)total->count).text, name.data);
	free(name.data);
}

static void put_totals(const struct page *page, const struct gt_totals *totals,
		       void (*put)(const struct page *, const struct gt_total *),
		       const char *const *headings)
{
	size_t count = rows_of(page, totals->count, DEFAULT_ROWS);

	if (!count)
		return;
	fputc('\n', page->out);
	put_line(page, GT_BOLD, headings);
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
	const struct page page = {out, style, overview};

	if (!overview)
		return -1;
	for (size_t i = 0; i < file->run.devices.count; i++)
		if (overview->devices[i].first_ns != GT_UNKNOWN)
			put_device(&page, &file->run.devices.items[i], &overview->devices[i]);
	if (overview->filtered && overview->gaps.count)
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
	gt_overview_close(overview);
	return 0;
}
