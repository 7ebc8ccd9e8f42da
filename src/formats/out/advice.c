#include "formats/out/advice.h"

#include <math.h>

#include "base/names.h"

#define DEFAULT_ROWS 3

/* Beyond this many metrics, the group that has them all is named. */
#define MOST_NAMED 3
#define GROUP "bottlenecks"

struct section {
	FILE *out;
	const struct gt_style *style;
	const struct gt_summary *summary;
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
	GT_AUTO_FREE char *name = gt_name_shorten(gt_or(row->name, ""), section->style->width / 2);
	GT_AUTO_TEXT struct gt_text detail = {0};

	if (row->work_items[0])
		gt_text_add(&detail, "  %s%s%s", gt_size_label(row->work_items).text,
			    row->group_size[0] ? "/" : "", gt_size_label(row->group_size).text);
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

static void put_row(struct section *section, const struct gt_row *row,
		    const struct gt_advice *advice)
{
	if (advice->verdicts.count)
		put_kernel(section, row);
	GT_EACH(verdict, advice->verdicts)
		put_verdict(section, verdict);
	GT_EACH(metric, advice->wanted)
		gt_strings_intern(&section->wanted, *metric);
	section->undecided += advice->wanted.count > 0;
	section->without_limit += advice->wanted.count && !advice->has_limit;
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
	GT_AUTO_FREE char *text =
		gt_format("a run with -e %s would decide %s %s", option,
			  section->without_limit ? "what limits" : "the other rules for", which);

	fputc('\n', section->out);
	gt_put_paragraph(section->out, section->style, GT_BOLD, "undecided: ", text);
}

int gt_put_advice(FILE *out, const struct gt_style *style, struct gt_summary *summary)
{
	struct gt_advisor *advisor = gt_advisor_open(summary);
	struct section section = {.out = out, .style = style, .summary = summary};
	int result = advisor ? gt_summary_rewind(summary) : 0;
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
