/*
 * Most launches of a long run are like an earlier one in all but their place in time. The digest
 * lists one of each kind with their number, so that a report need not read the rest. For this room.
 */
#ifndef GT_RUN_DIGEST_H
#define GT_RUN_DIGEST_H

#include <sqlite3.h>

#include "run/model.h"

struct gt_digest_entry {
	int64_t launch, copies;
};

struct gt_digest_kind {
	int64_t kernel, process, range, flags, duration_ns, caller;
};

struct gt_digest_untimed {
	int64_t launch;
	struct gt_digest_kind kind;
};

/* Zeroed memory is an empty digest. */
struct gt_digest {
	GT_ARRAY(struct gt_digest_entry) entries; /* that are not in the file yet */
	struct gt_map *positions;
	int64_t launches;                           /* behind `entries` */
	GT_ARRAY(struct gt_digest_untimed) untimed; /* since the last checkpoint */
	int64_t graphs; /* left for the end, when their times are final */
	bool begun, abandoned;
};

struct gt_digest_kind gt_digest_kind_of(const struct gt_launch *launch);

int gt_digest_add(struct gt_digest *digest, sqlite3 *database, int64_t id,
		  const struct gt_launch *launch);
/* `run` is NULL if no graph is waiting for its time. */
int gt_digest_checkpoint(struct gt_digest *digest, sqlite3 *database, const struct gt_run *run);
/* For a file whose launches are changed or were not all added. It will have no digest. */
int gt_digest_abandon(struct gt_digest *digest, sqlite3 *database);
/* After the last checkpoint. A run that is short, or whose launches all differ, gets none. */
int gt_digest_finish(struct gt_digest *digest, sqlite3 *database);
void gt_digest_free(struct gt_digest *digest);

#endif
