/* What data/known/faults.yaml says of a device's counters. */
#ifndef GT_METRICS_FAULTS_H
#define GT_METRICS_FAULTS_H

#include "metrics/facts.h"

/* Of a register that is narrow enough to wrap. Zeroed memory is a wide one. */
struct gt_width {
	gt_number top;
	gt_number most_per_ns, per_wave_ns; /* what one instance can add: in all, and for a wave */
};

/* The list of rules of one kind. */
const struct gt_yaml *gt_faults(const char *kind);
bool gt_fault_holds(const struct gt_yaml *rule, const struct gt_facts *facts);
struct gt_width gt_width_of(const struct gt_facts *facts, const char *name);

#endif
