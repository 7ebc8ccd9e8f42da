/* Folded stacks, as flame graph viewers read them: frames with semicolons between, and a weight. */
#include <math.h>
#include <string.h>

#include "base/names.h"
#include "formats/out/callers.h"
#include "formats/out/format.h"

#define WIDEST_KERNEL 120

static void put_stack(FILE *out, const struct gt_run *run, const struct gt_row *row)
{
	GT_AUTO_STRINGS struct gt_strings frames = {0};
	GT_AUTO_FREE char *kernel = gt_name_shorten(row->name, WIDEST_KERNEL);

	if (gt_same(row->caller.phase, "backward"))
		gt_strings_add(&frames, row->caller.phase);
	gt_stack_labels(&frames, run, row->caller.stack);
	if (row->caller.op)
		gt_strings_add(&frames, row->caller.op);
	gt_strings_add(&frames, kernel);
	GT_EACH(frame, frames) {
		GT_AUTO_FREE char *text = gt_printable(*frame);

		for (char *mark = text; (mark = strchr(mark, ';'));)
			*mark = ',';
		fprintf(out, "%s%s", frame == frames.items ? "" : ";", text);
	}
}

/* The time, unless one metric was chosen. */
static gt_number weight_of(const struct gt_summary *stacks, bool by_metric,
			   const struct gt_row *row)
{
	if (!by_metric)
		return row->kind == GT_GRAPH ? 0 : row->time.sum;
	/* A graph is counted as a whole, or else its kernels are. */
	return row->launches_in_graphs == row->launches && isnan(row->values->total) &&
			       stacks->run->mode != GT_MODE_SAMPLE
		       ? 0
		       : row->values->total;
}

static int put_stacks(FILE *out, struct gt_summary *stacks, bool by_metric)
{
	int64_t left_out = 0;
	struct gt_row row;
	int result = 0;

	while (!ferror(out) && (result = gt_summary_next(stacks, &row)) > 0) {
		gt_number weight = roundl(weight_of(stacks, by_metric, &row));

		if (by_metric && isnan(weight) && !isnan(row.values->value))
			return gt_fail(
				"%s is a ratio, and does not add up over a stack; give -e a count",
				stacks->columns.items->name);
		left_out += isnan(weight) && row.kind != GT_GRAPH ? row.launches : 0;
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
	struct gt_view view = *summary->view;
	bool by_metric = summary->columns.count == 1 && summary->columns.items->chosen;

	(void)style;
	view.by = GT_BY_STACK;
	view.also = GT_BY(PHASE) | GT_BY(OP) | GT_BY(KERNEL);
	view.unlisted = (struct gt_strings){0};

	struct gt_summary *stacks = gt_summary_open(summary->file, &view);
	int result = stacks ? put_stacks(out, stacks, by_metric) : -1;

	gt_summary_close(stacks);
	return result;
}

const struct gt_format gt_format_folded = {
	.name = "folded", .extension = ".folded", .write = write_folded};
