/* A row for each launch, as `rocprof --timestamp on` writes it. */
#include "formats/out/format.h"
#include "formats/rocprof/v1.h"

static int write_rocprof(FILE *out, struct gt_summary *summary, const struct gt_style *style)
{
	struct gt_counter_file columns;
	struct gt_rocprof_rows source = gt_rocprof_of_summary(summary, &columns);

	(void)style;
	source.naming = GT_NAMES_WITH_DESCRIPTOR;
	GT_EACH(kernel, summary->run->kernels)
		source.with_axes |= kernel->key.work_items[1] > 1 || kernel->key.work_items[2] > 1;

	int64_t rows = gt_v1_write_results(out, &source, GT_V1_TIMESTAMPS);

	gt_counter_file_free(&columns);
	return rows < 0 ? -1 : 0;
}

const struct gt_format gt_format_rocprof = {.name = "rocprof", .write = write_rocprof};
