#include "analysis/overview.h"
#include "formats/out/overview.h"

static void write_causes(struct gt_json *json, const int64_t causes[GT_IDLE_CAUSE_COUNT])
{
	gt_json_open(json, "causes_ns", '{');
	for (size_t i = 0; i < GT_IDLE_CAUSE_COUNT; i++)
		gt_json_integer(json, gt_idle_cause_names[i], causes[i]);
	gt_json_close(json, '}');
}

static void write_devices(struct gt_json *json, const struct gt_overview *overview)
{
	const struct gt_device_use *use = overview->idle.devices;

	gt_json_open(json, "devices", '[');
	GT_EACH(device, overview->timeline->run->devices) {
		if (use->first_ns != GT_UNKNOWN) {
			gt_json_open(json, NULL, '{');
			gt_json_integer(json, "device", device->index);
			gt_json_integer(json, "start_ns", use->first_ns - overview->origin_ns);
			gt_json_integer(json, "busy_ns", use->busy_ns);
			gt_json_integer(json, "idle_ns", use->idle_ns);
			gt_json_integer(json, "gaps", use->gap_count);
			write_causes(json, use->causes);
			gt_json_close(json, '}');
		}
		use++;
	}
	gt_json_close(json, ']');
}

static void write_gap(struct gt_json *json, const struct gt_overview *overview,
		      const struct gt_gap *gap)
{
	const struct gt_timeline *timeline = overview->timeline;
	int64_t path[GT_DEEPEST_STACK];

	gt_json_open(json, NULL, '{');
	gt_json_integer(json, "device", timeline->run->devices.items[gap->device].index);
	gt_json_integer(json, "start_ns", gap->start_ns - overview->origin_ns);
	gt_json_integer(json, "duration_ns", gap->duration_ns);
	gt_json_text(json, "cause", gt_idle_cause_names[gt_main_cause(gap->causes)]);
	write_causes(json, gap->causes);
	gt_json_text(json, "next", gap->next.name);
	gt_json_text(json, "next_call", gap->next.call.name);
	gt_json_integer(json, "pid", gap->next.pid);
	gt_json_integer(json, "thread", gap->next.call.name ? gap->next.call.thread : GT_UNKNOWN);
	gt_json_text(json, "range", gap->range);
	gt_json_text(json, "call", gap->call);
	gt_json_integer(json, "call_ns", gap->call_ns);
	gt_json_integer(json, "samples", gap->samples);
	gt_json_integer(json, "asleep_samples", gap->asleep_samples);
	gt_json_integer(json, "stack_samples", gap->frame_samples);
	gt_json_open(json, "stack", '[');
	for (size_t i = gt_timeline_unfold(timeline, gap->frame, path); i-- > 0;)
		gt_json_text(json, NULL, timeline->frames.items[path[i]].function);
	gt_json_close(json, ']');
	gt_json_close(json, '}');
}

/* Each item's count has the list's own key: "calls": [{"calls": 3}]. */
static void write_totals(struct gt_json *json, const char *key, const struct gt_totals *totals,
			 bool with_bytes)
{
	gt_json_open(json, key, '[');
	GT_EACH(total, *totals) {
		gt_json_open(json, NULL, '{');
		gt_json_text(json, "name", total->name);
		gt_json_integer(json, total->module ? "samples" : key, total->count);
		gt_json_number(json, "time_ns", total->ns);
		if (total->module) {
			gt_json_number(json, "idle_ns", total->idle_ns);
			gt_json_text(json, "module", total->module);
			gt_json_boolean(json, "asleep", total->asleep);
		} else {
			gt_json_number(json, "max_ns", total->longest_ns);
		}
		if (with_bytes)
			gt_json_number(json, "bytes", total->bytes);
		gt_json_close(json, '}');
	}
	gt_json_close(json, ']');
}

int gt_json_overview(struct gt_json *json, struct gt_runfile *file)
{
	if (!gt_run_is_traced(file))
		return 0;

	struct gt_overview *overview = gt_overview_open(file);

	if (!overview)
		return -1;
	gt_json_open(json, "trace", '{');
	json->spread++;
	gt_json_integer(json, "origin_ns", overview->origin_ns);
	gt_json_integer(json, "launches", overview->launches);
	gt_json_integer(json, "linked_launches", overview->linked_launches);
	gt_json_boolean(json, "filtered", overview->filtered);
	write_devices(json, overview);
	gt_json_open(json, "gaps", '[');
	GT_EACH(gap, overview->idle.gaps)
		write_gap(json, overview, gap);
	gt_json_close(json, ']');
	write_totals(json, "calls", &overview->calls, false);
	write_totals(json, "copies", &overview->copies, true);
	write_totals(json, "ranges", &overview->ranges, false);
	write_totals(json, "functions", &overview->functions, false);
	json->spread--;
	gt_json_close(json, '}');
	gt_overview_close(overview);
	return 0;
}
