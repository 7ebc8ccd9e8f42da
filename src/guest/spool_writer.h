/* Appends records to a spool. The caller keeps threads apart. */
#ifndef GT_GUEST_SPOOL_WRITER_H
#define GT_GUEST_SPOOL_WRITER_H

#include <limits.h>
#include <stdbool.h>

#include "guest/record.h"

struct gt_spool_writer {
	/* No descriptor is kept, since the program may close it or reuse its number. */
	char path[PATH_MAX];
	struct gt_spool_status *status;
	char *chunk;
	size_t chunk_index, used;
	bool full;
};

/* Makes a new spool in `folder`. */
int gt_spool_create(struct gt_spool_writer *writer, const char *folder);
/* Zeroed room for a body, or NULL when the record is dropped. Follow it with a commit. */
void *gt_spool_reserve(struct gt_spool_writer *writer, size_t size);
void gt_spool_commit(struct gt_spool_writer *writer, enum gt_record_type type, size_t size);
/* A whole record: the struct and the texts of its type. A NULL text is written as empty. */
void gt_spool_write(struct gt_spool_writer *writer, enum gt_record_type type, const void *fields,
		    const char *const *texts);
/* Lets go of the file without changing it. */
void gt_spool_release(struct gt_spool_writer *writer);

#endif
