#include <math.h>

#include "base/json_writer.h"
#include "formats/out/diff/layout.h"
#include "formats/out/notices.h"
#include "metrics/qualifiers.h"

static gt_number finite_or_nan(gt_number number)
{
	return isfinite(number) ? number : NAN;
}

static void put_side(struct gt_json *json, const char *key, const struct gt_side *side)
{
	gt_json_open(json, key, '[');
	GT_EACH(file, side->files) {
		const struct gt_run *run = &(*file)->run;

		gt_json_open(json, NULL, '{');
		gt_json_integer(json, "id", run->id);
		gt_json_text(json, "source", run->source);
		gt_json_strings(json, "command", &run->command);
		gt_json_text(json, "mode", gt_mode_names[run->mode]);
		gt_json_pairs(json, "tags", &run->tags);
		gt_json_close(json, '}');
	}
	gt_json_close(json, ']');
}

static void put_subject(struct gt_json *json, const struct gt_subject *subject)
{
	gt_json_text(json, "name", subject->name);
	gt_json_text(json, "kind", gt_kind_names[subject->key.kind]);
	gt_json_integer(json, "device", subject->device->index);
	gt_json_size(json, "work_items", subject->key.work_items);
	gt_json_size(json, "group_size", subject->key.group_size);
	gt_json_integer(json, "runs", subject->runs);
	gt_json_integer(json, "launches", subject->launches);
	gt_json_integer(json, "stray_launches", subject->strays);
}

static void put_members(struct gt_json *json, const struct gt_change *change)
{
	GT_AUTO_STRINGS struct gt_strings qualifiers =
		gt_qualifiers_list(change->before->qualifiers | change->after->qualifiers);

	gt_json_number(json, "before", change->before->estimate.value);
	gt_json_number(json, "after", change->after->estimate.value);
	gt_json_number(json, "change_percent", finite_or_nan(change->percent));
	gt_json_number(json, "noise_percent", finite_or_nan(change->noise_percent));
	if (gt_change_is_in_points(change)) {
		gt_json_number(json, "change_points",
			       change->after->estimate.value - change->before->estimate.value);
		gt_json_number(json, "noise_points", change->margin);
	}
	gt_json_text(json, "verdict", gt_change_verdict_names[change->verdict]);
	gt_json_text(json, "unit",
		     change->after->unit ? change->after->unit : change->before->unit);
	gt_json_text(json, "before_state", gt_state_names[change->before->state]);
	gt_json_text(json, "after_state", gt_state_names[change->after->state]);
	if (qualifiers.count)
		gt_json_strings(json, "qualifiers", &qualifiers);
	if (change->why)
		gt_json_text(json, "why", change->why);
	if (change->gated)
		gt_json_boolean(json, "fails", change->fails);
}

static void put_change(struct gt_json *json, const char *name, const struct gt_change *change)
{
	gt_json_open(json, name, '{');
	put_members(json, change);
	if (change->total) {
		gt_json_open(json, "total", '{');
		put_members(json, change->total);
		gt_json_close(json, '}');
	}
	gt_json_close(json, '}');
}

static void put_totals(struct gt_json *json, const struct gt_diff *diff)
{
	gt_json_open(json, "totals", '[');
	GT_EACH(each, diff->totals) {
		const struct gt_diff_total *total = *each;

		gt_json_open(json, NULL, '{');
		gt_json_text(json, "name", total->kernel ? total->kernel->name : NULL);
		gt_json_integer(json, "device",
				total->kernel ? total->kernel->device->index : GT_UNKNOWN);
		gt_json_text(json, "metric", diff->metrics.items[total->metric]);
		put_members(json, &total->change);
		gt_json_close(json, '}');
	}
	gt_json_close(json, ']');
}

static void put_kernel(struct gt_json *json, const struct gt_diff *diff,
		       const struct gt_comparison *kernel)
{
	gt_json_open(json, NULL, '{');
	put_subject(json, kernel->after);
	gt_json_open(json, "was", '{');
	put_subject(json, kernel->before);
	gt_json_close(json, '}');
	gt_json_open(json, "metrics", '{');
	for (size_t i = 0; i < diff->metrics.count; i++)
		if (kernel->changes[i].listed)
			put_change(json, diff->metrics.items[i], &kernel->changes[i]);
	gt_json_close(json, '}');
	gt_json_close(json, '}');
}

static void put_lone(struct gt_json *json, const char *key, const struct gt_side *side)
{
	gt_json_open(json, key, '[');
	GT_EACH(subject, side->subjects) {
		if (subject->partner)
			continue;
		gt_json_open(json, NULL, '{');
		put_subject(json, subject);
		gt_json_number(json, "time_ns", subject->figures->estimate.value);
		gt_json_close(json, '}');
	}
	gt_json_close(json, ']');
}

void gt_diff_write_json(FILE *out, const struct gt_diff *diff)
{
	struct gt_json json = {.out = out, .spread = 4};

	gt_json_open(&json, NULL, '{');
	gt_json_integer(&json, "schema", 1);
	put_side(&json, "before", &diff->before);
	put_side(&json, "after", &diff->after);
	gt_json_open(&json, "kernels", '[');
	GT_EACH(kernel, diff->kernels)
		put_kernel(&json, diff, kernel);
	gt_json_close(&json, ']');
	put_totals(&json, diff);
	put_lone(&json, "came", &diff->after);
	put_lone(&json, "went", &diff->before);
	gt_json_strings(&json, "failures", &diff->failures);
	gt_json_strings(&json, "unjudged", &diff->unjudged);
	gt_json_text(&json, "remedy", diff->remedy);
	gt_json_notices(&json, &diff->remarks);
	gt_json_close(&json, '}');
}
