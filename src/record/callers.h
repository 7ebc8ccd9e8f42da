/* From a collector's frames and callers to the run's. For this room. */
#ifndef GT_RECORD_CALLERS_H
#define GT_RECORD_CALLERS_H

#include "guest/record.h"
#include "record/stacks/places.h"
#include "run/model.h"

struct gt_spool_frame {
	struct gt_record_frame record;
	const char *function, *file; /* the run's copies */
	uint32_t in_run;             /* of a Python frame */
	uint32_t depth;
};

struct gt_spool_caller {
	uint32_t in_run, native;
};

/* Those of one spool. Zeroed memory is none. */
struct gt_spool_callers {
	GT_ARRAY(struct gt_spool_frame) frames;
	GT_ARRAY(struct gt_spool_caller) callers;
	struct gt_map *kernel_names; /* demangled, of so many of the run's kernels */
	size_t kernels_seen;
};

/* Both are false for a record that makes no sense. */
bool gt_callers_take_frame(struct gt_spool_callers *known, struct gt_run *run,
			   const struct gt_record_frame *record, const char *function,
			   const char *file);
bool gt_callers_take(struct gt_spool_callers *known, struct gt_run *run,
		     struct gt_code_files **files, const struct gt_record_caller *record,
		     const char *model, const char *module);

void gt_spool_callers_free(struct gt_spool_callers *known);

static inline uint32_t gt_caller_in_run(const struct gt_spool_callers *known, uint64_t id)
{
	return id && id <= known->callers.count ? known->callers.items[id - 1].in_run : 0;
}

#endif
