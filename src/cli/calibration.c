#include "cli/calibration.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/json_writer.h"
#include "base/table.h"
#include "base/terminal.h"
#include "formats/out/notices.h"

static const struct {
	const char *name, *label, *unit;
} peaks[] = {
	{"peak_bytes_per_second", "memory", "bytes/s"},
	{"peak_l2_bytes_per_second", "L2", "bytes/s"},
	{"peak_flops_fp32", "FP32", NULL},
	{"peak_flops_fp64", "FP64", NULL},
};

static gt_number peak_of(const struct gt_calibrator *calibrator, size_t position)
{
	const struct gt_calibrated *peak =
		gt_calibration_get(&calibrator->findings, peaks[position].name);

	return peak ? strtold(peak->text, NULL) : NAN;
}

static struct gt_label shown(gt_number value, const char *unit)
{
	if (isnan(value))
		return (struct gt_label){"-"};
	if (gt_same(unit, "count") && value >= 0 && value < 1e7L)
		return gt_grouped((uint64_t)roundl(value));
	if (gt_same(unit, "KiB")) {
		struct gt_label label = shown(value, "count");
		size_t length = strlen(label.text);

		snprintf(label.text + length, sizeof(label.text) - length, " %s", unit);
		return label;
	}
	return gt_scaled(value, gt_or(unit, "count"));
}

static void put_check(struct gt_table *table, const struct gt_check *check)
{
	static const enum gt_tint tints[GT_VERDICT_COUNT] = {GT_GREEN, GT_RED, GT_YELLOW, GT_DIM};
	GT_AUTO_FREE char *range =
		isnan(check->least + check->most)
			? gt_strdup("-")
			: gt_format("%s to %s", shown(check->least, check->unit).text,
				    shown(check->most, check->unit).text);

	gt_table_cell(table, tints[check->verdict], gt_verdict_names[check->verdict]);
	GT_TABLE_ROW(table, GT_PLAIN, check->metric, check->kernel ? check->kernel->data->key : "-",
		     shown(check->expected, check->unit).text, shown(check->got, check->unit).text,
		     range, "");
}

/* Each reason once, after the metrics that it holds for. */
static void put_reasons(FILE *out, const struct gt_style *style,
			const struct gt_calibrator *calibrator, enum gt_verdict verdict)
{
	GT_AUTO_STRINGS struct gt_strings reasons = {0};
	GT_AUTO_FREE char *lead = gt_format("%s: ", gt_verdict_names[verdict]);

	GT_EACH(check, calibrator->checks)
		if (check->verdict == verdict)
			gt_strings_intern(&reasons, check->why);
	GT_EACH(reason, reasons) {
		GT_AUTO_STRINGS struct gt_strings metrics = {0};

		GT_EACH(check, calibrator->checks)
			if (check->verdict == verdict && gt_same(check->why, *reason))
				gt_strings_intern(&metrics, check->metric);

		GT_AUTO_FREE char *names = gt_strings_join(&metrics, ", "),
				  *text = gt_format("%s: %s", names, *reason);

		gt_put_paragraph(out, style, verdict == GT_FAIL ? GT_RED : GT_BOLD, lead, text);
	}
}

static void put_peaks(FILE *out, const struct gt_style *style,
		      const struct gt_calibrator *calibrator)
{
	GT_AUTO_TEXT struct gt_text text = {0};

	for (size_t i = 0; i < GT_COUNT(peaks); i++) {
		gt_number value = peak_of(calibrator, i);

		if (isnan(value))
			continue;
		gt_text_add(&text, "%s%s ", text.length ? ", " : "", peaks[i].label);
		if (peaks[i].unit)
			gt_text_add(&text, "%s", gt_scaled(value, peaks[i].unit).text);
		else
			gt_text_add(&text, "%.3Lg %cflop/s", value / (value < 1e12L ? 1e9L : 1e12L),
				    value < 1e12L ? 'G' : 'T');
	}
	if (text.length)
		gt_put_paragraph(out, style, GT_BOLD, "peaks: ", text.data);
}

static void put_table(FILE *out, const struct gt_calibrator *calibrator)
{
	const struct gt_style style = gt_style_for(out);
	const struct gt_device *device = &calibrator->device;
	GT_AUTO_FREE char *lead = gt_format("device %" PRId64 ": ", device->index);
	GT_AUTO_FREE char *title =
		gt_format("%s, --mode %s", device->name ? device->name : device->key,
			  gt_mode_names[calibrator->trial.file->run.mode]);
	GT_AUTO_FREE char *outcome = gt_calibrator_outcome(calibrator);
	GT_AUTO_FREE char *entry =
		calibrator->entry < 0 ? gt_strdup("result: ")
				      : gt_format("calibration %" PRId64 ": ", calibrator->entry);

	gt_put_paragraph(out, &style, GT_BOLD, lead, title);
	gt_put_paragraph(out, &style, GT_BOLD, "fingerprint: ", calibrator->fingerprint);
	fputc('\n', out);
	for (struct gt_table table = gt_table_make(out, &style, "<<<>><"); gt_table_pass(&table);) {
		GT_TABLE_ROW(&table, GT_PLAIN, "verdict", "metric", "kernel", "expected", "got",
			     "accepted");
		GT_EACH(check, calibrator->checks)
			if (check->verdict != GT_CANNOT)
				put_check(&table, check);
	}
	fputc('\n', out);
	for (enum gt_verdict verdict = GT_FAIL; verdict < GT_VERDICT_COUNT; verdict++)
		put_reasons(out, &style, calibrator, verdict);
	gt_put_notices(out, &style, &calibrator->trial.file->run);
	put_peaks(out, &style, calibrator);
	gt_put_paragraph(out, &style, gt_calibrator_is_negative(calibrator) ? GT_RED : GT_GREEN,
			 entry, outcome);
}

void gt_put_calibration_table(FILE *out, const struct gt_calibrator *calibrators, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		fputs(i ? "\n" : "", out);
		put_table(out, &calibrators[i]);
	}
}

static void put_json_check(struct gt_json *json, const struct gt_calibrator *calibrator,
			   const struct gt_check *check)
{
	gt_json_open(json, NULL, '{');
	gt_json_text(json, "kernel", check->kernel ? check->kernel->data->key : NULL);
	gt_json_text(json, "metric", check->metric);
	gt_json_number(json, "expected", check->expected);
	gt_json_number(json, "got", check->got);
	gt_json_text(json, "verdict", gt_verdict_names[check->verdict]);
	gt_json_text(json, "why", check->why);
	gt_json_number(json, "least", check->least);
	gt_json_number(json, "most", check->most);
	gt_json_text(json, "unit", check->unit);
	gt_json_integer(json, "device", calibrator->device.index);
	gt_json_close(json, '}');
}

static void put_json_device(struct gt_json *json, const struct gt_calibrator *calibrator)
{
	const struct gt_run *run = &calibrator->trial.file->run;

	gt_json_open(json, NULL, '{');
	gt_json_integer(json, "index", calibrator->device.index);
	gt_json_text(json, "name", calibrator->device.name);
	gt_json_text(json, "backend", calibrator->source.backend);
	gt_json_text(json, "mode", gt_mode_names[run->mode]);
	gt_json_text(json, "fingerprint", calibrator->fingerprint);
	gt_json_integer(json, "id", calibrator->entry);
	gt_json_text(json, "failure", calibrator->failure);
	gt_json_open(json, "peaks", '{');
	for (size_t i = 0; i < GT_COUNT(peaks); i++)
		gt_json_number(json, peaks[i].name, peak_of(calibrator, i));
	gt_json_close(json, '}');
	gt_json_notices(json, run);
	gt_json_close(json, '}');
}

void gt_put_calibration_json(FILE *out, const struct gt_calibrator *calibrators, size_t count)
{
	struct gt_json json = {.out = out, .spread = 2};

	gt_json_open(&json, NULL, '{');
	gt_json_open(&json, "checks", '[');
	for (size_t i = 0; i < count; i++)
		GT_EACH(check, calibrators[i].checks)
			put_json_check(&json, &calibrators[i], check);
	gt_json_close(&json, ']');
	gt_json_open(&json, "devices", '[');
	for (size_t i = 0; i < count; i++)
		put_json_device(&json, &calibrators[i]);
	gt_json_close(&json, ']');
	gt_json_close(&json, '}');
}
