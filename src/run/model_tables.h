/* The run model to and from its tables. For this room. */
#ifndef GT_RUN_MODEL_TABLES_H
#define GT_RUN_MODEL_TABLES_H

#include <sqlite3.h>

#include "run/model.h"

/* How much of the parts that grow with a run is in the file. Zeroed memory is nothing. */
struct gt_saved {
	size_t ranges, kernels, counters, processes, caveats;
	uint64_t caveat_edits;
	size_t callers;
	size_t command; /* its words, which may be many thousands */
	uint64_t entry_edits;
};

static inline struct gt_saved gt_saved_all(const struct gt_run *run)
{
	return (struct gt_saved){run->ranges.count,    run->kernels.count, run->counters.count,
				 run->processes.count, run->caveats.count, run->caveat_edits,
				 run->callers.count,   run->command.count, run->entry_edits};
}

#define GT_KERNEL_COLUMNS                                                                          \
	"id, symbol, kind, source, work_x, work_y, work_z, group_x, group_y, group_z, registers, " \
	"shared_bytes, scratch_bytes, code, vector_registers, accumulator_registers, "             \
	"scalar_registers"

#define GT_CALLER_COLUMNS "id, parent, function, file, line, op, model, module, phase"

/* Writes what is new of those parts, and the small ones anew. */
int gt_model_save(sqlite3 *database, const struct gt_run *run, struct gt_saved *saved);
int gt_model_load(sqlite3 *database, struct gt_run *run);
/* Checks the tables that are read later or never, so that every command refuses the same files. */
int gt_check_integrity(sqlite3 *database, int descriptor);
/* Fails with a message that the run file is damaged in this table. */
int gt_model_damaged(sqlite3 *database, const char *table);

#endif
