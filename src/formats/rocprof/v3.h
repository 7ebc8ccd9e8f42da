/* The files of rocprofv3, as ROCm 7.0 lays them out. Each writer gives its rows, or -1. */
#ifndef GT_FORMATS_ROCPROF_V3_H
#define GT_FORMATS_ROCPROF_V3_H

#include "base/json_writer.h"
#include "formats/rocprof/domains.h"

/* In the names of files: "kernel", "hip_api" and so on. */
extern const char *const gt_v3_domain_names[GT_DOMAIN_COUNT];
/* In statistics: "KERNEL_DISPATCH", "HIP_API" and so on. */
extern const char *const gt_v3_domain_titles[GT_DOMAIN_COUNT];

/* Of time. */
struct gt_v3_unit {
	const char *name;
	double ns;
};

int64_t gt_v3_write_counters(FILE *out, const struct gt_rocprof_rows *source);
int64_t gt_v3_write_trace(FILE *out, const struct gt_rocprof_rows *source, enum gt_domain domain);
int64_t gt_v3_write_agents(FILE *out, const struct gt_rocprof_rows *source);
int64_t gt_v3_write_stats(FILE *out, const struct gt_rocprof_rows *source, enum gt_domain domain);
/* A row for each of the domains that are wanted. */
int64_t gt_v3_write_domain_stats(FILE *out, const struct gt_rocprof_rows *source,
				 const bool *wanted);
/* The statistics as a table for people. */
int gt_v3_put_summary(FILE *out, const struct gt_rocprof_rows *source, const bool *wanted,
		      const struct gt_v3_unit *unit);
/* Agents, kernels, counters and launches. */
int64_t gt_v3_write_json(FILE *out, const struct gt_rocprof_rows *source, bool with_launches);
/* The database, with the counters and the domains that are wanted. */
int64_t gt_v3_write_rocpd(FILE *out, const struct gt_rocprof_rows *source, const bool *wanted);

/* For those writers. The names are parted by blanks. */
void gt_v3_put_header(FILE *out, const char *names);
void gt_v3_put_double(FILE *out, gt_number value, gt_number smallest_fixed);
/* NULL is the host. */
void gt_v3_put_agent(struct gt_json *json, const struct gt_rocprof_rows *source,
		     const struct gt_device *device);
const char *gt_v3_vendor(const struct gt_device *device);
/* "HIP_RUNTIME_API_EXT" and the like. */
const char *gt_v3_call_domain(enum gt_domain domain, const char *name);

#endif
