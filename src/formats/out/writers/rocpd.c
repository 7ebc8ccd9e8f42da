/* rocprofv3's database, with all that the run has. */
#include "formats/out/format.h"
#include "formats/rocprof/v3.h"

static int write_rocpd(FILE *out, struct gt_summary *summary, const struct gt_style *style)
{
	static const bool all[GT_DOMAIN_COUNT] = {true, true, true, true, true};
	struct gt_counter_file columns;
	struct gt_rocprof_rows source = gt_rocprof_of_summary(summary, &columns);

	(void)style;
	if (!gt_rocprof_has_counters(summary, source.job))
		source.job = NULL;
	source.always_filtered = true;

	int64_t rows = gt_v3_write_rocpd(out, &source, all);

	gt_counter_file_free(&columns);
	return rows < 0 ? -1 : 0;
}

const struct gt_format gt_format_rocpd = {.name = "rocpd", .binary = true, .write = write_rocpd};
