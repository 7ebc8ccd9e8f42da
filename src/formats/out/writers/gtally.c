/* The run file itself, whole, whatever the view. */
#include "formats/out/format.h"

static int write_gtally(FILE *out, struct gt_summary *summary, const struct gt_style *style)
{
	(void)style;
	return gt_runfile_copy(summary->file, out);
}

const struct gt_format gt_format_gtally = {
	.name = "gtally", .extension = GT_RUNFILE_SUFFIX, .binary = true, .write = write_gtally};
