/* The whole timeline, whatever the view, in Chrome's trace event format. */
#include "base/json_writer.h"
#include "formats/out/format.h"
#include "formats/out/viewer/paint.h"

struct writer {
	struct gt_json json;
	/* Times count from the first, since a double cannot hold the nanoseconds since 1970. */
	int64_t origin_ns;
	int64_t flow_count;
};

static void open_event(struct writer *writer, const char *phase,
		       const struct gt_viewer_track *track, const char *name, int64_t at_ns)
{
	struct gt_json *json = &writer->json;

	gt_json_open(json, NULL, '{');
	gt_json_text(json, "ph", phase);
	if (name)
		gt_json_text(json, "name", name);
	gt_json_number(json, "pid", track->pid);
	gt_json_number(json, "tid", track->tid);
	if (at_ns == GT_UNKNOWN)
		return;
	if (writer->origin_ns == GT_UNKNOWN)
		writer->origin_ns = at_ns;
	gt_json_number(json, "ts", (gt_number)(at_ns - writer->origin_ns) / 1000);
}

static void write_track(void *context, const struct gt_viewer_track *track)
{
	struct writer *writer = context;

	if (track->kind == GT_TRACK_COUNTER)
		return;
	open_event(writer, "M", track,
		   track->kind == GT_TRACK_GROUP ? "process_name" : "thread_name", GT_UNKNOWN);
	gt_json_open(&writer->json, "args", '{');
	gt_json_text(&writer->json, "name", track->name);
	gt_json_close(&writer->json, '}');
	gt_json_close(&writer->json, '}');
}

static void write_flow(struct writer *writer, const struct gt_viewer_track *track, int64_t at_ns,
		       bool arrives)
{
	open_event(writer, arrives ? "f" : "s", track, "launch", at_ns);
	gt_json_text(&writer->json, "cat", "launch");
	gt_json_integer(&writer->json, "id", writer->flow_count);
	if (arrives)
		gt_json_text(&writer->json, "bp", "e");
	gt_json_close(&writer->json, '}');
}

static void write_slice(void *context, const struct gt_viewer_track *track,
			const struct gt_slice *slice)
{
	struct writer *writer = context;
	struct gt_json *json = &writer->json;
	bool whole = !slice->instant && slice->duration_ns != GT_UNKNOWN;
	const char *open_phase = slice->instant ? "i" : "B";

	open_event(writer, whole ? "X" : open_phase, track, slice->name, slice->start_ns);
	if (whole)
		gt_json_number(json, "dur", (gt_number)slice->duration_ns / 1000);
	gt_json_text(json, "cat", slice->category);
	gt_json_open(json, "args", '{');
	for (size_t i = 0; i < slice->detail_count; i++) {
		const struct gt_slice_detail *detail = &slice->details[i];

		if (detail->text)
			gt_json_text(json, detail->key, detail->text);
		else
			gt_json_integer(json, detail->key, detail->number);
	}
	gt_json_close(json, '}');
	gt_json_close(json, '}');
	if (!slice->caller)
		return;
	writer->flow_count++;
	write_flow(writer, slice->caller, slice->called_ns, false);
	write_flow(writer, track, slice->start_ns, true);
}

static void write_end(void *context, const struct gt_viewer_track *track, int64_t at_ns)
{
	struct writer *writer = context;

	open_event(writer, "E", track, NULL, at_ns);
	gt_json_close(&writer->json, '}');
}

static void write_count(void *context, const struct gt_viewer_track *track, int64_t at_ns,
			double value)
{
	struct writer *writer = context;

	open_event(writer, "C", track, track->name, at_ns);
	gt_json_open(&writer->json, "args", '{');
	gt_json_number(&writer->json, gt_or(track->unit, "value"), value);
	gt_json_close(&writer->json, '}');
	gt_json_close(&writer->json, '}');
}

static int write_chrome(FILE *out, struct gt_summary *summary, const struct gt_style *style)
{
	struct writer writer = {.json = {.out = out, .spread = 2}, .origin_ns = GT_UNKNOWN};

	(void)style;
	gt_json_open(&writer.json, NULL, '{');
	gt_json_open(&writer.json, "traceEvents", '[');

	int result =
		gt_viewer_show(summary->file, &(struct gt_viewer){&writer, write_track, write_slice,
								  write_end, write_count});

	gt_json_close(&writer.json, ']');
	gt_json_text(&writer.json, "displayTimeUnit", "ns");
	gt_json_integer(&writer.json, "baseTimeNanoseconds", writer.origin_ns);
	gt_json_close(&writer.json, '}');
	return result;
}

const struct gt_format gt_format_chrome = {.name = "chrome", .write = write_chrome};
