#include <math.h>

#include "base/json_writer.h"
#include "formats/out/advice.h"
#include "formats/out/callers.h"
#include "formats/out/format.h"
#include "formats/out/notices.h"
#include "formats/out/overview.h"
#include "formats/out/totals.h"
#include "metrics/qualifiers.h"
#include "run/undercount.h"

#define SCHEMA 1

static void write_run(struct gt_json *json, const struct gt_run *run)
{
	gt_json_open(json, "run", '{');
	gt_json_integer(json, "id", run->id);
	gt_json_text(json, "source", run->source);
	gt_json_strings(json, "command", &run->command);
	gt_json_text(json, "started", run->started);
	gt_json_integer(json, "wall_ns", run->wall_ns);
	if (run->ending_code == GT_UNKNOWN && run->ending == GT_ENDED_EXIT) {
		gt_json_text(json, "ended", NULL);
	} else {
		gt_json_open(json, "ended", '{');
		gt_json_text(json, "how", gt_ending_names[run->ending]);
		gt_json_integer(json, "code", run->ending_code);
		gt_json_close(json, '}');
	}
	gt_json_text(json, "mode", gt_mode_names[run->mode]);
	gt_json_integer(json, "overhead_ns", gt_run_overhead_ns(run));
	gt_json_integer(json, "passes", run->pass_count);
	gt_json_boolean(json, "undercount", gt_run_undercount(run));
	gt_json_pairs(json, "tags", &run->tags);
	gt_json_pairs(json, "settings", &run->settings);
	gt_json_close(json, '}');
}

static void write_devices(struct gt_json *json, const struct gt_run *run)
{
	gt_json_open(json, "devices", '[');
	GT_EACH(device, run->devices) {
		gt_json_open(json, NULL, '{');
		gt_json_integer(json, "index", device->index);
		gt_json_text(json, "vendor", device->vendor);
		gt_json_text(json, "name", device->name);
		gt_json_text(json, "arch", device->arch);
		gt_json_text(json, "key", device->key);
		gt_json_pairs(json, "properties", &device->properties);
		gt_json_close(json, '}');
	}
	gt_json_close(json, ']');
}

static void write_state(struct gt_json *json, enum gt_state state, const char *why)
{
	gt_json_text(json, "state", gt_state_names[state]);
	if (state != GT_MEASURED)
		gt_json_text(json, "why", why);
}

static void write_times(struct gt_json *json, const struct gt_times *times)
{
	gt_json_open(json, "time_ns", '{');
	gt_json_number(json, "sum", times->sum);
	gt_json_number(json, "mean", times->mean);
	gt_json_number(json, "median", times->median);
	gt_json_number(json, "min", times->min);
	gt_json_number(json, "max", times->max);
	write_state(json, times->state, times->why);
	gt_json_integer(json, "timed", times->timed);
	gt_json_boolean(json, "serialised", times->serialised);
	gt_json_close(json, '}');
}

static void write_value(struct gt_json *json, const char *name, const struct gt_value *value)
{
	gt_json_open(json, name, '{');
	gt_json_number(json, "value", value->value);
	gt_json_number(json, "min", value->min);
	gt_json_number(json, "max", value->max);
	gt_json_integer(json, "counted", value->counted);
	gt_json_number(json, "counted_sum", value->counted_sum);
	gt_json_number(json, "total", value->total);
	gt_json_text(json, "unit", value->unit);
	write_state(json, value->state, value->why);
	if (value->state == GT_SUSPECT)
		gt_json_number(json, "raw", value->raw);
	if (!isnan(value->error))
		gt_json_number(json, "error", value->error);
	if (!isnan(value->margin))
		gt_json_number(json, "margin", value->margin);
	if (value->qualifiers) {
		GT_AUTO_STRINGS struct gt_strings names = gt_qualifiers_list(value->qualifiers);

		gt_json_strings(json, "qualifiers", &names);
	}
	gt_json_close(json, '}');
}

static void write_figures(struct gt_json *json, const struct gt_summary *summary,
			  struct gt_advisor *advisor, const struct gt_row *row)
{
	write_times(json, &row->time);
	gt_json_open(json, "metrics", '{');
	for (size_t i = 0; i < summary->columns.count; i++)
		write_value(json, summary->columns.items[i].name, &row->values[i]);
	gt_json_close(json, '}');
	gt_json_advice(json, advisor, row);
}

static void write_variants(struct gt_json *json, const struct gt_summary *summary,
			   struct gt_advisor *advisor, const struct gt_row *row)
{
	gt_json_open(json, "variants", '[');
	for (size_t i = 0; i < row->variant_count; i++) {
		gt_json_open(json, NULL, '{');
		gt_json_integer(json, "launches", row->variants[i].launches);
		write_figures(json, summary, advisor, &row->variants[i]);
		gt_json_close(json, '}');
	}
	gt_json_close(json, ']');
}

static void write_row(struct gt_json *json, const struct gt_summary *summary,
		      struct gt_advisor *advisor, const struct gt_row *row)
{
	gt_json_open(json, NULL, '{');
	gt_json_text(json, "name", row->name);
	gt_json_text(json, "kind", gt_kind_names[row->kind]);
	gt_json_integer(json, "device", row->device->index);
	gt_json_size(json, "work_items", row->work_items);
	gt_json_size(json, "group_size", row->group_size);
	gt_json_integer(json, "pid", row->pid);
	gt_json_integer(json, "rank", row->rank);
	gt_json_text(json, "range", row->range);
	gt_json_integer(json, "occurrences", row->occurrences);
	gt_json_caller(json, summary, row);
	gt_json_integer(json, "launch", row->launch);
	gt_json_integer(json, "launches", row->launches);
	gt_json_integer(json, "launches_in_graphs", row->launches_in_graphs);
	if (summary->by == GT_BY_LAUNCH) {
		gt_json_integer(json, "queue", row->queue);
		gt_json_integer(json, "start_ns", row->start_ns);
	}
	gt_json_text(json, "symbol", row->symbol);
	gt_json_text(json, "code", row->code);
	gt_json_text(json, "backend", summary->run->sources.items[row->source].backend);
	gt_json_integer(json, "registers", row->registers);
	gt_json_integer(json, "shared_bytes", row->shared_bytes);
	gt_json_integer(json, "scratch_bytes", row->scratch_bytes);
	write_figures(json, summary, advisor, row);
	if (row->variant_count)
		write_variants(json, summary, advisor, row);
	gt_json_close(json, '}');
}

static int write_json(FILE *out, struct gt_summary *summary, const struct gt_style *style)
{
	struct gt_json json = {.out = out, .spread = 2};
	struct gt_advisor *advisor = gt_advisor_open(summary);
	struct gt_row row;
	int result = gt_summary_find_variant_medians(summary);

	(void)style;
	gt_json_open(&json, NULL, '{');
	gt_json_integer(&json, "schema", SCHEMA);
	write_run(&json, summary->run);
	write_devices(&json, summary->run);
	gt_json_open(&json, "kernels", '[');
	while (result >= 0 && !ferror(out) && (result = gt_summary_next(summary, &row)) > 0)
		write_row(&json, summary, advisor, &row);
	gt_advisor_close(advisor);
	gt_json_close(&json, ']');
	if (result >= 0)
		result = gt_json_overview(&json, summary->file);
	gt_totals_json(&json, summary);
	gt_json_notices(&json, summary->run);
	gt_json_close(&json, '}');
	return result < 0 ? -1 : 0;
}

const struct gt_format gt_format_json = {.name = "json", .extension = ".json", .write = write_json};
