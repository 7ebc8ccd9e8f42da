/* Folded stacks, as flame graph viewers read them: frames with semicolons between, and a weight. */
#include <math.h>
#include <string.h>

#include "formats/out/callers.h"
#include "formats/out/format.h"

static void put_stack(FILE *out, const struct gt_run *run, const struct gt_row *row)
{
	GT_AUTO_STRINGS struct gt_strings frames = gt_flame_frames(run, row);

	GT_EACH(frame, frames) {
		GT_AUTO_FREE char *text = gt_printable(*frame);

		for (char *mark = text; (mark = strchr(mark, ';'));)
			*mark = ',';
		fprintf(out, "%s%s", frame == frames.items ? "" : ";", text);
	}
}

static int put_stacks(FILE *out, struct gt_summary *stacks, bool by_metric)
{
	int64_t left_out = 0;
	struct gt_row row;
	int result = 0;

	while (!ferror(out) && (result = gt_summary_next(stacks, &row)) > 0) {
		gt_number weight = roundl(gt_flame_weight(&row, by_metric ? row.values : NULL));

		if (by_metric && isnan(weight) && !isnan(row.values->value))
			return gt_fail(
				"%s is a ratio, and does not add up over a stack; give -e a count",
				stacks->columns.items->name);
		left_out += isnan(weight) ? row.launches : 0;
		if (!(weight > 0))
			continue;
		put_stack(out, stacks->run, &row);
		fprintf(out, " %.0Lf\n", weight);
	}
	if (left_out)
		gt_say("warning: the stacks leave out %s launches that have no %s; `gputally "
		       "report "
		       "--by stack` says why",
		       gt_grouped((uint64_t)left_out).text,
		       by_metric ? stacks->columns.items->name : "time");
	return result < 0 ? -1 : 0;
}

static int write_folded(FILE *out, struct gt_summary *summary, const struct gt_style *style)
{
	const struct gt_view view = gt_flame_view(summary->view);
	bool by_metric = summary->columns.count == 1 && summary->columns.items->chosen;

	(void)style;

	struct gt_summary *stacks = gt_summary_open(summary->file, &view);
	int result = stacks ? put_stacks(out, stacks, by_metric) : -1;

	gt_summary_close(stacks);
	return result;
}

const struct gt_format gt_format_folded = {
	.name = "folded", .extension = ".folded", .write = write_folded};
