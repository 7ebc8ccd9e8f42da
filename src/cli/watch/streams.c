#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "backends/levels.h"
#include "base/csv_writer.h"
#include "base/json_writer.h"
#include "cli/watch/views.h"

static const char *state_of(const struct gt_monitor *monitor, const struct gt_track *track)
{
	return gt_state_names[monitor->rotated[track->metric.source] ? GT_ESTIMATED : GT_MEASURED];
}

static gt_number value_of(const struct gt_monitor *monitor, const struct gt_track *track)
{
	gt_number value = monitor->values[track - monitor->tracks.all.items];

	return isfinite(value) ? roundl(value * 1000) / 1000 : NAN;
}

void gt_view_csv(FILE *out, const struct gt_monitor *monitor)
{
	struct gt_csv csv = {.out = out};

	if (monitor->ticks == 1)
		fputs("time,start_ns,end_ns,device,metric,value,unit,state\n", out);
	GT_EACH(track, monitor->tracks.all) {
		if (isnan(value_of(monitor, track)))
			continue;
		gt_csv_text(&csv, gt_timestamp(monitor->end_ns / GT_NS_PER_S).text);
		gt_csv_integer(&csv, monitor->start_ns);
		gt_csv_integer(&csv, monitor->end_ns);
		gt_csv_integer(&csv, monitor->recorder.run.devices.items[track->device].index);
		gt_csv_text(&csv, track->metric.name);
		gt_csv_number(&csv, value_of(monitor, track));
		gt_csv_text(&csv, track->unit);
		gt_csv_text(&csv, state_of(monitor, track));
		gt_csv_end_line(&csv);
	}
}

void gt_view_json_lines(FILE *out, const struct gt_monitor *monitor)
{
	GT_EACH(device, monitor->recorder.run.devices) {
		struct gt_json json = {.out = out};

		gt_json_open(&json, NULL, '{');
		gt_json_text(&json, "time", gt_timestamp(monitor->end_ns / GT_NS_PER_S).text);
		gt_json_integer(&json, "start_ns", monitor->start_ns);
		gt_json_integer(&json, "end_ns", monitor->end_ns);
		gt_json_integer(&json, "device", device->index);
		gt_json_text(&json, "name", device->name);
		gt_json_open(&json, "metrics", '{');
		GT_EACH(track, monitor->tracks.all) {
			if (&monitor->recorder.run.devices.items[track->device] != device ||
			    isnan(value_of(monitor, track)))
				continue;
			gt_json_open(&json, track->metric.name, '{');
			gt_json_number(&json, "value", value_of(monitor, track));
			gt_json_text(&json, "unit", track->unit);
			gt_json_text(&json, "state", state_of(monitor, track));
			gt_json_close(&json, '}');
		}
		gt_json_close(&json, '}');
		gt_json_close(&json, '}');
	}
}

/* The metric and then its unit, as Prometheus likes them. The caller frees it. */
static char *series_name(const struct gt_track *track)
{
	struct gt_text name = {0};
	const char *slash = strchr(track->unit, '/');
	GT_AUTO_FREE char *unit = gt_strndup(track->unit, strcspn(track->unit, "/"));

	gt_text_add(&name, "gputally_%s", track->metric.name);
	if (!gt_same(unit, "count") && !gt_ends_with(name.data, unit))
		gt_text_add(&name, "_%s", unit);
	if (slash)
		gt_text_add(&name, "_per_%s", gt_same(slash, "/s") ? "second" : slash + 1);
	for (char *c = name.data; *c; c++)
		*c = isascii(*c) && isalnum((unsigned char)*c) ? *c : '_';
	return gt_text_take(&name);
}

static void put_label(FILE *out, const char *key, const char *text)
{
	GT_AUTO_FREE char *printable = gt_printable(gt_or(text, ""));

	fprintf(out, ",%s=\"", key);
	for (const char *c = printable; *c; c++)
		fprintf(out, *c == '"' || *c == '\\' ? "\\%c" : "%c", *c);
	fputc('"', out);
}

/* A metric of its own, since the textfile collector refuses timestamps on values. */
void gt_view_prometheus_time(FILE *out, const struct gt_monitor *monitor)
{
	fprintf(out,
		"# HELP gputally_last_tick_timestamp_seconds When the values were last written.\n"
		"# TYPE gputally_last_tick_timestamp_seconds gauge\n"
		"gputally_last_tick_timestamp_seconds %.3f\n",
		(double)monitor->end_ns / GT_NS_PER_S);
}

static void put_heading(FILE *out, const struct gt_monitor *monitor, const struct gt_track *track,
			const char *series)
{
	const char *name = track->metric.name, *description = gt_level_description(name);
	const struct gt_metric *metric =
		gt_catalog_find(monitor->tracks.catalogs.items[track->metric.source], name);

	if (!description && metric)
		description = metric->description;

	GT_AUTO_FREE char *help = gt_printable(gt_or(description, name));

	fprintf(out, "# HELP %s ", series);
	for (const char *c = help; *c; c++)
		fprintf(out, *c == '\\' ? "\\%c" : "%c", *c);
	fprintf(out, "%s\n# TYPE %s gauge\n",
		track->metric.formula.ratio ? "" : " For each second.", series);
}

static void put_device_labels(FILE *out, const struct gt_monitor *monitor,
			      const struct gt_track *track)
{
	const struct gt_device *device = &monitor->recorder.run.devices.items[track->device];

	fprintf(out, "{device=\"%" PRId64 "\"", device->index);
	put_label(out, "name", device->name);
}

/* A series of its own, since a label on the values would split their series when it changed. */
static void put_states(FILE *out, const struct gt_monitor *monitor)
{
	fputs("# HELP gputally_estimated 1 when the metric's counters took turns with others, and "
	      "were scaled up.\n"
	      "# TYPE gputally_estimated gauge\n",
	      out);
	GT_EACH(track, monitor->tracks.all) {
		if (isnan(value_of(monitor, track)))
			continue;

		GT_AUTO_FREE char *series = series_name(track);

		fputs("gputally_estimated", out);
		put_device_labels(out, monitor, track);
		put_label(out, "metric", series);
		fprintf(out, "} %d\n", monitor->rotated[track->metric.source]);
	}
}

/* The lines of one metric must stand together. */
void gt_view_prometheus(FILE *out, const struct gt_monitor *monitor)
{
	GT_EACH(metric, monitor->recorder.run.metrics) {
		bool has_heading = false;

		GT_EACH(track, monitor->tracks.all) {
			if (!gt_same(track->metric.name, *metric) ||
			    isnan(value_of(monitor, track)))
				continue;

			GT_AUTO_FREE char *series = series_name(track);

			if (!has_heading)
				put_heading(out, monitor, track, series);
			has_heading = true;
			fputs(series, out);
			put_device_labels(out, monitor, track);
			fprintf(out, "} %s\n", gt_exact(value_of(monitor, track)).text);
		}
	}
	put_states(out, monitor);
	gt_view_prometheus_time(out, monitor);
	fputc('\n', out);
}
