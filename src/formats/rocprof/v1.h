/* The files of rocprof, version 1. Each writer gives the rows that it wrote, or -1. */
#ifndef GT_FORMATS_ROCPROF_V1_H
#define GT_FORMATS_ROCPROF_V1_H

#include "formats/rocprof/domains.h"

enum gt_v1_times {
	GT_V1_NO_TIMES,
	GT_V1_TIMESTAMPS,
	GT_V1_DURATIONS, /* as with --stats, which also quotes the header */
};

int64_t gt_v1_write_results(FILE *out, const struct gt_rocprof_rows *source,
			    enum gt_v1_times times);
int64_t gt_v1_write_stats(FILE *out, const struct gt_rocprof_rows *source, enum gt_domain domain);
/* Chrome's trace format, with the lanes of those domains that are wanted. */
int64_t gt_v1_write_trace(FILE *out, const struct gt_rocprof_rows *source, const bool *wanted);
int64_t gt_v1_write_machine(FILE *out, const struct gt_rocprof_rows *source);

#endif
