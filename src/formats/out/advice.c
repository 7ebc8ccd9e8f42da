#include "formats/out/advice.h"

#include <math.h>

#include "base/brief_names.h"
#include "base/map.h"
#include "formats/out/row_labels.h"

#define DEFAULT_ROWS 3

/* Beyond this many metrics, the group that has them all is named. */
#define MOST_NAMED 3
#define GROUP "bottlenecks"

struct section {
	FILE *out;
	const struct gt_style *style;
	const struct gt_summary *summary;
	struct gt_advisor *advisor;
	struct gt_brief_names names;
	struct gt_map *twins;
	struct gt_strings wanted;
	int64_t undecided, without_limit;
};

/* What to give -e. The caller frees it. */
static char *option_for(const struct gt_strings *wanted)
{
	return wanted->count > MOST_NAMED ? gt_strdup(GROUP) : gt_strings_join(wanted, ",");
}

static void put_kernel(struct section *section, const struct gt_row *row)
{
	const char *name = gt_brief_name(&section->names, gt_or(row->name, ""));
	GT_AUTO_FREE char *shape = gt_shape_label(row), *code = gt_code_label(section->twins, row);
	GT_AUTO_TEXT struct gt_text detail = {0};

	if (row->work_items[0])
		gt_text_add(&detail, "  %s", shape);
	if (*code)
		gt_text_add(&detail, "  code %s", row->code);
	if (row->variant_count)
		gt_text_add(&detail, "  variant 1");
	row = row->variant_count ? row->variants : row;
	if (section->summary->total_ns > 0 && !isnan(row->time.sum))
		gt_text_add(&detail, "  %s of the time",
			    gt_scaled(100 * row->time.sum / section->summary->total_ns, "percent")
				    .text);
	fputc('\n', section->out);
	gt_put(section->out, section->style, GT_BOLD, name);
	gt_put(section->out, section->style, GT_DIM, detail.length ? detail.data : "");
	fputc('\n', section->out);
}

static void put_verdict(const struct section *section, const struct gt_advice_item *verdict)
{
	GT_AUTO_TEXT struct gt_text text = {0};

	gt_text_add(&text, "%s", verdict->title);
	if (verdict->state != GT_MEASURED)
		gt_text_add(&text, " (%s)", gt_state_names[verdict->state]);
	gt_text_add(&text, ". %s", verdict->because);
	if (!isnan(verdict->gain))
		gt_text_add(&text, " At most %.0Lf%% of its time can be gained%s%s.",
			    ceill(verdict->gain), verdict->short_of ? " without " : "",
			    verdict->short_of ? verdict->short_of : "");
	gt_put_paragraph(section->out, section->style, GT_YELLOW,
			 verdict->is_limit ? "  limit: " : "  cause: ", text.data);
	gt_put_paragraph(section->out, section->style, GT_GREEN, "    try: ", verdict->remedy);
}

static gt_number shown_value(const struct gt_summary *summary, const struct gt_row *row,
			     const char *name)
{
	for (size_t i = 0; i < summary->columns.count; i++)
		if (gt_same(summary->columns.items[i].name, name))
			return row->values[i].value;
	return NAN;
}

/* Where the row last advised on stands under the roofs, or NULL. The caller frees it. */
static char *roofline_of(const struct section *section)
{
	struct gt_advisor *advisor = section->advisor;
	gt_number intensity = shown_value(section->summary, advisor->row, "arithmetic_intensity");
	gt_number rate = intensity * gt_advisor_quantity(advisor, "dram_bandwidth");
	gt_number slope = intensity * gt_advisor_quantity(advisor, "peak_bandwidth");
	gt_number fp32 = gt_advisor_quantity(advisor, "peak_fp32"), roof = fminl(slope, fp32);
	struct gt_text text = {0};

	if (!(rate > 0))
		return NULL;
	gt_text_add(&text, "%s operations a second, at %s for each byte of DRAM traffic.",
		    gt_scaled(rate, "count").text, gt_scaled(intensity, "count").text);
	if (isnan(slope) || isnan(fp32))
		gt_text_add(&text, " `gputally calibrate` measures the roofs.");
	else if (rate > fp32)
		gt_text_add(&text, " That is above the FP32 roof, so it uses matrix cores or a "
				   "lower precision.");
	else
		gt_text_add(&text, " The %s roof is the lower there, and it reaches %s of it.",
			    slope < fp32 ? "DRAM" : "FP32",
			    gt_scaled(100 * rate / roof, "percent").text);
	return text.data;
}

static void put_row(struct section *section, const struct gt_row *row,
		    const struct gt_advice *advice)
{
	GT_AUTO_FREE char *roofline = roofline_of(section);

	if (advice->verdicts.count || roofline)
		put_kernel(section, row);
	if (roofline)
		gt_put_paragraph(section->out, section->style, GT_PLAIN, "   roof: ", roofline);
	GT_EACH(verdict, advice->verdicts)
		put_verdict(section, verdict);
	GT_EACH(metric, advice->wanted)
		gt_strings_intern(&section->wanted, *metric);
	section->undecided += advice->wanted.count > 0;
	section->without_limit += advice->wanted.count && !advice->has_limit;
}

static bool were_all_asked_for(const struct section *section)
{
	const struct gt_run *run = section->summary->run;

	GT_EACH(metric, section->wanted)
		if (gt_strings_find(&run->metrics, *metric) < 0)
			return false;
	return gt_same(run->source, "gputally");
}

static void put_undecided(const struct section *section, int64_t rows)
{
	GT_AUTO_FREE char *option = option_for(&section->wanted);
	int64_t count =
		(int64_t)(section->without_limit ? section->without_limit : section->undecided);
	GT_AUTO_FREE char *which =
		rows == 1       ? gt_strdup("the top kernel")
		: count == rows ? gt_format("the top %d kernels", (int)rows)
				: gt_format("%d of the top %d kernels", (int)count, (int)rows);
	GT_AUTO_FREE char *names = gt_strings_join(&section->wanted, ", ");
	const char *what = section->without_limit ? "what limits" : "the other rules for";
	GT_AUTO_FREE char *text =
		were_all_asked_for(section)
			? gt_format("%s would decide %s %s, but the run did not get sound values "
				    "there; `report -e %s` says why",
				    names, what, which, option)
			: gt_format("a run with -e %s would decide %s %s", option, what, which);

	fputc('\n', section->out);
	gt_put_paragraph(section->out, section->style, GT_BOLD, "undecided: ", text);
}

/* Those of the table's usual rows too, so that a name tells its kernel from them. */
static int gather_names(struct section *section, struct gt_summary *summary)
{
	size_t most = gt_limit_or(section->style->advice, DEFAULT_ROWS);
	int result = gt_summary_rewind(summary);
	struct gt_row row;

	for (size_t rows = 0; result >= 0 && (rows < most || rows < GT_DEFAULT_TOP) &&
			      (result = gt_summary_next(summary, &row)) > 0;
	     rows += row.kind == GT_KERNEL)
		gt_intern(&section->names.names, gt_or(row.name, ""));
	gt_brief_names_settle(&section->names, section->style->width / 2);
	section->twins = gt_symbols_with_twins(summary->run);
	return result < 0 ? -1 : gt_summary_rewind(summary);
}

int gt_put_advice(FILE *out, const struct gt_style *style, struct gt_summary *summary)
{
	struct gt_advisor *advisor = gt_advisor_open(summary);
	struct section section = {
		.out = out, .style = style, .summary = summary, .advisor = advisor};
	int result = advisor ? gather_names(&section, summary) : 0;
	int64_t rows = 0;
	struct gt_row row;

	while (advisor && result >= 0 && (size_t)rows < gt_limit_or(style->advice, DEFAULT_ROWS) &&
	       (result = gt_summary_next(summary, &row)) > 0) {
		rows += row.kind == GT_KERNEL;
		put_row(&section, &row, gt_advise(advisor, &row));
	}
	if (section.undecided)
		put_undecided(&section, rows);
	gt_strings_free(&section.wanted);
	gt_brief_names_free(&section.names);
	gt_map_free(&section.twins, NULL);
	gt_advisor_close(advisor);
	return result < 0 ? -1 : 0;
}

void gt_json_advice(struct gt_json *json, struct gt_advisor *advisor, const struct gt_row *row)
{
	if (!advisor)
		return;

	const struct gt_advice *advice = gt_advise(advisor, row);
	GT_AUTO_FREE char *option = advice->wanted.count ? option_for(&advice->wanted) : NULL;

	gt_json_open(json, "advice", '{');
	gt_json_open(json, "findings", '[');
	GT_EACH(verdict, advice->verdicts) {
		gt_json_open(json, NULL, '{');
		gt_json_text(json, "rule", verdict->rule);
		gt_json_text(json, "kind", verdict->is_limit ? "limit" : "cause");
		gt_json_text(json, "title", verdict->title);
		gt_json_text(json, "because", verdict->because);
		gt_json_text(json, "state", gt_state_names[verdict->state]);
		gt_json_number(json, "most_gain_percent", verdict->gain);
		gt_json_text(json, "short_of", verdict->short_of);
		gt_json_text(json, "try", verdict->remedy);
		gt_json_close(json, '}');
	}
	gt_json_close(json, ']');
	gt_json_strings(json, "undecided", &advice->undecided);
	gt_json_text(json, "decided_by", option);
	gt_json_close(json, '}');
}
