/* The page's timeline. In a long run, neighbours that are too brief to see are joined. */
#include <inttypes.h>
#include <string.h>

#include "analysis/overview.h"
#include "base/map.h"
#include "formats/out/html/page.h"
#include "formats/out/overview.h"
#include "formats/out/viewer/layout.h"

#define MOST_LANES 24
#define MOST_SPANS 60000

static const char *const role_names[] = {
	[GT_ROW_QUEUE] = "device", [GT_ROW_RANGES] = "ranges", [GT_ROW_THREAD] = "calls"};

struct block {
	int64_t start, end, busy, count;
	int64_t longest, subject; /* of its longest span: a row, or -1 less a name's position */
};

struct lane {
	int64_t role;
	char *label;
	struct block open;
};

struct chart {
	struct gt_json *json;
	struct gt_timeline *timeline;
	const struct gt_html_place *places;
	GT_ARRAY(struct lane) lanes;
	struct gt_map *lane_positions;
	struct gt_interner names;
	int64_t first, last, count, left_out;
	int64_t grain; /* the longest that a block of several spans may be */
};

static bool is_drawn(const struct chart *chart, const struct gt_span *span)
{
	if (span->start_ns < 0 || span->duration_ns < 0 ||
	    span->duration_ns > INT64_MAX - span->start_ns)
		return false;
	if (span->kind == GT_SPAN_LAUNCH)
		return chart->places[span->kernel].row != GT_UNKNOWN ||
		       chart->places[span->kernel].is_folded;
	return span->kind == GT_SPAN_COPY || span->kind == GT_SPAN_RANGE || gt_span_is_call(span);
}

static char *label_of(const struct chart *chart, const struct gt_span *span, int64_t role)
{
	const struct gt_run *run = chart->timeline->run;
	struct gt_text label = {0};

	if (role != GT_ROW_QUEUE)
		gt_text_add(&label, "%s, thread %" PRId64, role_names[role], span->thread);
	else if (span->source >= 0)
		gt_text_add(&label, "device %" PRId64,
			    run->devices.items[run->sources.items[span->source].device].index);
	if (role == GT_ROW_QUEUE && span->queue != GT_UNKNOWN)
		gt_text_add(&label, "%squeue %" PRId64, label.length ? ", " : "", span->queue);
	if (run->processes.count > 1 && span->pid != GT_UNKNOWN)
		gt_text_add(&label, ", pid %" PRId64, span->pid);
	return gt_text_take(&label);
}

/* NULL when there are too many lanes. */
static struct lane *find_lane(struct chart *chart, const struct gt_span *span)
{
	const struct gt_timeline_row key = gt_layout_row(span, false);
	ptrdiff_t known = gt_map_position(chart->lane_positions, &key, sizeof(key));

	if (known >= 0 || chart->lanes.count == MOST_LANES)
		return known < 0 ? NULL : &chart->lanes.items[known];
	gt_map_claim(&chart->lane_positions, &key, sizeof(key), chart->lanes.count);

	struct lane *lane = GT_PUSH(chart->lanes);

	*lane = (struct lane){.role = key.role, .label = label_of(chart, span, key.role)};
	return lane;
}

static void measure(struct chart *chart, const struct gt_span *span)
{
	if (!find_lane(chart, span)) {
		chart->left_out++;
		return;
	}
	if (!chart->count++ || span->start_ns < chart->first)
		chart->first = span->start_ns;
	if (gt_span_end(span) > chart->last)
		chart->last = gt_span_end(span);
}

static void write_block(struct chart *chart, struct lane *lane)
{
	const struct block *block = &lane->open;

	if (!block->count)
		return;
	gt_json_open(chart->json, NULL, '[');
	gt_json_number(chart->json, NULL, lane - chart->lanes.items);
	gt_json_number(chart->json, NULL, block->start - chart->first);
	gt_json_number(chart->json, NULL, block->end - block->start);
	gt_json_number(chart->json, NULL, block->subject);
	if (block->count > 1) {
		gt_json_number(chart->json, NULL, block->count);
		gt_json_number(chart->json, NULL, block->busy);
	}
	gt_json_close(chart->json, ']');
	lane->open.count = 0;
}

static int64_t subject_of(struct chart *chart, const struct gt_span *span)
{
	if (span->kind == GT_SPAN_LAUNCH && chart->places[span->kernel].is_folded)
		return -1 - (int64_t)gt_intern(&chart->names, "a kernel of the folded rows");
	if (span->kind == GT_SPAN_LAUNCH)
		return chart->places[span->kernel].row;
	return -1 - (int64_t)gt_intern(&chart->names, gt_or(span->name, ""));
}

static void draw(struct chart *chart, const struct gt_span *span)
{
	struct lane *lane = find_lane(chart, span);

	if (!lane)
		return;

	struct block *block = &lane->open;
	int64_t end = gt_span_end(span) > block->end ? gt_span_end(span) : block->end;

	if (end - block->start >= chart->grain)
		write_block(chart, lane);
	if (!block->count)
		*block = (struct block){.start = span->start_ns, .longest = -1};
	block->end = block->count++ ? end : gt_span_end(span);
	block->busy += span->duration_ns;
	if (span->duration_ns > block->longest) {
		block->longest = span->duration_ns;
		block->subject = subject_of(chart, span);
	}
}

static int each_span(struct chart *chart, enum gt_span_order order,
		     void (*visit)(struct chart *chart, const struct gt_span *span))
{
	int result = gt_timeline_rewind(chart->timeline, order);
	struct gt_span span;

	while (result >= 0 && (result = gt_timeline_next(chart->timeline, &span)) > 0)
		if (is_drawn(chart, &span))
			visit(chart, &span);
	return result;
}

/* They are found among all the spans, also where the page joins some or leaves them out. */
static int write_gaps(struct chart *chart, struct gt_runfile *file)
{
	struct gt_json *json = chart->json;
	struct gt_overview *overview = gt_overview_open(file);

	if (!overview)
		return -1;
	gt_json_boolean(json, "filtered", overview->filtered);
	gt_json_open(json, "gaps", '[');
	GT_EACH(gap, overview->idle.gaps) {
		GT_AUTO_TEXT struct gt_text text = {0};

		gt_describe_gap(&text, gap);
		gt_json_open(json, NULL, '{');
		gt_json_integer(json, "device", file->run.devices.items[gap->device].index);
		gt_json_number(json, "start", gap->start_ns - chart->first);
		gt_json_number(json, "length", gap->duration_ns);
		gt_json_text(json, "text", text.data);
		gt_json_close(json, '}');
	}
	gt_json_close(json, ']');
	gt_overview_close(overview);
	return 0;
}

static int write_chart(struct chart *chart, struct gt_runfile *file)
{
	struct gt_json *json = chart->json;

	if (chart->count > MOST_SPANS)
		chart->grain =
			(chart->last - chart->first) / MOST_SPANS * (int64_t)chart->lanes.count + 1;
	gt_json_open(json, "timeline", '{');
	gt_json_number(json, "length", chart->last - chart->first);
	gt_json_number(json, "grain", chart->grain);
	gt_json_number(json, "left_out", chart->left_out);
	gt_json_open(json, "spans", '[');

	int result = each_span(chart, GT_BY_START, draw);

	GT_EACH(lane, chart->lanes)
		write_block(chart, lane);
	gt_json_close(json, ']');
	gt_json_open(json, "lanes", '[');
	GT_EACH(lane, chart->lanes) {
		gt_json_open(json, NULL, '{');
		gt_json_text(json, "kind", role_names[lane->role]);
		gt_json_text(json, "label", lane->label);
		gt_json_close(json, '}');
	}
	gt_json_close(json, ']');
	gt_json_strings(json, "names",
			&(struct gt_strings){chart->names.items, chart->names.count, 0});
	/* In a thinned run, a gap may be launches that were not kept. */
	if (result >= 0 && !file->binned_launches)
		result = write_gaps(chart, file);
	gt_json_close(json, '}');
	return result;
}

int gt_html_timeline(struct gt_json *json, struct gt_runfile *file,
		     const struct gt_html_place *places)
{
	struct chart chart = {.json = json, .timeline = gt_timeline_open(file), .places = places};
	int result = chart.timeline ? each_span(&chart, GT_ANY_ORDER, measure) : -1;

	if (result >= 0 && chart.count)
		result = write_chart(&chart, file);
	GT_EACH(lane, chart.lanes)
		free(lane->label);
	free(chart.lanes.items);
	gt_map_free(&chart.lane_positions, NULL);
	gt_interner_free(&chart.names);
	gt_timeline_close(chart.timeline);
	return result < 0 ? -1 : 0;
}
