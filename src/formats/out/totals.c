#include "formats/out/totals.h"

#include <inttypes.h>
#include <math.h>

#define WIDE_SHARE 0.25L
#define WIDE_POINTS 10

struct gt_label gt_bound_label(const struct gt_value *value)
{
	struct gt_label label;

	if (gt_same(value->unit, "percent"))
		snprintf(label.text, sizeof(label.text), "within %.1Lf points", value->margin);
	else
		snprintf(label.text, sizeof(label.text), "within %.32s",
			 value->error < 1 ? gt_scaled(100 * value->error, "percent").text
					  : gt_scaled(value->margin, value->unit).text);
	return label;
}

bool gt_bound_is_wide(const struct gt_value *value)
{
	return value->margin >
	       (gt_same(value->unit, "percent") ? WIDE_POINTS : WIDE_SHARE * fabsl(value->value));
}

static int64_t device_number(const struct gt_run *run, size_t source)
{
	return run->devices.items[run->sources.items[source].device].index;
}

void gt_totals_json(struct gt_json *json, const struct gt_summary *summary)
{
	struct gt_value value;

	if (summary->run->mode != GT_MODE_SAMPLE && summary->run->mode != GT_MODE_MIXED)
		return;
	gt_json_open(json, "totals", '[');
	for (size_t source = 0; source < summary->run->sources.count; source++) {
		for (size_t column = 0; column < summary->columns.count; column++) {
			if (!gt_summary_total(summary, source, column, &value))
				continue;
			gt_json_open(json, NULL, '{');
			gt_json_integer(json, "device", device_number(summary->run, source));
			gt_json_text(json, "metric", summary->columns.items[column].name);
			gt_json_number(json, "value", value.value);
			gt_json_text(json, "unit", value.unit);
			gt_json_text(json, "state", gt_state_names[value.state]);
			gt_json_text(json, "why", value.why);
			gt_json_number(json, "error", value.error);
			gt_json_number(json, "margin", value.margin);
			gt_json_close(json, '}');
		}
	}
	gt_json_close(json, ']');
}

void gt_totals_put(FILE *out, const struct gt_style *style, const struct gt_summary *summary)
{
	struct gt_value value;

	for (size_t source = 0; source < summary->run->sources.count; source++) {
		struct gt_text text = {0};

		for (size_t column = 0; column < summary->columns.count; column++)
			if (gt_summary_total(summary, source, column, &value))
				gt_text_add(&text, "%s%s %s (%s)", text.length ? ", " : "",
					    summary->columns.items[column].heading,
					    gt_scaled(value.value, value.unit).text,
					    gt_bound_label(&value).text);
		if (!text.length)
			continue;

		GT_AUTO_FREE char *lead = gt_format("All launches on device %" PRId64 ": ",
						    device_number(summary->run, source));

		gt_put_paragraph(out, style, GT_PLAIN, lead, text.data);
		free(text.data);
	}
}
