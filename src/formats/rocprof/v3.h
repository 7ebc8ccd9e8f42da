/* The files of rocprofv3, as ROCm 7.0 lays them out. Each writer gives its rows, or -1. */
#ifndef GT_FORMATS_ROCPROF_V3_H
#define GT_FORMATS_ROCPROF_V3_H

#include "formats/rocprof/domains.h"

/* In the names of files: "kernel", "hip_api" and so on. */
extern const char *const gt_v3_domain_names[GT_DOMAIN_COUNT];

int64_t gt_v3_write_counters(FILE *out, const struct gt_rocprof_rows *source);
int64_t gt_v3_write_trace(FILE *out, const struct gt_rocprof_rows *source, enum gt_domain domain);
int64_t gt_v3_write_agents(FILE *out, const struct gt_rocprof_rows *source);
int64_t gt_v3_write_stats(FILE *out, const struct gt_rocprof_rows *source, enum gt_domain domain);
/* A row for each of the domains that are wanted. */
int64_t gt_v3_write_domain_stats(FILE *out, const struct gt_rocprof_rows *source,
				 const bool *wanted);
/* The statistics as a table for people. */
int gt_v3_put_summary(FILE *out, const struct gt_rocprof_rows *source, const bool *wanted);
/* Agents, kernels, counters and launches. */
int64_t gt_v3_write_json(FILE *out, const struct gt_rocprof_rows *source, bool with_launches);

#endif
