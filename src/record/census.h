/* Looks at the program's processes now and then, for GPU work that no collector reports. */
#ifndef GT_RECORD_CENSUS_H
#define GT_RECORD_CENSUS_H

#include "backends/libraries.h"
#include "record/family.h"
#include "record/targets.h"

struct gt_descendant {
	struct gt_relative process;
	int64_t since, look_at;
	const struct gt_backend *backend; /* whose library it has, or NULL */
	bool has_collector;               /* one that can report, so it needs no further look */
	const char *why_unseen;           /* or NULL */
	bool is_certain; /* of that, even if a collector has reported from its pid */
};

/* Set the first three, and zero the rest. */
struct gt_census {
	const struct gt_targets *targets;
	const char *folder;           /* the session's */
	struct gt_strings *libraries; /* gains those that are seen */
	struct gt_pids strangers;
	GT_ARRAY(struct gt_descendant) members, unseen; /* the second are those that have ended */
	int64_t look_at;
	int64_t busy_at; /* when a process with a GPU library was last seen to run */
};

/* Call it before the program starts. */
void gt_census_start(struct gt_census *census);
/* Does nothing unless a look is due. It takes a fiftieth of a CPU at most. */
void gt_census_update(struct gt_census *census, pid_t keeper);
/* Gives the run, unless it is NULL, a notice of those that were not seen. Releases the census. */
void gt_census_finish(struct gt_census *census, struct gt_run *run);

#endif
