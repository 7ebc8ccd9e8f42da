/* rocprofv3's counter_collection.csv, or for a run with no counters its kernel_trace.csv. */
#include "formats/out/format.h"
#include "formats/rocprof/v3.h"

static int write_rocprofv3(FILE *out, struct gt_summary *summary, const struct gt_style *style)
{
	struct gt_counter_file columns;
	struct gt_rocprof_rows source = gt_rocprof_of_summary(summary, &columns);

	(void)style;
	if (!gt_rocprof_has_counters(summary, source.job))
		source.job = NULL;

	int64_t rows = source.job ? gt_v3_write_counters(out, &source)
				  : gt_v3_write_trace(out, &source, GT_DOMAIN_KERNEL);

	gt_counter_file_free(&columns);
	return rows < 0 ? -1 : 0;
}

const struct gt_format gt_format_rocprofv3 = {.name = "rocprofv3", .write = write_rocprofv3};
