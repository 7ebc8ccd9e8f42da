/* What --strict asks of a summary. */
#include "analysis/summary.h"
#include "base/names.h"
#include "run/undercount.h"

static int check_row(const struct gt_summary *summary, const struct gt_row *row)
{
	for (size_t i = 0; i < summary->columns.count; i++) {
		const struct gt_value *value = &row->values[i];

		if (value->state < GT_SUSPECT)
			continue;

		GT_AUTO_FREE char *name = gt_name_shorten(gt_or(row->name, "several kernels"), 60);

		gt_error_set("%s of %s is %s: %s", summary->columns.items[i].name, name,
			     gt_state_names[value->state], value->why);
		return -1;
	}
	return 0;
}

int gt_summary_check_complete(struct gt_summary *summary)
{
	struct gt_row row;
	int result = gt_summary_rewind(summary);

	if (gt_run_undercount(summary->run))
		return gt_fail("the totals are too low: %s", gt_run_undercount(summary->run)->text);
	if (!summary->row_count)
		return gt_fail("no launch was seen");
	while (result >= 0 && (result = gt_summary_next(summary, &row)) > 0)
		if (check_row(summary, &row))
			return -1;
	return result;
}
